"""The hazards of a schedule: what follows an update closely, and the ends of every count."""

from collections import deque
from collections.abc import Iterator, Sequence

from adaline_model.parameters import ceil_log2
from adaline_model.timing import Pace
from adaline_sim.corners.notions import (
    Corner,
    Quantities,
    Span,
    comparison,
    event,
    exactly,
    happened,
)
from adaline_sim.traffic import Access, Pattern

# The rules measure these, by index: what an update moves.
ADAPTED_WEIGHT, ADAPTED_ELEMENT = "adapted weight", "adapted element"

_ENTRY, _ADAPTED_ENTRY = "entry", "adapted entry"
_DISTANCE = "patterns since an update"
_WAITING = "updates waiting"
_SUCCESSIONS = (
    ("update", "update"),
    ("update", "recognition"),
    ("update", "read"),
    ("update", "write"),
    ("recognition", "update"),
    ("write", "update"),
    ("write", "recognition"),
    ("write", "read"),
)
_SAME_ENTRY, _OTHER_ENTRY = (f"{which} entry right behind an update" for which in ("same", "other"))


def depth_of(pace: Pace) -> int:
    """How many patterns are under way before an update has reached the weights."""
    return pace.delay or (pace.update_penalty if pace.replays else 0)


class Hazards:
    """Those of a circuit that learns, whose rows of weights have these `lengths`.

    Its `entries` are those rows, unless they take it `in_turn`, and each has all the rows.
    Tell it of each operation from a reset on, in the order in which they take effect.
    """

    def __init__(self, pace: Pace, lengths: Sequence[int], entries: int, *, in_turn: bool) -> None:
        self._pace, self._lengths = pace, lengths
        self._entries, self._in_turn = entries, in_turn
        self._previous, self._entry = "", 0
        self._distance: int | None = None
        self._in_the_delay: deque[bool] = deque(maxlen=pace.delay)

    def declared(self) -> Iterator[Corner]:
        pace, elements = self._pace, len(self._lengths)
        for earlier, later in _SUCCESSIONS:
            yield event(_behind(earlier, later))
        if depth := depth_of(pace):
            level = "the delay" if pace.delay else "the depth of the pipeline"
            yield from comparison(_DISTANCE, depth, level, Span(least=1))
        if pace.delay:
            yield exactly("access with one update waiting", _WAITING, 1)
            yield exactly("access with the delay full of updates", _WAITING, pace.delay)
        # The first weight is in the first fold, and the last one in the last.
        for end, index in (("first", 0), ("last", max(self._lengths) - 1)):
            yield exactly(f"update of the {end} weight", ADAPTED_WEIGHT, index)
            yield exactly(f"read of the {end} weight", "read weight", index)
            yield exactly(f"write of the {end} weight", "write weight", index)
        if elements > 1:
            noun = "entry" if self._entries > 1 and not self._in_turn else "element"
            yield from _of_several(elements, noun, "element", ADAPTED_ELEMENT)
        if self._in_turn:
            yield from _of_several(self._entries, "entry", "entry", _ADAPTED_ENTRY)
        if self._entries > 1:
            yield _past_the_last("pattern past the last entry", _ENTRY, self._entries)
            yield from (event(_SAME_ENTRY), event(_OTHER_ENTRY))

    def of_access(self, access: Access) -> Quantities:
        kind = "read" if access.value is None else "write"
        found = self._after_the_previous(kind) | {
            f"{kind} weight": [access.index],
            f"{kind} element": [access.element],
            f"{kind} entry": [access.entry],
            _WAITING: [sum(self._in_the_delay)],
        }
        self._in_the_delay.clear()
        self._distance = None
        return found

    def of_pattern(self, pattern: Pattern, *, updates: bool) -> Quantities:
        found = {_ENTRY: [pattern.entry]}
        if self._previous == "update":
            found[_SAME_ENTRY if pattern.entry == self._entry else _OTHER_ENTRY] = [1]
        if self._distance is not None:
            self._distance += 1
            found[_DISTANCE] = [self._distance]
        if updates:
            self._distance = 0
            found[_ADAPTED_ENTRY] = [pattern.entry]
        self._entry = pattern.entry
        self._in_the_delay.append(updates)
        is_recognised = pattern.label is None and pattern.beats is None
        kind = "update" if updates else "recognition" if is_recognised else ""
        return found | self._after_the_previous(kind)

    def _after_the_previous(self, kind: str) -> Quantities:
        earlier, self._previous = self._previous, kind
        return happened({_behind(earlier, kind): True})


def _of_several(count: int, noun: str, field: str, adapted: str) -> Iterator[Corner]:
    """An access names one of them in its `field`, and an update in the quantity `adapted`."""
    for end, place in (("first", 0), ("last", count - 1)):
        yield exactly(f"update of the {end} {noun}", adapted, place)
        yield exactly(f"read in the {end} {noun}", f"read {field}", place)
        yield exactly(f"write in the {end} {noun}", f"write {field}", place)
    yield _past_the_last(f"write past the last {noun}", f"write {field}", count)


def _past_the_last(name: str, quantity: str, count: int) -> Corner:
    return Corner(name, quantity, Span(least=count), Span(0, (1 << ceil_log2(count)) - 1))


def _behind(earlier: str, later: str) -> str:
    return f"{later} right behind {'an' if earlier == 'update' else 'a'} {earlier}"
