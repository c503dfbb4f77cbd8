"""The registers as software, around the golden model of any circuit."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import BusAccess, Refused
from adaline_model.peripheral.description import Description, setting_words
from adaline_model.peripheral.registers import (
    WORD_BITS,
    WORD_MASK,
    Action,
    Feature,
    Refusal,
    Register,
)
from adaline_model.peripheral.rows import label_in, pattern_in
from adaline_model.rules import sign_rules
from adaline_model.timing import Pace, TimingModel

# The fields of a circuit's results by name, each with a row for each pattern.
Results = dict[str, NDArray[Any]]


class _Stored(NamedTuple):
    x: NDArray[Any]
    label: int
    entry: int


class RegisterModel(ABC):
    """A `Bus` with a peripheral's behaviour. A run advances an epoch for each read of STATUS.

    `model` is the golden model inside; a reset replaces it.
    """

    def __init__(self, description: Description, pace: Pace) -> None:
        self.description, self.capacity, self.pace = description, description.capacity, pace
        self._mapped = set(description.registers)
        self._pattern = [0] * description.pattern_words
        self._reset()

    @abstractmethod
    def new_model(self) -> Any:
        """As after reset."""

    @abstractmethod
    def follow(self, model: Any, x: NDArray[Any], labels: NDArray[Any] | None) -> Results:
        """Have the golden `model` of one entry take each pattern in turn."""

    def transact(self, accesses: Sequence[BusAccess]) -> list[int]:
        words = []
        for access in accesses:
            register, word = self._admitted(access)
            if access.value is None:
                words.append(self._read(register) >> WORD_BITS * word & WORD_MASK)
            elif register is reg.PATTERN:
                self._pattern[word] = access.value
            elif not self._write(register, self._widened(register, access.value)):
                raise Refused(access, Refusal.ILLEGAL)
        return words

    def stream(self, x: NDArray[Any], labels: NDArray[Any] | None, entry: int = 0) -> Results:
        """The results of patterns that the gates have taken from their stream."""
        is_frozen = reg.FLOW.unpack(self._values[reg.FLOW])["freeze"]
        results = self._follow(x, None if is_frozen else labels, np.full(len(x), entry))
        self._count(results)
        return results

    @property
    def irq(self) -> bool:
        return all(self._values[register] for register in reg.INTERRUPTS)

    def _reset(self) -> None:
        self.model = self.new_model()
        self._values = dict.fromkeys(reg.REGISTERS, 0) | self.description.constants()
        self._values[reg.EPOCH_LIMIT] = 1
        if registers := self.description.settings:
            self._values |= setting_words(asdict(self.model.settings), registers)
        # For SUM and its like, a value for each element that has its own.
        self._latest: dict[Register, NDArray[Any]] = {}
        self._stored: list[_Stored] = []
        self._epochs_left = 0
        self._converged = False

    def _admitted(self, access: BusAccess) -> tuple[Register, int]:
        register, word = reg.locate(access.address) or (None, 0)
        past_pattern = register is reg.PATTERN and word >= len(self._pattern)
        if register is None or register not in self._mapped or past_pattern:
            raise Refused(access, Refusal.UNMAPPED)
        allowed = "R" if register.wide and word else register.access
        if ("R" if access.value is None else "W") not in allowed:
            raise Refused(access, Refusal.DIRECTION)
        if self._epochs_left and _disturbs_a_run(register, access.value):
            raise Refused(access, Refusal.BUSY)
        return register, word

    def _read(self, register: Register) -> int:
        if register is reg.STATUS:
            if self._epochs_left:
                self._run_epoch()
            return reg.STATUS.pack(busy=self._epochs_left > 0, converged=self._converged)
        if register is reg.WEIGHT:
            return self._access(None)
        if register is reg.STORED:
            return len(self._stored)
        if register in self._latest:
            # Hidden elements come first, and show nothing.
            place = self._values[reg.ELEMENT] - self.description.hidden
            return int(self._latest[register][place]) if place >= 0 else 0
        return self._values[register]

    def _access(self, value: int | None) -> int:
        element = [self._values[reg.ELEMENT]] if self.description.elements > 1 else []
        model = self._model_of(self._values[reg.ENTRY])
        return int(model.access(self._values[reg.WEIGHT_INDEX], value, *element))

    def _model_of(self, entry: int) -> Any:
        return self.model[entry] if self.description.entries > 1 else self.model

    def _widened(self, register: Register, word: int) -> int:
        bits = WORD_BITS
        if register in self.description.two_words:
            word, bits = word | self._values[reg.UPPER] << WORD_BITS, 2 * WORD_BITS
        return reg.as_signed(word, bits) if register.signed else word

    def _write(self, register: Register, value: int) -> bool:
        """Returns whether the value is legal."""
        if register is reg.COMMAND:
            return self._command(value)
        low, high = self._legal_range(register)
        if not low <= value <= high:
            return False
        if register is reg.WEIGHT:
            self._access(value)
        elif register is reg.INTERRUPT_PENDING:
            self._values[register] &= ~value
        else:
            self._values[register] = value
        if register in reg.SETTINGS:
            change = {register.key: sign_rules()[value] if register is reg.RULE else value}
            self.model.settings = replace(self.model.settings, **change)
        return True

    def _legal_range(self, register: Register) -> tuple[int, int]:
        if register is reg.WEIGHT:
            return weight_range(self.description.weight_bits)
        highest = self.description.highest[register]
        if register is reg.DEAD_ZONE and reg.TARGET in self._mapped:
            return 0, self._values[reg.TARGET] - 1
        if register is reg.TARGET:
            return self._values[reg.DEAD_ZONE] + 1, highest
        return (1 if register is reg.EPOCH_LIMIT else 0), highest

    def _command(self, word: int) -> bool:
        parts = reg.COMMAND.unpack(word)
        has_spare_bits = word & ~self.description.command_mask
        if has_spare_bits or parts["action"] not in self.description.actions:
            return False
        code = parts["blind"] << 1 | parts["label"]
        match parts["action"]:
            case Action.RECOGNISE | Action.TRAIN as action:
                self._take_one(self._offered(code), train=action == Action.TRAIN)
            case Action.STORE if len(self._stored) < self.capacity:
                self._stored.append(self._offered(code))
            case Action.FORGET:
                self._stored = []
            case Action.RUN if self._stored:
                self._start_run()
            case Action.STOP:
                self._epochs_left = min(self._epochs_left, 1)
            case Action.CLEAR:
                self._values |= dict.fromkeys(reg.COUNTERS, 0)
            case Action.RESET:
                self._reset()
            case _:
                return False
        return True

    def _offered(self, in_command: int) -> _Stored:
        described = self.description
        code = self._values[reg.LABEL] if described.classes else in_command
        x = pattern_in(described, self._pattern)
        return _Stored(x, label_in(described, code), self._values[reg.ENTRY])

    def _follow(self, x: NDArray[Any], labels: NDArray[Any] | None, entries: Integers) -> Results:
        """Each run of patterns for one entry is taken at once."""
        runs = np.split(np.arange(len(x)), np.flatnonzero(np.diff(entries)) + 1)
        parts = [
            self.follow(
                self._model_of(entries[run[0]]), x[run], labels if labels is None else labels[run]
            )
            for run in runs
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _take_one(self, pattern: _Stored, *, train: bool) -> None:
        labels = np.array([pattern.label]) if train else None
        results = self._follow(pattern.x[None], labels, np.array([pattern.entry]))
        adapted, pace = self._count(results).item(), self.pace
        waited = pace.penalty(adapted) if pace.answers_last else 0
        self._values[reg.CYCLES] += pace.beats + pace.latency + waited

    def _start_run(self) -> None:
        self._epoch = [np.array(column) for column in zip(*self._stored, strict=True)]
        self._epochs_left, self._converged = self._values[reg.EPOCH_LIMIT], False
        self._values[reg.INTERRUPT_PENDING] = 0
        self._clock = TimingModel(self.pace)
        self._clock.cycle = self.pace.reset_cycles

    def _run_epoch(self) -> None:
        adapted, began = self._count(self._follow(*self._epoch)), self._clock.cycle
        self._clock.predict_epochs(adapted[None], train=True)
        self._values[reg.CYCLES] += self._clock.cycle - began
        self._values[reg.EPOCHS] += 1
        self._converged = not adapted.any()
        self._epochs_left = 0 if self._converged else self._epochs_left - 1
        self._values[reg.INTERRUPT_PENDING] = int(not self._epochs_left)

    def _count(self, results: Results) -> Integers:
        """Count these results, and keep the last. Returns how many elements each adapted."""
        shown = {reg.RESULT_FIELDS[name]: results[name] for name in results if _is_shown(name)}
        for register, column in shown.items():
            if self.description.has(Feature.COMPLEX):
                parts = zip(self.description.showing(register), column[-1].tolist(), strict=True)
                self._values.update(parts)
            elif column.ndim == 2:
                self._latest[register] = column[-1]
            else:
                self._values[register] = int(column[-1])
        if "tie" in results:
            winner = {name: results[name][-1] for name in reg.WINNER.fields}
            self._values[reg.WINNER] = reg.WINNER.pack(**winner)

        nothing = np.zeros(len(shown[reg.SUM]), np.int64)
        steps = shown.get(reg.DELTA, nothing)
        moved = np.count_nonzero(steps.reshape(len(steps), -1), axis=1)
        if self.description.has(Feature.COMPLEX):
            # Both parts of a step adapt one element.
            moved = np.minimum(moved, 1)
        if "tie" in results:
            unidentified = results["tie"]
        else:
            verdicts = shown.get(reg.VERDICT, nothing).reshape(len(steps), -1)
            unidentified = np.count_nonzero(verdicts, axis=1) == 0
        self._values[reg.PATTERNS] += len(steps)
        self._values[reg.UPDATES] += int(np.count_nonzero(moved))
        self._values[reg.UNIDENTIFIED] += int(unidentified.sum())
        self._values[reg.CHECKSUM] += int((shown[reg.SUM] & WORD_MASK).sum())
        return results.get("adapted", moved)


def _is_shown(field: str) -> bool:
    """Whether a register has this field to itself."""
    return field in reg.RESULT_FIELDS and field not in reg.WINNER.fields


def _disturbs_a_run(register: Register, value: int | None) -> bool:
    if value is None:
        return register is reg.WEIGHT
    if register is reg.COMMAND:
        return reg.COMMAND.unpack(value)["action"] not in (Action.STOP, Action.RESET)
    return register not in reg.INTERRUPTS
