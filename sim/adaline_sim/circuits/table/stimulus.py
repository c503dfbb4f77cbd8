"""Traffic for like elements behind one datapath: an element's, sent to one of them at a time."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from adaline_model.layers.entries import EntryTable, LikeElements
from adaline_model.parameters import ceil_log2, weight_range
from adaline_sim.circuits import aiming
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.sequences import (
    RANDOM_LENGTH,
    Directed,
    Operations,
    Sequences,
    affordable,
)
from adaline_sim.circuits.stimulus import MOST_WEIGHTS_FILLED, Stimulus
from adaline_sim.traffic import Access, Operation, Pattern

# How many elements each directed test visits, and those that do not take long.
_VISITED = 3
_QUICK_TESTS = {"initial_weights": 32, "weight_access": 8}


class ManyElements(Sequences):
    """A pattern takes `period` clocks at most."""

    def __init__(
        self,
        like: LikeElements,
        period: int,
        rng: Random,
        lacks: frozenset[str],
        space: InputSpace | None = None,
        *,
        setting_ports: bool = False,
    ) -> None:
        super().__init__(rng)
        self._setting_ports = setting_ports
        self._like, self._period, self._lacks, self._space = like, period, lacks, space
        self._geometry, self._count = like.geometry, len(like.weights)
        # The ports can also name elements past the last.
        self._codes = range(1 << ceil_log2(self._count))
        self._made: dict[int, Stimulus] = {}

    @abstractmethod
    def _addressed(self, place: int, pattern: Pattern) -> Pattern:
        """What gives the element at `place` this pattern."""

    @abstractmethod
    def _between_elements(self) -> Operations:
        """The corners that no single element has, for the plain bench."""

    def _one(self, place: int) -> Stimulus:
        if place not in self._made:
            element, lacks, space = self._like.element(place), self._lacks, self._space
            ports = self._setting_ports
            stimulus = Stimulus(element, self.rng, setting_ports=ports, lacks=lacks, space=space)
            self._made[place] = stimulus
        return self._made[place]

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        names = self._one(0).directed(length)
        tests: Directed = {name: partial(self._on_some, name, length) for name in names}
        return tests | ({} if "weights" in self._lacks else {"addresses": self.addresses})

    def plain(self) -> Operations:
        first, end = self._one(0), self._count - 1
        yield from self.read_back()
        yield from self._from(0, first.each_corner_once())
        yield from self._from(end, self._one(end).hazards(ends=(True,)))
        yield from self._between_elements()
        if self._geometry.beats > 1:
            yield from self._from(0, first.framing(most=2))
        if self._geometry.weight_count <= MOST_WEIGHTS_FILLED:
            yield from self._from(0, first.extreme_sums())
        yield from self.addresses(most=8)
        yield from self.random(affordable(self._period, 100))
        yield from self.read_back()

    def addresses(self, most: int = 32) -> Operations:
        lengths = [self._geometry.weight_count] * self._count
        limits = weight_range(self._geometry.weight_bits)
        for access in aiming.address_sweep(lengths, limits, self.rng, most):
            if access.value is not None and access.element < self._count:
                self._one(access.element).write(access.index, access.value)
            yield access

    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        return self._from(0, self._one(0).revealing(x, inputs))

    def read_back(self, most: int = 32) -> Operations:
        for place in self._some(_VISITED):
            yield from self._from(place, self._one(place).read_back(-(-most // _VISITED)))

    def random_pattern(self) -> Pattern:
        place = self._any_place()
        return self._addressed(place, self._one(place).random_pattern())

    def random_access(self) -> Access:
        if self.rng.choice(self._codes) < self._count:
            place = self._any_place()
            return replace(self._one(place).random_access(), element=place)
        beyond = self.rng.choice(self._codes[self._count :])
        return Access(self.rng.randrange(self._geometry.weight_count), 1, beyond)

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        for _ in range(patterns):
            if self.rng.random() < accesses / 4:
                yield self.random_access()
            place = self._any_place()
            yield from self._from(place, self._one(place).random(1, accesses=accesses))

    def _unseen(self, label: int) -> Pattern:
        """A random pattern that no element's model has taken yet."""
        first = self._one(0)
        return Pattern(first.inputs(), label, first.model.settings if self._setting_ports else None)

    def _any_place(self) -> int:
        """Often one that has been used, so that in a large table updates are seen again."""
        if self._made and self.rng.random() < 0.7:
            return self.rng.choice(list(self._made)[-4:])
        return self.rng.randrange(self._count)

    def _on_some(self, name: str, length: int) -> Operations:
        for place in self._some(_QUICK_TESTS.get(name, _VISITED)):
            yield from self._from(place, self._one(place).directed(length)[name]())
            self.remark = self._one(place).remark

    def _some(self, most: int) -> list[int]:
        return aiming.sample_of(self._count, most, self.rng)

    def _from(self, place: int, operations: Iterable[Operation]) -> Operations:
        for operation in operations:
            if isinstance(operation, Access):
                yield replace(operation, element=place)
            else:
                yield self._addressed(place, operation)


class TableStimulus(ManyElements):
    def __init__(
        self,
        table: EntryTable,
        rng: Random,
        lacks: frozenset[str],
        space: InputSpace | None = None,
        *,
        setting_ports: bool = False,
    ) -> None:
        period = table.pace.longest_period
        super().__init__(table, period, rng, lacks, space, setting_ports=setting_ports)
        self._tag_bits = table.tag_bits

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        return super().directed(length) | {"entries": self._between_elements}

    def _between_elements(self) -> Operations:
        """Right behind an update: another entry, which must not see it, and one past the last."""
        single_bits = [1 << bit for bit in range(ceil_log2(self._count))]
        places = aiming.sample_of(self._count, 4, self.rng, single_bits)
        for place, other in zip(places, [*places[1:], 0], strict=True):
            one = self._one(place)
            yield from self._from(place, one.ready_for(2))
            yield (update := self._addressed(place, one.updating()))
            yield self._addressed(other, self._one(other).pattern(list(update.x), None))
            yield self._addressed(place, one.updating())
            if beyond := self._codes[self._count :]:
                yield self._addressed(self.rng.choice(beyond), update)
            yield self._addressed(place, one.again())
            if self._geometry.delay:
                yield from self._late_among_others(place, other)

    def _late_among_others(self, place: int, other: int) -> Operations:
        """Patterns for other entries move an update through the delay, and so do their updates."""
        one, another, delay = self._one(place), self._one(other), self._geometry.delay
        for between in (delay - 1, delay):
            yield from self._from(place, one.ready_for(1))
            yield self._addressed(place, one.updating())
            yield from (self._addressed(other, another.updating()) for _ in range(between))
            yield self._addressed(place, one.again())
        for _ in range(2 * delay):
            entry = self.rng.choice([place, other])
            yield self._addressed(entry, self._one(entry).updating())

    def random_pattern(self) -> Pattern:
        if (entry := self.rng.choice(self._codes)) < self._count:
            return super().random_pattern()
        return self._addressed(entry, self._unseen(self.rng.choice([1, -1])))

    def _addressed(self, place: int, pattern: Pattern) -> Pattern:
        return replace(pattern, entry=place, tag=self.rng.getrandbits(self._tag_bits))
