"""The Python driver. It has the operations of the C driver, and also takes whole sets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.combiner.golden import Results
from adaline_model.combiner.parameters import Towards
from adaline_model.errors import InputError
from adaline_model.golden import Step, Steps, Training
from adaline_model.limits import whole_number
from adaline_model.parameters import Geometry, Settings, weight_range
from adaline_model.patterns import Integers, PatternSet
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import Bus, BusAccess, DeviceError, Refused
from adaline_model.peripheral.description import Description, setting_words
from adaline_model.peripheral.registers import (
    WORD_BITS,
    WORD_BYTES,
    WORD_MASK,
    Action,
    Feature,
    Register,
)
from adaline_model.peripheral.rows import (
    ClassRows,
    Rows,
    checked_patterns,
    label_codes,
    sample_rows,
    words_of,
)
from adaline_model.rules import sign_rules

__all__ = [
    "ClassRows",
    "Counters",
    "Driver",
    "Reading",
    "Status",
    "Towards",
    "Winner",
    "sample_rows",
]

# Rows turned into accesses at a time, so that a large set takes little memory.
_BLOCK_ROWS = 256
_STEP = (reg.SUM, reg.VERDICT, reg.DELTA)


class Status(NamedTuple):
    busy: bool
    converged: bool


class Counters(NamedTuple):
    """In the order of `registers.COUNTERS`. Each wraps at 2^32."""

    patterns: int
    updates: int
    unidentified: int
    epochs: int
    cycles: int
    checksum: int

    def since(self, earlier: "Counters") -> "Counters":
        return Counters(*(now - then & WORD_MASK for now, then in zip(self, earlier, strict=True)))


class Winner(NamedTuple):
    winner: int
    tie: bool


class Reading(NamedTuple):
    """A register to read after a pattern, and any element to select first."""

    register: Register
    element: int | None = None


_Rows = TypeVar("_Rows", PatternSet, Rows)


class Driver:
    """One peripheral, whose `description` is read at once.

    With several `elements`, weights and steps are those of the one last `select`ed. In a MADALINE
    the first `hidden` of them come before the classes. A label is +1 or −1, or a class from 0.

    A bad argument raises `InputError` before anything is written.
    """

    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        self.description = Description.read(self._word_at)
        self.capacity = self.description.capacity
        self.elements = self.description.elements
        self.entries = self.description.entries
        self.hidden = self.description.hidden

    @property
    def geometry(self) -> Geometry:
        if self.description.features & (Feature.SAMPLES | Feature.FIXED):
            raise InputError(
                "a geometry is for learning on ±1 inputs; the `description` has the sizes"
            )
        return self.description.geometry

    def design(self) -> int | None:
        """The checksum of what a board has built in, or None if it gives none."""
        try:
            return self._word_at(reg.DESIGN)
        except Refused:
            return None

    def reset(self) -> None:
        """Back to the power-on weights and settings, with no stored pattern and counters at 0."""
        self._command(Action.RESET)

    def configure(self, settings: Settings) -> None:
        self._needs_settings()
        self.write_settings(asdict(settings))

    def settings(self) -> Settings:
        self._needs_settings()
        return Settings(**self.read_settings())

    def set_step(self, shift: int, dead_zone: int = 0) -> None:
        """The two settings of a filter, or of another element on samples."""
        if self.description.settings != (reg.SHIFT, reg.DEAD_ZONE):
            raise InputError("set_step is for a filter, or another element on samples")
        self.write_settings({"shift": shift, "dead_zone": dead_zone})

    def write_settings(self, settings: Mapping[str, Any]) -> None:
        """Write each setting that is a register. `settings` has them by name."""
        words = setting_words(settings, self.description.settings)
        for register, word in words.items():
            name = f"the {register.key.replace('_', ' ')}"
            words[register] = whole_number(name, word, 0, self.description.highest[register])
        writes = list(words.items())
        if reg.TARGET in words:
            if words[reg.TARGET] <= words[reg.DEAD_ZONE]:
                raise InputError("the target must be above the dead zone")
            # The dead zone must stay below the target at every step.
            dead_zone = words.pop(reg.DEAD_ZONE)
            writes = [(reg.DEAD_ZONE, 0), *words.items(), (reg.DEAD_ZONE, dead_zone)]
        self.bus.transact([access for write in writes for access in self._writing(*write)])

    def read_settings(self) -> dict[str, Any]:
        registers = self.description.settings
        names = [register.key for register in registers]
        settings: dict[str, Any] = dict(zip(names, self._read(*registers), strict=True))
        if reg.RULE in registers:
            settings["rule"] = sign_rules()[settings["rule"]]
        return settings

    def set_flow(self, *, hold: bool = False, freeze: bool = False) -> None:
        """For patterns on streams: `hold` them back, or `freeze` the weights while they pass."""
        self._needs(reg.FLOW, "set_flow is for a peripheral whose patterns stay on streams")
        word = reg.FLOW.pack(hold=bool(hold), freeze=bool(freeze))
        self.bus.transact(self._writing(reg.FLOW, word))

    def recognise(self, pattern: ArrayLike) -> Step:
        steps = self.recognise_each(_as_row(pattern))
        return Step(*(column.item() for column in steps))

    def train(self, pattern: ArrayLike, label: int) -> Step:
        values = self.present(_as_row(pattern), [label], list(map(Reading, _STEP)))
        return Step(*values[0].tolist())

    def filter(
        self, x: ArrayLike, desired: ArrayLike, towards: Towards | None = Towards.DESIRED
    ) -> Results:
        """Take a signal, or rows of samples. With `towards` None, no weight changes.

        Complex samples, desired responses and results have two columns each, I and then Q.
        """
        self._needs(reg.ERROR, "filter is for a peripheral that takes a desired response")
        rows = sample_rows(x, desired, towards or Towards.DESIRED)
        shown = (self.description.showing(reg.RESULT_FIELDS[name]) for name in Results._fields)
        readings = [Reading(register) for registers in shown for register in registers]
        values = self.present(rows.x, rows.labels if towards else None, readings)
        if self.description.has(Feature.COMPLEX):
            return Results(*np.hsplit(values, len(Results._fields)))
        return Results(*values.T)

    def present(
        self, x: ArrayLike, labels: ArrayLike | None, readings: Sequence[Reading]
    ) -> Integers:
        """Train on each row, or with no `labels` recognise it. Returns its `readings`, in a row."""
        return self._send(x, labels, Action.RECOGNISE if labels is None else Action.TRAIN, readings)

    def latest(self) -> Step:
        """The result of the latest pattern; if it is complex, its I part."""
        return Step(*self._read(*_STEP))

    def latest_error(self) -> int:
        self._needs(reg.ERROR, "latest_error is for a peripheral that takes a desired response")
        return self._read(reg.ERROR)[0]

    def latest_complex(self) -> Results:
        """The result of the latest complex pattern. Each field has I, and then Q."""
        self._needs(reg.Q_PARTS[reg.SUM], "latest_complex is for a filter on complex samples")
        shown = (self.description.showing(reg.RESULT_FIELDS[name]) for name in Results._fields)
        return Results(*(np.array(self._read(*registers)) for registers in shown))

    def select(self, element: int) -> None:
        instead = "use select_entry" if self.entries > 1 else "this is one element"
        self._needs(reg.ELEMENT, f"select is for a bank; {instead}")
        chosen = whole_number("the element", element, 0, self.elements - 1)
        self.bus.transact(self._writing(reg.ELEMENT, chosen))

    def select_entry(self, entry: int) -> None:
        """Patterns and weight accesses go to this entry from now on."""
        self._needs(reg.ENTRY, "select_entry is for a peripheral that was built with --entries")
        chosen = whole_number("the entry", entry, 0, self.entries - 1)
        self.bus.transact(self._writing(reg.ENTRY, chosen))

    def winner(self) -> Winner:
        """The class with the largest sum for the latest pattern."""
        self._needs_classes("winner")
        parts = reg.WINNER.unpack(self._read(reg.WINNER)[0])
        return Winner(parts["winner"], bool(parts["tie"]))

    def classify_each(self, x: ArrayLike) -> Integers:
        """A bank's class for each row, or −1 for a tie."""
        self._needs_classes("classify_each")
        words = self.present(x, None, [Reading(reg.WINNER)]).ravel().tolist()
        parts = map(reg.WINNER.unpack, words)
        return np.array([-1 if part["tie"] else part["winner"] for part in parts], np.int64)

    def recognise_each(self, x: ArrayLike) -> Steps:
        sums, verdicts = self.present(x, None, [Reading(reg.SUM), Reading(reg.VERDICT)]).T
        return Steps(sums, verdicts, np.zeros_like(sums))

    def train_each(self, patterns: PatternSet | Rows) -> None:
        """Train once on each row, without the pattern memory. The counters tell what happened."""
        self._send(patterns.x, patterns.labels, Action.TRAIN)

    def read_weight(self, index: int) -> int:
        return self._read_weights([self._checked_index(index)])[0]

    def write_weight(self, index: int, value: int) -> None:
        value = whole_number("the weight", value, *weight_range(self.description.weight_bits))
        self._write_weights([(self._checked_index(index), value)])

    def read_weights(self) -> tuple[int, ...]:
        return tuple(self._read_weights(range(self._weight_count())))

    def write_weights(self, weights: Iterable[int]) -> None:
        given, bits = list(weights), self.description.weight_bits
        if len(given) != (count := self._weight_count()):
            raise InputError(f"{count} weights are needed, w0 first, but {len(given)} were given")
        checked = [
            whole_number(f"at {bits} bits, weight w{index}", weight, *weight_range(bits))
            for index, weight in enumerate(given)
        ]
        self._write_weights(enumerate(checked))

    def store(self, patterns: PatternSet | Rows) -> None:
        """Add rows to the pattern memory."""
        room = self.capacity - self.stored()
        if len(patterns) > room:
            raise InputError(
                f"the pattern memory has room for {room:,} more patterns, not {len(patterns):,}"
            )
        self._send(patterns.x, patterns.labels, Action.STORE)

    def stored(self) -> int:
        self._needs_memory()
        return self._read(reg.STORED)[0]

    def forget(self) -> None:
        """Empty the pattern memory."""
        self._command(Action.FORGET)

    def start(self, epochs: int) -> None:
        """Begin a run on the stored patterns, of at most `epochs` epochs."""
        limit = whole_number("the epoch limit", epochs, 1, WORD_MASK)
        if not self.stored():
            raise InputError("the pattern memory is empty; store patterns before a run")
        self.bus.transact([*self._writing(reg.EPOCH_LIMIT, limit), _commanding(Action.RUN)])

    def stop(self) -> None:
        """Have a run end with its present epoch; `wait` for that."""
        self._command(Action.STOP)

    def status(self) -> Status:
        return _status(self._read(reg.STATUS)[0])

    def wait(self) -> Status:
        """Poll until the run ends. A run that stops taking patterns raises `DeviceError`."""
        # A poll takes a clock at the very least, so this many outlast any one pattern.
        patience = self.description.longest_pattern
        seen, idle_polls = None, 0
        while idle_polls < patience:
            word, patterns = self._read(reg.STATUS, reg.PATTERNS)
            if not (status := _status(word)).busy:
                return status
            idle_polls = idle_polls + 1 if patterns == seen else 0
            seen = patterns
        raise DeviceError("the peripheral is busy but takes no patterns; reset it")

    def enable_interrupt(self, enable: bool = True) -> None:
        """Have the end of a run raise `irq`, until `acknowledge`."""
        self._needs_memory()
        self.bus.transact(self._writing(reg.INTERRUPT_ENABLE, int(bool(enable))))

    def acknowledge(self) -> bool:
        """Lower `irq`. Returns whether a run had ended that was not yet acknowledged."""
        self._needs_memory()
        (pending,) = self._read(reg.INTERRUPT_PENDING)
        self.bus.transact(self._writing(reg.INTERRUPT_PENDING, pending))
        return bool(pending)

    def counters(self) -> Counters:
        """Where patterns stay on streams, epochs and cycles are not counted, and are 0."""
        mapped = [counter for counter in reg.COUNTERS if counter in self.description.registers]
        values = dict(zip(mapped, self._read(*mapped), strict=True))
        return Counters(*(values.get(counter, 0) for counter in reg.COUNTERS))

    def overruns(self) -> int:
        """How many of a codec's frames have gone out silent, since no result was ready."""
        self._needs(reg.OVERRUNS, "overruns is for a bitstream that was built with --i2s")
        return self._read(reg.OVERRUNS)[0]

    def clear_counters(self) -> None:
        self._command(Action.CLEAR)

    def load(self, patterns: _Rows) -> _Rows | None:
        """Replace the stored set by the first rows. Returns those that do not fit, for `run`."""
        checked_patterns(self.description, patterns.x)
        label_codes(self.description, patterns.labels)
        self.forget()
        fits = np.arange(len(patterns)) < self.capacity
        self.store(patterns.take(fits))
        return None if fits.all() else patterns.take(~fits)

    def run(self, epochs: int, rest: PatternSet | Rows | None = None) -> Training:
        """Train until an epoch makes no update, or for `epochs` epochs.

        An epoch is the stored patterns and then `rest`, which crosses the bus each time.
        """
        self._needs_memory()
        epochs = whole_number("the epoch limit", epochs, 0, 2**62)
        done = updates = 0
        before = self.counters()
        while done < epochs:
            # Short enough that no counter of patterns or updates can wrap around.
            self.start(1 if rest else min(epochs - done, WORD_MASK // self.capacity))
            converged = self.wait().converged
            if rest:
                self.train_each(rest)
            after = self.counters()
            counted, before = after.since(before), after
            done, updates = done + counted.epochs, updates + counted.updates
            if converged and not (rest and counted.updates):
                return Training(done, updates, converged=True)
            if not counted.epochs:
                raise DeviceError("the run ended with no epoch counted; was the peripheral reset?")
        return Training(done, updates, converged=False)

    def _checked_index(self, index: int) -> int:
        return whole_number("the weight's index", index, 0, self._weight_count() - 1)

    def _weight_count(self) -> int:
        """That of the selected element."""
        self._needs_weights()
        return self.description.weights_of(self._word_at(reg.ELEMENT) if self.hidden else 0)

    def _needs(self, register: Register, complaint: str) -> None:
        if register not in self.description.registers:
            raise InputError(complaint)

    def _needs_settings(self) -> None:
        if not self.description.settings:
            raise InputError("its settings are built in; export it again to change them")
        self._needs(reg.RULE, "its rule is built in; set_step changes the shift and the dead zone")

    def _needs_classes(self, operation: str) -> None:
        self._needs(reg.WINNER, f"{operation} is for a bank, and this peripheral has no classes")

    def _needs_weights(self) -> None:
        self._needs(reg.WEIGHT, "its weights are built in, so it only recognises")

    def _needs_memory(self) -> None:
        if not self.description.has(Feature.STREAMS):
            self._needs_weights()
        self._needs(reg.STORED, "its patterns stay on streams, so it has no memory and no runs")

    def _command(self, action: Action) -> None:
        if action not in self.description.actions:
            self._needs_memory()
        self.bus.transact([_commanding(action)])

    def _send(
        self,
        x: ArrayLike,
        labels: ArrayLike | None,
        action: Action,
        readings: Sequence[Reading] = (),
    ) -> Integers:
        """Write each row, carry out `action`, and take the `readings`."""
        if action not in self.description.actions:
            self._needs_memory()
        patterns = checked_patterns(self.description, x)
        if labels is None:
            commands = [[_commanding(action)]] * len(patterns)
        else:
            codes = label_codes(self.description, Rows(patterns, np.asarray(labels)).labels)
            commands = [self._labelling(action, code) for code in codes]
        reads = self._taking(readings)
        registers = [reading.register for reading in readings]

        values: list[int] = []
        for start in range(0, len(patterns), _BLOCK_ROWS):
            block = words_of(self.description, patterns[start : start + _BLOCK_ROWS])
            accesses = []
            for row, words in enumerate(block, start):
                for place, word in enumerate(words):
                    accesses.append(BusAccess(reg.PATTERN.address + WORD_BYTES * place, word))
                accesses += commands[row] + reads
            values += self._decoded(self.bus.transact(accesses), registers * len(block))
        return np.array(values, np.int64).reshape(len(patterns), len(readings))

    def _labelling(self, action: Action, code: int) -> list[BusAccess]:
        if self.description.classes:
            return [*self._writing(reg.LABEL, code), _commanding(action)]
        return [_commanding(action, code)]

    def _taking(self, readings: Sequence[Reading]) -> list[BusAccess]:
        accesses, selected = [], None
        for register, element in readings:
            if element not in (None, selected):
                selected = whole_number("the element", element, 0, self.elements - 1)
                accesses += self._writing(reg.ELEMENT, selected)
            accesses += self._reading([register])
        return accesses

    def _read_weights(self, indices: Sequence[int]) -> list[int]:
        accesses = []
        for index in indices:
            accesses += [*self._writing(reg.WEIGHT_INDEX, index), *self._reading([reg.WEIGHT])]
        return list(self._decoded(self.bus.transact(accesses), [reg.WEIGHT] * len(indices)))

    def _write_weights(self, weights: Iterable[tuple[int, int]]) -> None:
        accesses = []
        for index, value in weights:
            accesses += [*self._writing(reg.WEIGHT_INDEX, index), *self._writing(reg.WEIGHT, value)]
        self.bus.transact(accesses)

    def _writing(self, register: Register, value: int) -> list[BusAccess]:
        low = BusAccess(register.address, value & WORD_MASK)
        if register in self.description.two_words:
            return [BusAccess(reg.UPPER.address, value >> WORD_BITS & WORD_MASK), low]
        return [low]

    def _reading(self, registers: Iterable[Register]) -> list[BusAccess]:
        accesses = []
        for register in registers:
            accesses.append(BusAccess(register.address))
            if register in self.description.two_words:
                accesses.append(BusAccess(register.high))
        return accesses

    def _decoded(self, words: list[int], registers: Iterable[Register]) -> Iterator[int]:
        unread = iter(words)
        for register in registers:
            value, bits = next(unread), WORD_BITS
            if register in self.description.two_words:
                value, bits = value | next(unread) << WORD_BITS, 2 * WORD_BITS
            yield reg.as_signed(value, bits) if register.signed else value

    def _read(self, *registers: Register) -> list[int]:
        return list(self._decoded(self.bus.transact(self._reading(registers)), registers))

    def _word_at(self, register: Register) -> int:
        return self.bus.transact([BusAccess(register.address)])[0]


def _as_row(pattern: ArrayLike) -> ArrayLike:
    if np.ndim(pattern) != 1:
        raise InputError("the pattern must be one row of inputs")
    return np.asarray(pattern)[None]


def _commanding(action: Action, code: int = 0) -> BusAccess:
    blind, label = divmod(code, 2)
    return BusAccess(reg.COMMAND.address, reg.COMMAND.pack(action=action, label=label, blind=blind))


def _status(word: int) -> Status:
    return Status(**{name: bool(bit) for name, bit in reg.STATUS.unpack(word).items()})
