"""Traffic for a bank: an element's, sent to one of them at a time, and close contests."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from random import Random

from adaline_model.networks.bank import Bank, BankModel
from adaline_model.parameters import ceil_log2
from adaline_sim.circuits import corners
from adaline_sim.circuits.exercises import RANDOM_LENGTH, Directed, Exercises, Operations
from adaline_sim.circuits.stimulus import Stimulus
from adaline_sim.traffic import Access, Operation, Pattern

CONTESTS = ("tie", "first class wins by 1", "last class wins by 1")

# How many elements each directed test visits, and those that do not take long.
_VISITED = 3
_QUICK_TESTS = {"initial_weights": 32, "weight_access": 8}


class BankStimulus(Exercises):
    def __init__(self, bank: Bank, rng: Random, lacks: frozenset[str]) -> None:
        super().__init__(rng)
        self._geometry, self._writes = bank.geometry, "weights" not in lacks
        self._each = [
            Stimulus(bank.element(place), rng, setting_ports=False, lacks=lacks)
            for place in range(bank.classes)
        ]
        # The ports can also name classes past the last.
        self._codes = range(1 << ceil_log2(bank.classes))

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        names = self._each[0].directed(length)
        tests: Directed = {name: partial(self._on_some, name, length) for name in names}
        return tests | ({"largest_wins": self.largest_wins} if self._writes else {})

    def largest_wins(self) -> Operations:
        """Each class ahead by 1 and level with another, at sums low, near zero and high."""
        rng, reach = self.rng, corners.reach(self._geometry)
        for place in self._some(16):
            for lead in (1, 0):
                x = self._each[0].inputs()
                best = rng.choice([2 - reach, 0, 1, rng.randint(2 - reach, reach), reach])
                totals = [rng.choice([best - 1, rng.randint(-reach, best - 1)]) for _ in self._each]
                totals[place - rng.randrange(1, len(totals))] = best - lead
                totals[place] = best
                for element, total in enumerate(totals):
                    yield from self._from(element, self._each[element].aim(x, total))
                yield from self._from(place, [self._each[place].pattern(x, None)])

    def read_back(self, most: int = 32) -> Operations:
        for place in self._some(_VISITED):
            yield from self._from(place, self._each[place].read_back(-(-most // _VISITED)))

    def random_pattern(self) -> Pattern:
        place = self.rng.randrange(len(self._each))
        return self._for_all(place, self._each[place].random_pattern())

    def random_access(self) -> Access:
        if (place := self.rng.choice(self._codes)) < len(self._each):
            return replace(self._each[place].random_access(), element=place)
        return Access(self.rng.randrange(self._geometry.weight_count), 1, place)

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        for _ in range(patterns):
            if self.rng.random() < accesses / 4:
                yield self.random_access()
            place = self.rng.randrange(len(self._each))
            yield from self._from(place, self._each[place].random(1, accesses=accesses))

    def _on_some(self, name: str, length: int) -> Operations:
        for place in self._some(_QUICK_TESTS.get(name, _VISITED)):
            yield from self._from(place, self._each[place].directed(length)[name]())
            self.remark = self._each[place].remark

    def _some(self, most: int) -> list[int]:
        """The first element, the last, and a sample of the others."""
        inner = range(1, len(self._each) - 1)
        return [0, *sorted(self.rng.sample(inner, min(len(inner), most - 2))), inner.stop]

    def _from(self, place: int, operations: Iterable[Operation]) -> Operations:
        for operation in operations:
            if isinstance(operation, Access):
                yield replace(operation, element=place)
            else:
                yield self._for_all(place, operation)

    def _for_all(self, place: int, pattern: Pattern) -> Pattern:
        """With a class that gives the element at `place` its label. The others learn from it."""
        if pattern.label is None:
            return pattern
        other = self.rng.choice([code for code in self._codes if code != place])
        label = place if pattern.label > 0 else other
        for element, stimulus in enumerate(self._each):
            if element != place and not pattern.beats:
                stimulus.model.step(pattern.x, 1 if element == label else -1)
        return replace(pattern, label=label)


def bank_corners(model: BankModel, pattern: Pattern) -> Iterator[str]:
    """Those of every element, and of the contest, for a pattern that `model` is about to take."""
    for place, element in enumerate(model.elements):
        label = None if pattern.label is None else 1 if pattern.label == place else -1
        yield from corners.reached(element, pattern.x, label)
    sums = [int(element.sums([pattern.x])[0]) for element in model.elements]
    second, best = sorted(sums)[-2:]
    close = best == second + 1
    holds = (best == second, close and sums[0] == best, close and sums[-1] == best)
    yield from (name for name, reached in zip(CONTESTS, holds, strict=True) if reached)
