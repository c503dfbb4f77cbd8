"""ARFF, the attribute-relation file format of Weka."""

import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import arff

from adaline_model.errors import InputError
from adaline_model.limits import MAX_PATTERNS
from adaline_model.tables.table import TextTable, check_table_size, column_names, gather, table_of

# Weka's words are quoted, or end at a space, a comma or a brace. % starts a comment.
_WORD = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
# The library would cut the fraction off an integer, and knows no dates.
_TYPES = {"integer": "numeric", "date": "string"}


def read(name: str, text: Callable[[], Iterable[str]]) -> TextTable:
    """`text` gives the lines of the file, each time from the start."""
    line_number = 0

    def lines() -> Iterable[str]:
        nonlocal line_number
        for line in text():
            line_number += 1
            yield _plain(line.strip())

    try:
        document = arff.load(lines(), return_type=arff.DENSE_GEN)
        attributes = document["attributes"]
        check_table_size(_row_count(text()), len(attributes))
        rows = (["" if cell is None else str(cell) for cell in row] for row in document["data"])
        columns = gather(column_names([title for title, _ in attributes]), rows)
    except InputError:
        raise
    except arff.ArffException as error:
        error.line = line_number
        raise InputError(f"line {line_number} is not valid ARFF: {_cause(error)}") from error
    except (ValueError, IndexError, OverflowError) as error:
        raise InputError(f"line {line_number} is not valid ARFF: {error}") from error
    columns = [
        replace(column, nominal=isinstance(kind, list))
        for column, (_, kind) in zip(columns, attributes, strict=True)
    ]
    return table_of(name, columns, named=True)


def _plain(line: str) -> str:
    """A line that Weka reads, in the narrower form that the library reads."""
    if not re.search(r"[\s%{@]", line):
        return line
    match [word for word in _WORD.findall(line) if word[0] != "%"]:
        case [keyword, name, "{", *values, "}"] if keyword[0] == "@":
            return f"{keyword} {name} {{{','.join(values)}}}"
        case [keyword, name, kind, *_] if keyword.lower() == "@attribute":
            return f"{keyword} {name} {_TYPES.get(kind.lower(), kind)}"
        case [keyword, *rest] if keyword[0] == "@":
            return " ".join([keyword, *rest[:1]])
        case [*words, "{", _, "}"] if words:
            # A row's weight has no bearing on whether the rows separate.
            return _plain(" ".join(words))
        case ["{", *words, "}"]:
            return f"{{{','.join(map(' '.join, zip(words[::2], words[1::2], strict=True)))}}}"
        case words:
            return ",".join(words)


def _row_count(lines: Iterable[str]) -> int:
    """The rows, counted before any is parsed, but no further than is needed to refuse them."""
    rows = (line for line in lines if line.lstrip()[:1] not in ("", "@", "%"))
    return sum(1 for _ in itertools.islice(rows, MAX_PATTERNS + 1))


def _cause(error: Exception) -> str:
    try:
        return str(error)
    except (TypeError, ValueError):
        # The library formats its message with %, and trips over one in the file's own text.
        return type(error).__name__
