"""The peripheral as software: the golden model behind the register map."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from adaline_model import limits
from adaline_model.golden import GoldenModel, Steps
from adaline_model.parameters import Geometry, Rule, Settings, weight_range
from adaline_model.patterns import Signs
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import BusAccess, Refused
from adaline_model.peripheral.registers import WORD_BITS, WORD_MASK, Action, Refusal, Register
from adaline_model.timing import Timing, TimingModel


class ModelPeripheral:
    """A `Bus` with the peripheral's behaviour. A run advances an epoch for each read of STATUS.

    `model` is the golden model inside; a reset replaces it.
    """

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings,
        weights: Iterable[int] | None = None,
        *,
        capacity: int,
    ) -> None:
        geometry.check_settings(settings)
        self.geometry, self.capacity = geometry, capacity
        self._initial = settings, geometry.checked_weights(weights)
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

    def _reset(self) -> None:
        self.model = GoldenModel(self.geometry, *self._initial)
        self._values = dict.fromkeys(reg.REGISTERS, 0) | {reg.EPOCH_LIMIT: 1}
        self._values |= reg.constants(self.geometry, self.capacity)
        self._stored: list[tuple[Signs, int]] = []
        self._epochs_left = 0
        self._converged = False

    def _admitted(self, access: BusAccess) -> tuple[Register, int]:
        register, word = reg.locate(access.address) or (None, 0)
        if register is None or (register is reg.PATTERN and word >= len(self._pattern)):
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
        settings = self.model.settings
        match register:
            case reg.STATUS:
                if self._epochs_left:
                    self._run_epoch()
                return reg.STATUS.pack(busy=self._epochs_left > 0, converged=self._converged)
            case reg.RULE:
                return settings.rule.code
            case reg.SHIFT | reg.DEAD_ZONE | reg.TARGET:
                return int(getattr(settings, register.name.lower()))
            case reg.WEIGHT:
                return self.model.access(self._values[reg.WEIGHT_INDEX])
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
        settings, geometry = self.model.settings, self.geometry
        low, high = {
            reg.RULE: (0, len(Rule) - 1),
            reg.SHIFT: (0, limits.MAX_SHIFT),
            reg.DEAD_ZONE: (0, settings.target - 1),
            reg.TARGET: (settings.dead_zone + 1, 2**geometry.level_bits - 1),
            reg.EPOCH_LIMIT: (1, WORD_MASK),
            reg.WEIGHT_INDEX: (0, geometry.terms),
            reg.WEIGHT: weight_range(geometry.weight_bits),
            reg.UPPER: (0, WORD_MASK),
            **dict.fromkeys(reg.INTERRUPTS, (0, 1)),
        }[register]
        if not low <= value <= high:
            return False
        match register:
            case reg.RULE:
                self.model.settings = replace(settings, rule=list(Rule)[value])
            case reg.SHIFT:
                self.model.settings = replace(settings, shift=value)
            case reg.DEAD_ZONE:
                self.model.settings = replace(settings, dead_zone=value)
            case reg.TARGET:
                self.model.settings = replace(settings, target=value)
            case reg.WEIGHT:
                self.model.access(self._values[reg.WEIGHT_INDEX], value)
            case reg.INTERRUPT_PENDING:
                self._values[register] &= ~value
            case _:
                self._values[register] = value
        return True

    def _command(self, word: int) -> bool:
        parts = reg.COMMAND.unpack(word)
        if word != reg.COMMAND.pack(**parts):
            return False
        bits = np.unpackbits(self._pattern.view(np.uint8), bitorder="little")
        x, label = 2 * bits[: self.geometry.inputs].astype(np.int8) - 1, 2 * parts["label"] - 1
        match parts["action"]:
            case Action.RECOGNISE | Action.TRAIN as action:
                step = self.model.step(x, label if action == Action.TRAIN else None)
                cycles = self.geometry.beats + Timing(self.geometry).latency
                self._count(Steps(*np.array(step, np.int64)[:, None]), cycles)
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

    def _start_run(self) -> None:
        x, self._labels = (np.array(side, np.int8) for side in zip(*self._stored, strict=True))
        self._terms = self.model.terms(x)
        self._epochs_left, self._converged = self._values[reg.EPOCH_LIMIT], False
        self._values[reg.INTERRUPT_PENDING] = 0
        self._clock = TimingModel(Timing(self.geometry))
        self._clock.cycle = self._clock.pace.reset_cycles

    def _run_epoch(self) -> None:
        steps, began = self.model.follow(self._terms, self._labels), self._clock.cycle
        self._clock.predict_epochs(steps.deltas[None] != 0, train=True)
        self._count(steps, self._clock.cycle - began)
        self._values[reg.EPOCHS] += 1
        self._converged = not steps.deltas.any()
        self._epochs_left = 0 if self._converged else self._epochs_left - 1
        self._values[reg.INTERRUPT_PENDING] = int(not self._epochs_left)

    def _count(self, steps: Steps, cycles: int) -> None:
        for register, column in zip((reg.SUM, reg.VERDICT, reg.DELTA), steps, strict=True):
            self._values[register] = int(column[-1])
        for register, amount in {
            reg.PATTERNS: len(steps.sums),
            reg.UPDATES: np.count_nonzero(steps.deltas),
            reg.UNIDENTIFIED: np.count_nonzero(steps.verdicts == 0),
            reg.CYCLES: cycles,
            reg.CHECKSUM: (steps.sums & WORD_MASK).sum(),
        }.items():
            self._values[register] += int(amount)
