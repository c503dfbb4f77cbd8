"""What the text of one cell means."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

MISSING = "?"
LABEL_NAMES = ("label", "class", "target", "y")

# Only among themselves are these short for bits: elsewhere n may be "narrow" and t "tapering".
_SHORT_FORMS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_BITS = {"1": True, "yes": True, "true": True, "0": False, "-1": False, "no": False, "false": False}
# Among numbers these stand for a missing one. Among words they are categories like any other.
_NO_NUMBER = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\u2060\ufeff"))
_NUMBER_SIGNS = str.maketrans("−–‒﹣－＋．", "-----+.")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def tidy(cell: str) -> str:
    """`cell` without stray spaces and invisible characters."""
    return unicodedata.normalize("NFC", " ".join(cell.translate(_INVISIBLE).split()))


def plain_signs(cell: str) -> str:
    return tidy(cell).translate(_NUMBER_SIGNS)


def number(cell: str) -> float | None:
    text = plain_signs(cell)
    # Adding zero turns −0 into 0.
    return float(text) + 0.0 if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else None


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def name_key(name: str) -> str:
    """Equal for the spellings of one word: any letter case, any form of accent or width."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def key(cell: str) -> str:
    """Equal for the spellings of one value: 1, +1 and 1.0; red, RED and "Red."."""
    if (value := number(cell)) is not None:
        return number_text(value) if abs(value) < 2**53 else plain_signs(cell)
    word = name_key(cell)
    return word.removesuffix(".") or word or MISSING


def bit(cell: str) -> bool | None:
    return _BITS.get(key(cell))


def is_missing_number(cell: str) -> bool:
    return (word := key(cell)) == MISSING or word in _NO_NUMBER


def long_forms(keys: Iterable[str]) -> dict[str, str]:
    """{"y": "yes", "n": "no"} if the keys are only those words; likewise for true and false."""
    present = set(keys) - {MISSING}
    return next((forms for forms in _SHORT_FORMS if present <= {*forms, *forms.values()}), {})


def finder(values: Sequence[str]) -> Callable[[str], int | None]:
    """A function that gives the place of a cell among `values`, however it is spelled.

    Values that differ only in spelling are found only as they are written. Among bits, 1 also
    finds yes and true, and so do y and t.
    """
    exact = {value: place for place, value in enumerate(values)}
    uses = Counter(map(key, values))
    places = {key(value): place for value, place in exact.items() if uses[key(value)] == 1}
    spelled_out = long_forms(places)
    if places.keys() <= {*_BITS, MISSING}:
        spelled_out = {short: word for forms in _SHORT_FORMS for short, word in forms.items()}
    bits = {
        bit(spelled_out.get(word, word)): place for word, place in places.items() if word != MISSING
    }
    if None in bits or len(bits) < len(values) - (MISSING in values):
        bits = {}

    def find(cell: str) -> int | None:
        if bits and is_missing_number(cell):
            return places.get(MISSING)
        word = key(cell)
        if word not in places and (value := number(cell)) is not None:
            word = number_text(value)
        return exact.get(cell, places.get(word, bits.get(bit(spelled_out.get(word, word)))))

    return find
