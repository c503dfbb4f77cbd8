"""The peripheral as software: the golden model behind the register map."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaline_model import limits
from adaline_model.golden import GoldenModel, Steps
from adaline_model.networks.bank import Bank, BankModel
from adaline_model.networks.madaline import Madaline, MadalineModel
from adaline_model.parameters import Geometry, Rule, Settings, weight_range
from adaline_model.patterns import Flags, Integers, Signs
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import BusAccess, Refused
from adaline_model.peripheral.registers import WORD_BITS, WORD_MASK, Action, Refusal, Register
from adaline_model.timing import Pace, Timing, TimingModel

_RESULT = (reg.SUM, reg.VERDICT, reg.DELTA)


class ModelPeripheral:
    """A `Bus` with the peripheral's behaviour. A run advances an epoch for each read of STATUS.

    `model` is the golden model inside; a reset replaces it.
    """

    _hidden = 0

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings | None,
        weights: Iterable[int] | None = None,
        *,
        capacity: int,
    ) -> None:
        if settings:
            geometry.check_settings(settings)
        self.geometry, self.capacity = geometry, capacity
        self._pace: Pace = Timing(geometry)
        self._initial: tuple[Any, ...] = settings, geometry.checked_weights(weights)
        self._pattern = np.zeros(reg.words_for(geometry.inputs), "<u4")
        self._reset()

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

    @property
    def irq(self) -> bool:
        return all(self._values[register] for register in reg.INTERRUPTS)

    @property
    def model(self) -> Any:
        return self._elements[self._values[reg.ELEMENT]]

    def _new_elements(self) -> list[Any]:
        return [GoldenModel(self.geometry, *self._initial)]

    def _reset(self) -> None:
        self._elements = self._new_elements()
        self._mapped = set(reg.mapped(len(self._elements), self._hidden))
        self._latest = dict.fromkeys(_RESULT, np.zeros(len(self._elements), np.int64))
        self._values = dict.fromkeys(reg.REGISTERS, 0) | {reg.EPOCH_LIMIT: 1}
        self._values |= reg.constants(
            self.geometry, self.capacity, len(self._elements), self._hidden
        )
        self._stored: list[tuple[Signs, int]] = []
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
        if access.value is None:
            disturbs = register is reg.WEIGHT
        elif register is reg.COMMAND:
            disturbs = reg.COMMAND.unpack(access.value)["action"] not in (Action.STOP, Action.RESET)
        else:
            disturbs = register not in reg.INTERRUPTS
        if self._epochs_left and disturbs:
            raise Refused(access, Refusal.BUSY)
        return register, word

    def _read(self, register: Register) -> int:
        match register:
            case reg.STATUS:
                if self._epochs_left:
                    self._run_epoch()
                return reg.STATUS.pack(busy=self._epochs_left > 0, converged=self._converged)
            case reg.RULE:
                return int(self.model.settings.rule.code)
            case reg.SHIFT | reg.DEAD_ZONE | reg.TARGET:
                return int(getattr(self.model.settings, register.name.lower()))
            case reg.WEIGHT:
                return int(self.model.access(self._values[reg.WEIGHT_INDEX]))
            case reg.SUM | reg.VERDICT | reg.DELTA:
                return int(self._latest[register][self._values[reg.ELEMENT]])
            case reg.STORED:
                return len(self._stored)
        return self._values[register]

    def _widened(self, register: Register, word: int) -> int:
        bits = WORD_BITS
        if reg.spans_two_words(register, self.geometry):
            word, bits = word | self._values[reg.UPPER] << WORD_BITS, 2 * WORD_BITS
        return reg.as_signed(word, bits) if register.signed else word

    def _write(self, register: Register, value: int) -> bool:
        """Returns whether the value is legal."""
        if register is reg.COMMAND:
            return self._command(value)
        if register in reg.SETTINGS:
            return self._set(register, value)
        geometry, last = self.geometry, len(self._elements) - 1
        low, high = {
            reg.EPOCH_LIMIT: (1, WORD_MASK),
            reg.WEIGHT_INDEX: (0, max(geometry.terms, self._hidden)),
            reg.WEIGHT: weight_range(geometry.weight_bits),
            reg.UPPER: (0, WORD_MASK),
            **dict.fromkeys(reg.INTERRUPTS, (0, 1)),
            reg.ELEMENT: (0, last),
            reg.LABEL: (0, last - self._hidden),
        }[register]
        if not low <= value <= high:
            return False
        match register:
            case reg.WEIGHT:
                self.model.access(self._values[reg.WEIGHT_INDEX], value)
            case reg.INTERRUPT_PENDING:
                self._values[register] &= ~value
            case _:
                self._values[register] = value
        return True

    def _set(self, register: Register, value: int) -> bool:
        settings = self.model.settings
        low, high = {
            reg.RULE: (0, len(Rule) - 1),
            reg.SHIFT: (0, limits.MAX_SHIFT),
            reg.DEAD_ZONE: (0, settings.target - 1),
            reg.TARGET: (settings.dead_zone + 1, 2**self.geometry.level_bits - 1),
        }[register]
        if not low <= value <= high:
            return False
        change = {register.name.lower(): list(Rule)[value] if register is reg.RULE else value}
        for element in self._elements:
            element.settings = replace(settings, **change)
        return True

    def _command(self, word: int) -> bool:
        parts = reg.COMMAND.unpack(word)
        label = self._label(parts["label"])
        if word != reg.COMMAND.pack(**parts) or label is None:
            return False
        bits = np.unpackbits(self._pattern.view(np.uint8), bitorder="little")
        x = 2 * bits[: self.geometry.inputs].astype(np.int8) - 1
        match parts["action"]:
            case Action.RECOGNISE | Action.TRAIN as action:
                labels, pace = np.array([label], np.int16), self._pace
                adapted = self._take(x[None], labels if action == Action.TRAIN else None).item()
                waited = pace.answers_last * pace.penalty(adapted)
                self._values[reg.CYCLES] += pace.beats + pace.latency + waited
            case Action.STORE if len(self._stored) < self.capacity:
                self._stored.append((x, label))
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

    def _label(self, bit: int) -> int | None:
        """For a command whose `label` is `bit`; None if that is illegal."""
        return 2 * bit - 1

    def _follow(self, x: Signs, labels: NDArray[Any] | None) -> tuple[Steps, Flags]:
        """Steps with a column for each element, and which patterns stay unidentified."""
        steps = self.model.follow(self.model.terms(x), labels)
        return Steps(*(column[:, None] for column in steps)), steps.verdicts == 0

    def _start_run(self) -> None:
        x, labels = zip(*self._stored, strict=True)
        self._x, self._labels = np.array(x), np.array(labels, np.int16)
        self._epochs_left, self._converged = self._values[reg.EPOCH_LIMIT], False
        self._values[reg.INTERRUPT_PENDING] = 0
        self._clock = TimingModel(self._pace)
        self._clock.cycle = self._pace.reset_cycles

    def _run_epoch(self) -> None:
        updates, began = self._take(self._x, self._labels), self._clock.cycle
        self._clock.predict_epochs(updates[None], train=True)
        self._values[reg.CYCLES] += self._clock.cycle - began
        self._values[reg.EPOCHS] += 1
        self._converged = not updates.any()
        self._epochs_left = 0 if self._converged else self._epochs_left - 1
        self._values[reg.INTERRUPT_PENDING] = int(not self._epochs_left)

    def _take(self, x: Signs, labels: NDArray[Any] | None) -> Integers:
        """Train on patterns or recognise them, and count them. Returns the elements that each
        adapted."""
        steps, unidentified = self._follow(x, labels)
        self._latest = dict(zip(_RESULT, (column[-1] for column in steps), strict=True))
        updates = self._adapted(steps)
        for register, amount in {
            reg.PATTERNS: len(x),
            reg.UPDATES: np.count_nonzero(updates),
            reg.UNIDENTIFIED: unidentified.sum(),
            reg.CHECKSUM: (steps.sums & WORD_MASK).sum(),
        }.items():
            self._values[register] += int(amount)
        return updates

    def _adapted(self, steps: Steps) -> Integers:
        return np.count_nonzero(steps.deltas, axis=1)  # type: ignore[no-any-return]


class ModelBankPeripheral(ModelPeripheral):
    """The same for a bank. `model` is the element that ELEMENT chooses."""

    def __init__(self, bank: Bank, *, capacity: int) -> None:
        self._bank = bank
        super().__init__(bank.geometry, bank.settings, capacity=capacity)
        self._pace = bank.pace

    def _new_elements(self) -> list[Any]:
        self._whole = BankModel(self._bank)
        return self._whole.elements

    def _label(self, bit: int) -> int | None:
        return None if bit else self._values[reg.LABEL]

    def _follow(self, x: Signs, labels: NDArray[Any] | None) -> tuple[Steps, Flags]:
        steps = self._whole.follow(x, labels)
        self._values[reg.WINNER] = reg.WINNER.pack(winner=steps.winner[-1], tie=steps.tie[-1])
        return Steps(steps.sums, steps.verdicts, steps.deltas), steps.tie != 0


class ModelMadalinePeripheral(ModelPeripheral):
    """The same for a MADALINE, whose DELTA is the number of elements that adapted."""

    def __init__(self, madaline: Madaline, *, capacity: int) -> None:
        self._madaline, self._hidden = madaline, madaline.hidden
        super().__init__(madaline.geometry, None, capacity=capacity)
        self._pace = madaline.pace

    def _new_elements(self) -> list[Any]:
        self._whole = MadalineModel(self._madaline)
        places = range(len(self._madaline.weights))
        return [SimpleNamespace(access=partial(self._whole.access, element=n)) for n in places]

    def _label(self, bit: int) -> int | None:
        return None if bit else self._values[reg.LABEL]

    def _follow(self, x: Signs, labels: NDArray[Any] | None) -> tuple[Steps, Flags]:
        steps = self._whole.follow(x, labels)
        self._values[reg.WINNER] = reg.WINNER.pack(winner=steps.winner[-1], tie=steps.tie[-1])
        sums = np.pad(steps.sums, ((0, 0), (self._hidden, 0)))
        return Steps(sums, 0 * sums, 0 * sums + steps.adapted[:, None]), steps.tie != 0

    def _adapted(self, steps: Steps) -> Integers:
        return steps.deltas[:, 0]
