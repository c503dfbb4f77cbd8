"""The encoder as one C header."""

import string
from collections.abc import Iterator, Sequence
from importlib import resources

from adaline_model.raw.fields import Field, identifier
from adaline_model.tables.cells import MISSING
from adaline_model.tables.encoding import ColumnKind, Encoding

SUFFIX = "_raw.h"

# Nothing here can end a string or a comment, or begin an escape or a trigraph.
_PLAIN = frozenset((string.ascii_letters + string.digits + " !#$%&'()+,-.:;<=>[]^_{|}~").encode())


def c_header(name: str, fields: Sequence[Field], encoding: Encoding) -> str:
    """The text of `name` + `SUFFIX`. Everything in it begins with `name`."""
    bits = 64 if max(field.bits for field in fields) > 32 else 32
    inputs = len(encoding.input_names)
    template = (resources.files(__package__) / "encoder.h.in").read_text()
    return string.Template(template).substitute(
        name=name,
        NAME=name.upper(),
        bits=bits,
        columns=len(fields),
        inputs=inputs,
        words=-(-inputs // 32),
        classes=", ".join(map(_literal, encoding.class_names)),
        places="\n".join(_places(name.upper(), fields)),
        tests="\n".join(_tests(name.upper(), fields, encoding, real=False)),
        real_tests="\n".join(_tests(name.upper(), fields, encoding, real=True)),
    )


def _literal(text: str) -> str:
    """In UTF-8."""
    data = text.encode(errors="replace")
    return '"' + "".join(chr(byte) if byte in _PLAIN else f"\\{byte:03o}" for byte in data) + '"'


def _places(prefix: str, fields: Sequence[Field]) -> Iterator[str]:
    for place, field in enumerate(fields):
        own = identifier(place, field.column.name)
        taken = {own}
        holds = f"its value times 1e{field.decimals}" if field.is_number else "0 or 1"
        holds = "one of these codes" if field.column.kind is ColumnKind.CATEGORIES else holds
        yield f"#define {prefix}_{own.upper()} {place} /* {_literal(field.column.name)}: {holds} */"
        for code, category in enumerate(field.categories if field.column.categories else ()):
            word = identifier(place, "missing" if category == MISSING else f"is {category}")
            while word in taken:
                word += f"_{code}"
            taken.add(word)
            yield f"#define     {prefix}_{word.upper()} {code} /* {_literal(category)} */"


def _tests(prefix: str, fields: Sequence[Field], encoding: Encoding, real: bool) -> Iterator[str]:
    for place, field in enumerate(fields):
        column = field.column
        is_ordered = encoding.ordered_bits and field.categories in (("0", "1"), ("-1", "1"))
        for at, test in enumerate(field.tests):
            bound: float = test.code
            if test.and_above:
                when, bound = ["FROM"], column.cuts[at] if real else bound
            elif is_ordered and column.kind is not ColumnKind.CATEGORIES:
                when, bound = ["FROM"], 0.5 if real else 1
            elif field.is_number:
                when, bound = ["ABSENT"], 0
            else:
                when = ["IS", *["ABSENT"] * (field.categories[test.code] == MISSING)]
            flags = " | ".join(f"{prefix}_RAW_{flag}" for flag in when)
            yield f"        {{{place}, {flags}, {bound!r}}},"
