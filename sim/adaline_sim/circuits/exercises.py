"""What the cocotb benches put a circuit through. Any kind can do with a `Sampler`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from adaline_sim.traffic import Access, Operation, Pattern

Operations = Iterator[Operation]
Directed = dict[str, Callable[[], Iterable[Operation]]]

RANDOM_LENGTH = 40


class Exercises(ABC):
    """Operations that start from a reset. A directed test may leave a `remark` for the report."""

    remark = ""

    def __init__(self, rng: Random) -> None:
        self.rng = rng

    @abstractmethod
    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        """Tests by name, the quickest to find a fault first. `length` bounds open-ended ones."""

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


class Sampler(Exercises):
    """A circuit's own `operations`, and random traffic bred from them."""

    def __init__(
        self, operations: Iterable[Operation], weight_rows: Sequence[Sequence[int]], rng: Random
    ) -> None:
        super().__init__(rng)
        self._operations = list(operations)
        self._patterns = [each for each in self._operations if isinstance(each, Pattern)]
        self._reads = [
            Access(index, None, element)
            for element, row in enumerate(weight_rows)
            for index in range(len(row))
        ]
        self._accesses = [each for each in self._operations if isinstance(each, Access)]

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        initial: Directed = {"initial_weights": lambda: self._reads} if self._reads else {}
        return initial | {"vectors": lambda: self._operations}

    def read_back(self, most: int = 32) -> Operations:
        yield from self.rng.sample(self._reads, min(most, len(self._reads)))
        yield from (self.random_pattern() for _ in range(2))

    def random_pattern(self) -> Pattern:
        """One of its own; or half of the time, one that takes each input from any of them."""
        rng, pattern = self.rng, self.rng.choice(self._patterns)
        if rng.getrandbits(1):
            return pattern
        mixed = [rng.choice(self._patterns).x[place] for place in range(len(pattern.x))]
        return replace(pattern, x=mixed)

    def random_access(self) -> Access:
        return self.rng.choice(self._accesses or self._reads)

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        for _ in range(patterns):
            if self._reads and self.rng.random() < accesses:
                yield self.random_access()
            yield self.random_pattern()
