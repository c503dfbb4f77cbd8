"""The Python driver. It has the operations of the C driver, and also takes whole sets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adaline_model.errors import InputError
from adaline_model.golden import Step, Steps, Training
from adaline_model.limits import whole_number
from adaline_model.parameters import Geometry, Rule, Settings, weight_range
from adaline_model.patterns import Flags, Integers, PatternSet, Signs, as_signs
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import Bus, BusAccess, DeviceError
from adaline_model.peripheral.registers import WORD_BITS, WORD_BYTES, WORD_MASK, Action, Register
from adaline_model.timing import Timing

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


@dataclass(frozen=True, eq=False)
class ClassRows:
    """What a bank takes in place of a `PatternSet`: rows of ±1 inputs, and their classes from 0."""

    x: NDArray[Any]
    labels: NDArray[Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "x", as_signs(self.x, "the patterns", 2))
        object.__setattr__(self, "labels", np.asarray(self.labels))
        if self.labels.shape != (len(self.x),):
            raise InputError(f"{len(self.x):,} patterns need as many labels, in one row")

    def __len__(self) -> int:
        return len(self.x)

    def take(self, chosen: Flags) -> "ClassRows":
        return ClassRows(self.x[chosen], self.labels[chosen])


_Rows = TypeVar("_Rows", PatternSet, ClassRows)


class Driver:
    """One peripheral, whose `geometry`, `capacity` and `elements` are read at once.

    With several elements a label is a class, and weights and steps are those of the element last
    `select`ed. In a MADALINE the first `hidden` of them come before the classes.

    A bad argument raises `InputError` before anything is written.
    """

    def __init__(self, bus: Bus) -> None:
        self.bus = bus
        # Known once the geometry is, whose own registers are single words.
        self._two_words: set[Register] = set()
        identity, version = self._read(reg.ID, reg.VERSION)
        if identity != reg.IDENTITY:
            raise DeviceError(f"this is no ADALINE peripheral: its ID reads 0x{identity:08X}")
        if version == reg.SAMPLES_MAP_VERSION:
            raise DeviceError("this peripheral takes samples, which only the C driver sends")
        if not reg.MAP_VERSION <= version <= reg.MADALINE_MAP_VERSION:
            raise DeviceError(
                f"the peripheral has register map {version}, and this driver is for maps "
                f"{reg.MAP_VERSION} to {reg.MADALINE_MAP_VERSION}; build it again with this release"
            )
        sizes, widths, self.capacity = self._read(reg.SIZES, reg.WIDTHS, reg.CAPACITY)
        parts = reg.SIZES.unpack(sizes) | reg.WIDTHS.unpack(widths)
        flags = {name: bool(parts.pop(name)) for name in ("quadratic", "answers_by_sign")}
        given: dict[str, Any] = parts | flags
        self.geometry = Geometry(**given)
        self.elements = self._read(reg.ELEMENTS)[0] if version != reg.MAP_VERSION else 1
        self.hidden = self._read(reg.HIDDEN)[0] if version == reg.MADALINE_MAP_VERSION else 0
        self._two_words = {r for r in reg.REGISTERS if reg.spans_two_words(r, self.geometry)}
        if self.hidden:
            self._two_words.add(reg.SUM)

    def reset(self) -> None:
        """Back to the power-on weights and settings, with no stored pattern and counters at 0."""
        self._command(Action.RESET)

    def configure(self, settings: Settings) -> None:
        self._needs_settings()
        self.geometry.check_settings(settings)
        self.bus.transact(
            [
                *self._writing(reg.RULE, settings.rule.code),
                *self._writing(reg.SHIFT, settings.shift),
                # The dead zone must stay below the target at every step.
                *self._writing(reg.DEAD_ZONE, 0),
                *self._writing(reg.TARGET, settings.target),
                *self._writing(reg.DEAD_ZONE, settings.dead_zone),
            ]
        )

    def settings(self) -> Settings:
        self._needs_settings()
        rule, dead_zone, target, shift = self._read(reg.RULE, reg.DEAD_ZONE, reg.TARGET, reg.SHIFT)
        return Settings(rule=list(Rule)[rule], dead_zone=dead_zone, target=target, shift=shift)

    def recognise(self, pattern: ArrayLike) -> Step:
        steps = self.recognise_each(as_signs(pattern, "the pattern", 1)[None])
        return Step(*(column.item() for column in steps))

    def train(self, pattern: ArrayLike, label: int) -> Step:
        x = as_signs(pattern, "the pattern", 1)[None]
        return Step(*self._present(x, [label], Action.TRAIN, _STEP))

    def latest(self) -> Step:
        """The result of the latest pattern."""
        return Step(*self._read(*_STEP))

    def select(self, element: int) -> None:
        self._needs_bank("select")
        chosen = whole_number("the element", element, 0, self.elements - 1)
        self.bus.transact(self._writing(reg.ELEMENT, chosen))

    def winner(self) -> Winner:
        """The class with the largest sum for the latest pattern."""
        self._needs_bank("winner")
        parts = reg.WINNER.unpack(self._read(reg.WINNER)[0])
        return Winner(parts["winner"], bool(parts["tie"]))

    def classify_each(self, x: ArrayLike) -> Integers:
        """A bank's class for each row, or −1 for a tie."""
        self._needs_bank("classify_each")
        words = self._present(as_signs(x, "the patterns", 2), None, Action.RECOGNISE, [reg.WINNER])
        parts = map(reg.WINNER.unpack, words)
        return np.array([-1 if part["tie"] else part["winner"] for part in parts], np.int64)

    def recognise_each(self, x: ArrayLike) -> Steps:
        signs = as_signs(x, "the patterns", 2)
        values = self._present(signs, None, Action.RECOGNISE, (reg.SUM, reg.VERDICT))
        sums, verdicts = np.array(values, np.int64).reshape(-1, 2).T
        return Steps(sums, verdicts, np.zeros_like(sums))

    def train_each(self, patterns: PatternSet | ClassRows) -> None:
        """Train once on each row, without the pattern memory. The counters tell what happened."""
        self._present(patterns.x, patterns.labels, Action.TRAIN)

    def read_weight(self, index: int) -> int:
        return self._read_weights([self._checked_index(index)])[0]

    def write_weight(self, index: int, value: int) -> None:
        value = whole_number("the weight", value, *weight_range(self.geometry.weight_bits))
        self._write_weights([(self._checked_index(index), value)])

    def read_weights(self) -> tuple[int, ...]:
        return tuple(self._read_weights(range(self._chosen().weight_count)))

    def write_weights(self, weights: Iterable[int]) -> None:
        self._write_weights(enumerate(self._chosen().checked_weights(weights)))

    def store(self, patterns: PatternSet | ClassRows) -> None:
        """Add rows to the pattern memory."""
        room = self.capacity - self.stored()
        if len(patterns) > room:
            raise InputError(
                f"the pattern memory has room for {room:,} more patterns, not {len(patterns):,}"
            )
        self._present(patterns.x, patterns.labels, Action.STORE)

    def stored(self) -> int:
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
        patience = longest_pattern(self.geometry, self.elements, self.hidden)
        seen, idle_polls = None, 0
        while idle_polls < patience:
            word, patterns = self._read(reg.STATUS, reg.PATTERNS)
            if not (status := _status(word)).busy:
                return status
            seen, idle_polls = patterns, (idle_polls + 1) * (patterns == seen)
        raise DeviceError("the peripheral is busy but takes no patterns; reset it")

    def enable_interrupt(self, enable: bool = True) -> None:
        """Have the end of a run raise `irq`, until `acknowledge`."""
        self.bus.transact(self._writing(reg.INTERRUPT_ENABLE, int(bool(enable))))

    def acknowledge(self) -> bool:
        """Lower `irq`. Returns whether a run had ended that was not yet acknowledged."""
        (pending,) = self._read(reg.INTERRUPT_PENDING)
        self.bus.transact(self._writing(reg.INTERRUPT_PENDING, pending))
        return bool(pending)

    def counters(self) -> Counters:
        return Counters(*self._read(*reg.COUNTERS))

    def clear_counters(self) -> None:
        self._command(Action.CLEAR)

    def load(self, patterns: _Rows) -> _Rows | None:
        """Replace the stored set by the first rows. Returns those that do not fit, for `run`."""
        self._check_inputs(patterns.x)
        self._checked_labels(patterns.labels)
        self.forget()
        fits = np.arange(len(patterns)) < self.capacity
        self.store(patterns.take(fits))
        return None if fits.all() else patterns.take(~fits)

    def run(self, epochs: int, rest: PatternSet | ClassRows | None = None) -> Training:
        """Train until an epoch makes no update, or for `epochs` epochs.

        An epoch is the stored patterns and then `rest`, which crosses the bus each time.
        """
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
        return whole_number("the weight's index", index, 0, self._chosen().terms)

    def _chosen(self) -> Geometry:
        """That of the selected element."""
        if self.hidden and self._read(reg.ELEMENT)[0] >= self.hidden:
            return replace(self.geometry, inputs=self.hidden)
        return self.geometry

    def _needs_settings(self) -> None:
        if self.hidden:
            raise InputError("a MADALINE's settings are built in; export it again to change them")

    def _check_inputs(self, x: Signs) -> None:
        if x.shape[1] != self.geometry.inputs:
            raise InputError(f"the peripheral has {self.geometry.inputs} inputs, not {x.shape[1]}")

    def _checked_labels(self, labels: ArrayLike) -> list[int]:
        if self.elements == 1:
            return [int(sign > 0) for sign in as_signs(labels, "the label", 1).tolist()]
        given = np.asarray(labels).tolist()
        return [
            whole_number("a class", label, 0, self.elements - self.hidden - 1) for label in given
        ]

    def _needs_bank(self, operation: str) -> None:
        if self.elements == 1:
            raise InputError(f"{operation} is for a bank, and this peripheral is one element")

    def _command(self, action: Action) -> None:
        self.bus.transact([_commanding(action)])

    def _present(
        self, x: Signs, labels: ArrayLike | None, action: Action, results: Sequence[Register] = ()
    ) -> list[int]:
        """Write each row, carry out `action`, and read `results`."""
        self._check_inputs(x)
        codes = [0] * len(x) if labels is None else self._checked_labels(labels)
        reads = self._reading(results)
        values: list[int] = []
        for start in range(0, len(x), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            accesses = []
            for words, label in zip(pattern_words(x[rows]), codes[rows], strict=True):
                accesses += [
                    BusAccess(reg.PATTERN.address + WORD_BYTES * at, word)
                    for at, word in enumerate(words)
                ]
                if self.elements > 1 and labels is not None:
                    accesses += self._writing(reg.LABEL, label)
                accesses += [_commanding(action, self.elements == 1 and label > 0), *reads]
            values += self._decoded(self.bus.transact(accesses), [*results] * len(x[rows]))
        return values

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
        if register in self._two_words:
            return [BusAccess(reg.UPPER.address, value >> WORD_BITS & WORD_MASK), low]
        return [low]

    def _reading(self, registers: Iterable[Register]) -> list[BusAccess]:
        return [
            BusAccess(address)
            for register in registers
            for address in (register.address, register.high)[: 1 + (register in self._two_words)]
        ]

    def _decoded(self, words: list[int], registers: Iterable[Register]) -> Iterator[int]:
        unread = iter(words)
        for register in registers:
            value, bits = next(unread), WORD_BITS
            if register in self._two_words:
                value, bits = value | next(unread) << WORD_BITS, 2 * WORD_BITS
            yield reg.as_signed(value, bits) if register.signed else value

    def _read(self, *registers: Register) -> list[int]:
        return list(self._decoded(self.bus.transact(self._reading(registers)), registers))


def longest_pattern(geometry: Geometry, elements: int = 1, hidden: int = 0) -> int:
    """No pattern takes more clocks than this, even just after a reset."""
    timing = Timing(geometry)
    each = timing.cycles_per_update + timing.latency + timing.reset_cycles + 8
    return each if elements == 1 else 2 * elements * each + 7 * (elements - hidden) * hidden


def pattern_words(x: Signs) -> list[list[int]]:
    """What each row writes to PATTERN."""
    bits = np.zeros((len(x), WORD_BITS * reg.words_for(x.shape[1])), np.bool_)
    bits[:, : x.shape[1]] = x > 0
    words: list[list[int]] = np.packbits(bits, axis=1, bitorder="little").view("<u4").tolist()
    return words


def _commanding(action: Action, label: bool = False) -> BusAccess:
    return BusAccess(reg.COMMAND.address, reg.COMMAND.pack(action=action, label=label))


def _status(word: int) -> Status:
    return Status(**{name: bool(bit) for name, bit in reg.STATUS.unpack(word).items()})
