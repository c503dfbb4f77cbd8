"""The directed and random sequences that every kind's stimulus gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random

from adaline_sim.traffic import Access, Operation, Pattern

Operations = Iterator[Operation]
Directed = dict[str, Callable[[], Iterable[Operation]]]

RANDOM_LENGTH = 40


class Sequences(ABC):
    """Operations that start from a reset. A directed test may leave a `remark` for the report."""

    remark = ""
    # The directed tests whose state must also hold through gaps of any length.
    with_gaps: tuple[str, ...] = ()

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    @abstractmethod
    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        """Tests by name, the quickest to find a fault first. `length` bounds open-ended ones."""

    @abstractmethod
    def plain(self) -> Operations:
        """The exported bench: every corner in one short run, and some random traffic."""

    def ruled_out(self) -> set[str]:
        """The corners that its search has proved to be out of reach."""
        return set()

    @abstractmethod
    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        """The pattern `x`, and what it takes for each of these `inputs` to show in an answer."""

    @abstractmethod
    def read_back(self, most: int = 32) -> Operations:
        """Reads of about so many weights, and patterns whose results depend on the others."""

    @abstractmethod
    def random_pattern(self) -> Pattern: ...

    @abstractmethod
    def random_access(self) -> Access:
        """Only where a circuit has weights to reach."""

    @abstractmethod
    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        """`accesses` is the chance of an access between two patterns."""


def can_misframe(lacks: frozenset[str]) -> bool:
    return lacks.isdisjoint({"i.last", "o.misframed"})


def misframings(beats: int) -> list[int]:
    """Wrong numbers of beats. The first two are one too few and one too many."""
    counts = dict.fromkeys([beats - 1, beats + 1, 1, 2 * beats, 2 * beats + 1])
    return [count for count in counts if count not in (0, beats)]


def affordable(period: int, most: int) -> int:
    """How many random patterns of so many clocks each keep the exported bench quick."""
    return min(max(2**13 // period, 4), most)
