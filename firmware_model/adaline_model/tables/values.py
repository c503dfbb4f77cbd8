"""The distinct values of a column, and the spellings that count as one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adaline_model.patterns import Floats, Integers
from adaline_model.tables import cells
from adaline_model.tables.cells import MISSING
from adaline_model.tables.table import Codes, Column, Texts

_FEW_CODES = 8


@dataclass(frozen=True, eq=False)
class Values:
    """`codes` gives each row's place among the `numbers` (ascending) and then the `words`.

    The words are in order, with the missing value last. `merged` shows spellings that were taken
    for one value, and might have been meant as several.
    """

    numbers: Floats
    words: tuple[str, ...]
    codes: Codes
    merged: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers) + len(self.words)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*map(cells.number_text, self.numbers), *self.words)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self))

    @property
    def has_missing(self) -> bool:
        return self.words[-1:] == (MISSING,)

    @property
    def real_words(self) -> tuple[str, ...]:
        return self.words[:-1] if self.has_missing else self.words

    @property
    def is_numeric(self) -> bool:
        return bool(len(self.numbers)) and not self.real_words

    @property
    def is_bits(self) -> bool:
        """Whether every value that is not missing is a bit. 0 beside −1 is a number."""
        return (
            len(self) > self.has_missing
            and len(self.numbers) <= 2
            and self.numbers.tolist() != [-1, 0]
            and all(cells.bit(name) is not None for name in self.names if name != MISSING)
        )

    def first_row(self, place: int) -> int:
        return int(np.argmax(self.codes == place))


def plain_numbers(spellings: Texts) -> Floats | None:
    """All of `spellings` as numbers, if they are nothing but finite numbers in plain notation."""
    try:
        with np.errstate(all="ignore"):
            numbers: Floats = spellings.astype(np.float64)
    except ValueError:
        return None
    # Python reads 1_2 as twelve.
    if not np.isfinite(numbers).all() or (np.strings.find(spellings, "_") >= 0).any():
        return None
    return numbers + 0.0


def values_of(column: Column, *, as_written: bool = False) -> Values:
    """`as_written` takes numbers as codes, and keeps all spellings apart but those of bits."""
    spellings = column.spellings
    numbers = plain_numbers(spellings)
    if numbers is None:
        numbers = np.array([cells.number(cell) for cell in spellings.tolist()], np.float64)
    is_word = np.isnan(numbers)
    among_numbers, are_bits = not is_word.all(), np.isin(numbers[~is_word], (-1, 0, 1)).all()
    if (as_written and not are_bits) or _loses_digits(spellings, numbers):
        is_word[:] = True
    distinct, number_places = np.unique(numbers[~is_word], return_inverse=True)
    uses = np.bincount(column.codes, minlength=len(numbers))[is_word]
    keep_apart = as_written or column.nominal
    words, word_places, merged = _words(
        spellings[is_word].tolist(), uses, among_numbers, keep_apart
    )
    places = np.empty(len(numbers), np.min_scalar_type(len(distinct) + len(words)))
    places[~is_word] = number_places
    places[is_word] = len(distinct) + np.array(word_places, np.int64)
    if not are_bits and len(distinct) <= _FEW_CODES and not merged:
        merged = _padded_codes(spellings[~is_word].tolist())
    return Values(distinct, words, places[column.codes], merged)


def _padded_codes(spellings: list[str]) -> tuple[str, ...]:
    """Two spellings of a number that differ in their zeros, as the codes 3.1 and 3.10 do."""
    seen: dict[tuple[float | None, str], str] = {}
    for cell in map(str.strip, spellings):
        if (other := seen.setdefault((cells.number(cell), cell.strip("0")), cell)) != cell:
            return other, cell
    return ()


def _loses_digits(spellings: Texts, numbers: Floats) -> bool:
    """Whether long serial numbers that differ would become one float."""
    long = np.abs(numbers) >= 2**53
    serials = {cell for cell in map(str.strip, spellings[long].tolist()) if cell.isdecimal()}
    return len(set(map(float, serials))) < len(serials)


def _words(
    spellings: list[str], uses: Integers, among_numbers: bool, keep_apart: bool
) -> tuple[tuple[str, ...], list[int], tuple[str, ...]]:
    """The words, each in its commonest spelling; the place of each spelling; a merged word."""
    keys = list(map(cells.key, spellings))
    short = cells.long_forms(keys)
    if not set(keys).isdisjoint(short.values()):
        spellings = [short.get(word, cell) for word, cell in zip(keys, spellings, strict=True)]
        keys = [short.get(word, word) for word in keys]
    present = {word for word in set(keys) if not cells.is_missing_number(word)}
    if (among_numbers or present) and all(
        cells.bit(word) is not None or cells.number(word) is not None for word in present
    ):
        keys = [word if word in present else MISSING for word in keys]
    spellings = [MISSING if w == MISSING else cells.tidy(c) for w, c in zip(keys, spellings)]  # noqa: B905
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for word, spelling, count in zip(keys, spellings, uses.tolist(), strict=True):
        forms[word][spelling] += count
    are_bits = short and present >= short.keys()
    several = [w for w in forms if len(forms[w]) > 1 and cells.bit(w) is None and not are_bits]
    apart = set(several if keep_apart or not all(_is_loose(forms[w]) for w in several) else ())
    usual = {word: found.most_common(1)[0][0] for word, found in forms.items()}
    names = [cell if w in apart else usual[w] for w, cell in zip(keys, spellings, strict=True)]
    order = sorted(set(names), key=_order)
    places = {name: place for place, name in enumerate(order)}
    merged = tuple(forms[several[0]]) if several and not apart else ()
    return tuple(order), [places[name] for name in names], merged


def _is_loose(spellings: Iterable[str]) -> bool:
    """Whether these are one word typed carelessly, as red, Red and RED are, and not hid and hId."""
    words = {unicodedata.normalize("NFKC", spelling).removesuffix(".") for spelling in spellings}
    word = min(words).lower()
    styles = {word, word.upper(), word.capitalize(), word.title()}
    return len(words) == 1 or (len(word) > 2 and len(set(word)) > 1 and words <= styles)


def _order(name: str) -> tuple[bool, float, str, str]:
    number = cells.number(name)
    return name == MISSING, np.inf if number is None else number, cells.key(name), name
