"""Traffic for entries that take turns: each has its own circuit's, and the others cut into it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import TYPE_CHECKING, Any, TypeVar, cast

from adaline_model.parameters import ceil_log2
from adaline_sim.circuits import aiming
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.sequences import RANDOM_LENGTH, Directed, Operations, Sequences
from adaline_sim.traffic import Access, Operation, Pattern

if TYPE_CHECKING:
    from adaline_sim.circuits.in_turn.circuit import InTurnCircuit

_Operation = TypeVar("_Operation", bound=Operation)

# How many entries are read back, and among how many the random traffic mostly stays.
_VISITED = 3
# The chance that another entry has a turn between two operations of a test.
_INTERRUPTED = 0.4
# Random patterns within which a circuit is sure to have made an update, if it makes any.
_TRIES = 40


class InTurnStimulus(Sequences):
    def __init__(
        self,
        circuit: "InTurnCircuit",
        rng: Random,
        lacks: frozenset[str],
        space: InputSpace | None,
    ) -> None:
        super().__init__(rng)
        self._circuit, self._lacks, self._count = circuit, lacks, circuit.count
        self._new_stimulus = partial(circuit.inner.exercises.stimulus, rng, lacks, space)
        self._stimuli: dict[int, Sequences] = {}
        # The port can also name entries past the last.
        self._beyond = range(self._count, 1 << ceil_log2(self._count))
        # Settings on ports hold for every entry, so each pattern repeats those of its own.
        self._models = circuit.model()
        self._first_settings = self._models.settings if circuit.sheet.has_setting_ports else None
        self._settings: dict[int, Any] = {}
        self._has_updated = False
        self.with_gaps = self._of(0).with_gaps

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        names = self._of(0).directed(length)
        tests: Directed = {name: partial(self._in_one_entry, name, length) for name in names}
        return tests | {"entries": self.entries, "interruptions": self.interruptions}

    def plain(self) -> Operations:
        yield from self._to(self._count - 1, self._of(self._count - 1).plain())
        yield from self.interruptions()
        yield from self.entries()
        yield from self.read_back()

    def interruptions(self) -> Operations:
        """One entry goes through all its corners while another cuts in. Any state that the two
        share by mistake then spoils the results of one of them."""
        for operation in self._to(0, self._of(0).plain()):
            yield operation
            if self.rng.random() < _INTERRUPTED:
                yield from self._to(
                    self._count - 1, self._of(self._count - 1).random(1, accesses=0)
                )

    def entries(self) -> Operations:
        """Each bit of an entry's number counts, and past the last entry nothing changes."""
        single_bits = [1 << bit for bit in range(ceil_log2(self._count))]
        entries = aiming.sample_of(self._count, 4, self.rng, single_bits)
        for entry, other in zip(entries, [*entries[1:], entries[0]], strict=True):
            for follower in (entry, other, *self._beyond[:1], *self._beyond[-1:]):
                yield from self._until_it_updates(entry)
                yield self._pattern_for(follower)
            if "weights" not in self._lacks:
                yield from self._written(entry)
        for entry in entries:
            yield from self._to(entry, self._of(entry).read_back(4))

    def ruled_out(self) -> set[str]:
        return self._of(0).ruled_out()

    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        return self._to(0, self._of(0).revealing(x, inputs))

    def read_back(self, most: int = 32) -> Operations:
        for entry in aiming.sample_of(self._count, _VISITED, self.rng):
            yield from self._to(entry, self._of(entry).read_back(-(-most // _VISITED)))

    def random_pattern(self) -> Pattern:
        return self._pattern_for(self._any_code())

    def random_access(self) -> Access:
        entry = self._any_code()
        return self._addressed(entry, self._of(entry).random_access())

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        for _ in range(patterns):
            entry = self._any_code()
            yield from self._to(entry, self._of(entry).random(1, accesses=accesses))

    def _in_one_entry(self, name: str, length: int) -> Operations:
        entry = self.rng.randrange(self._count)
        yield from self._to(entry, self._of(entry).directed(length)[name]())
        self.remark = self._of(entry).remark

    def _until_it_updates(self, entry: int) -> Operations:
        for operation in self._of(entry).random(_TRIES, accesses=0):
            yield self._addressed(entry, operation)
            if self._has_updated:
                return

    def _written(self, entry: int) -> Operations:
        """A write, and the same write to entries past the last, which must lose nothing."""
        while (write := self._of(entry).random_access()).value is None:
            pass
        yield self._addressed(entry, write)
        for code in {*self._beyond[:1], *self._beyond[-1:]} if "access" not in self._lacks else ():
            yield replace(write, entry=code, value=~write.value)
            yield replace(write, entry=code, value=None)
        yield self._addressed(entry, replace(write, value=None))

    def _pattern_for(self, entry: int) -> Pattern:
        return self._addressed(entry, self._of(entry).random_pattern())

    def _any_code(self) -> int:
        """Mostly an entry that has been used, so that with many of them each is seen again."""
        if self._beyond and self.rng.random() < 0.1:
            return self.rng.choice(self._beyond)
        used = [entry for entry in self._stimuli if entry < self._count][-_VISITED:]
        if len(used) == _VISITED and self.rng.random() < 0.8:
            return self.rng.choice(used)
        return self.rng.randrange(self._count)

    def _of(self, entry: int) -> Sequences:
        """Entries past the last share one, since nothing comes of their traffic."""
        entry = min(entry, self._count)
        if entry not in self._stimuli:
            self._stimuli[entry] = self._new_stimulus()
        return self._stimuli[entry]

    def _to(self, entry: int, operations: Iterable[Operation]) -> Operations:
        return (self._addressed(entry, operation) for operation in operations)

    def _addressed(self, entry: int, operation: _Operation) -> _Operation:
        addressed: Operation = replace(operation, entry=entry)
        if isinstance(addressed, Pattern):
            settings = addressed.settings or self._settings.get(entry, self._first_settings)
            self._settings[entry] = settings
            tag = self.rng.getrandbits(self._circuit.tag_bits)
            addressed = replace(addressed, settings=settings, tag=tag)
        answer = self._circuit.respond(self._models, addressed)
        self._has_updated = self._circuit.adapted_by(answer) > 0
        return cast(_Operation, addressed)
