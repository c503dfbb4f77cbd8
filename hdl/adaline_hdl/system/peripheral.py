# amaranth: UnusedElaboratable=no
# A design may be refused after its core is made, and users need no warning about that.
"""The memory-mapped peripheral, on streams. Bus ports and the serial bridge go around it."""

from collections.abc import Iterable, Mapping
from functools import reduce
from operator import or_

from amaranth.hdl import Array, Cat, Const, Module, Mux, ResetInserter, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from adaline_hdl.core import Core
from adaline_hdl.system.access import REQUEST, target_members
from adaline_hdl.system.trainer import Trainer, of_each
from adaline_model import limits
from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.parameters import Geometry, Rule, Settings
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.registers import WORD_BITS, Action, Refusal, Register


class Peripheral(wiring.Component):
    """The registers of docs/peripheral.md. Each `request` gets a `response`, one at a time.

    `settings` and `weights` are the values after reset. The pattern memory holds `capacity`
    patterns. `request.ready`, all of `response` and the interrupt `irq` come from registers.

    A `core` of several elements may take the place of the one that `weights` make. It has the
    streams of a `CoreBank` whose beats bring their settings; or with `hidden` elements and no
    `settings`, those of a `MadalineCore`.
    """

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings | None,
        weights: Iterable[int] | None = None,
        *,
        capacity: int,
        core: wiring.Component | None = None,
        hidden: int = 0,
    ) -> None:
        if geometry.delay:
            raise InputError("a bus or a board takes no delay; give --delay 0")
        if settings:
            geometry.check_settings(settings)
        self.geometry, self.settings, self.hidden = geometry, settings, hidden
        self.capacity = whole_number("--capacity", capacity, 1, limits.MAX_PATTERNS)
        limits.check_size(self.capacity, geometry.inputs)
        self._core = core or Core(geometry, weights=weights)
        self.elements = hidden + len(of_each(self._core.o.payload, "sum"))
        self.mapped = reg.mapped(self.elements, hidden)
        super().__init__({**target_members(), "irq": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self.geometry
        resetting = Signal()
        trainer = Trainer(self._core, geometry, self.capacity)
        m.submodules.trainer = ResetInserter(resetting)(trainer)
        core, response = trainer.core, self.response.payload

        # A request is held, then judged, then carried out unless it was refused.
        held = Signal(REQUEST, reset_less=True)
        occupied, judging, acting = Signal(), Signal(), Signal()
        m.d.comb += self.request.ready.eq(~occupied)
        m.d.sync += judging.eq(self.request.valid & ~occupied)
        with m.If(~occupied):
            m.d.sync += [held.eq(self.request.payload), occupied.eq(self.request.valid)]

        mapped = self.mapped
        at = {register: self._decode(m, register, held.address) for register in mapped}
        state = self._state()
        written = {
            register: self._written(register, held.data, state[reg.UPPER]) for register in mapped
        }
        command = {
            name: held.data.bit_select(part.offset, part.width)
            for name, part in reg.COMMAND.fields.items()
        }
        legal = self._legal(written, state, command["action"], trainer.memory.stored)
        ends_run = at[reg.COMMAND] & command["action"].matches(Action.STOP, Action.RESET)
        harmless = ends_run | _any(at[register] for register in reg.INTERRUPTS)
        faults = {
            Refusal.UNMAPPED: ~_any(at.values()),
            Refusal.DIRECTION: ~Mux(
                held.write,
                _any(at[r] & ~(held.address[2] & r.wide) for r in at if "W" in r.access),
                _any(at[r] for r in at if "R" in r.access),
            ),
            Refusal.BUSY: trainer.sequencer.busy & Mux(held.write, ~harmless, at[reg.WEIGHT]),
            Refusal.ILLEGAL: held.write & (held.partial | _any(at[r] & ~legal[r] for r in legal)),
        }
        refusal = Signal.like(response.refusal)
        m.d.comb += refusal.eq(
            reduce(lambda rest, why: Mux(faults[why], why, rest), reversed(faults), Const(0))
        )
        m.d.sync += acting.eq(judging & (refusal == 0))

        def writes(register: Register) -> Value:
            return acting & held.write & at[register]

        for register, signal in state.items():
            with m.If(resetting):
                m.d.sync += signal.eq(signal.init)
            with m.Elif(writes(register)):
                m.d.sync += signal.eq(written[register])
        m.d.sync += resetting.eq(writes(reg.COMMAND) & (command["action"] == Action.RESET))
        m.d.sync += core.access.valid.eq(
            acting & at[reg.WEIGHT] | core.access.valid & ~core.access.ready
        )
        m.d.comb += [
            *(trainer.settings[r.name.lower()].eq(state[r]) for r in reg.SETTINGS if r in state),
            trainer.sequencer.limit.eq(state[reg.EPOCH_LIMIT]),
            trainer.sequencer.acknowledge.eq(writes(reg.INTERRUPT_PENDING) & held.data[0]),
            self.irq.eq(trainer.sequencer.ended & state[reg.INTERRUPT_ENABLE]),
            trainer.action.eq(command["action"]),
            trainer.label.eq(state.get(reg.LABEL, command["label"])),
            trainer.go.eq(writes(reg.COMMAND)),
            trainer.buffer.write.eq(writes(reg.PATTERN)),
            trainer.buffer.index.eq(held.address[2:] & reg.PATTERN.words - 1),
            trainer.buffer.word.eq(held.data),
            core.access.payload.index.eq(state[reg.WEIGHT_INDEX]),
            core.access.payload.value.eq(written[reg.WEIGHT]),
            core.access.payload.write.eq(held.write),
            core.reply.ready.eq(1),
        ]
        if reg.ELEMENT in state:
            m.d.comb += core.access.payload.element.eq(state[reg.ELEMENT])

        values = self._readable(trainer, state.get(reg.ELEMENT)) | state
        word = _any(
            Mux(at[register], _word_of(m, register, values[register], held.address[2]), 0)
            for register in mapped
            if "R" in register.access
        )
        finished = acting & ~(at[reg.COMMAND] | at[reg.WEIGHT]) | trainer.done | core.reply.valid
        with m.If(judging):
            m.d.sync += [
                response.refusal.eq(refusal),
                response.data.eq(0),
                self.response.valid.eq(refusal != 0),
            ]
        with m.If(finished):
            m.d.sync += self.response.valid.eq(1)
        with m.If(finished & ~held.write):
            m.d.sync += response.data.eq(word)
        with m.If(self.response.valid & self.response.ready):
            m.d.sync += [self.response.valid.eq(0), occupied.eq(0)]
        return m

    def _decode(self, m: Module, register: Register, address: Value) -> Signal:
        """High when `address` names one of the register's words."""
        span = register.words + register.wide
        low_bits = 2 + (span - 1).bit_length()
        hit = (address[low_bits:] == register.address >> low_bits) & (address[:2] == 0)
        if register is reg.PATTERN:
            hit &= address[2:low_bits] <= reg.words_for(self.geometry.inputs) - 1
        signal = Signal(name=f"at_{register.name.lower()}")
        m.d.comb += signal.eq(hit)
        return signal

    def _state(self) -> dict[Register, Signal]:
        """The registers that keep what is written."""
        geometry, settings = self.geometry, self.settings
        kept: dict[Register, tuple[int | range, int]] = {reg.UPPER: (WORD_BITS, 0)}
        if settings:
            kept |= {
                reg.RULE: (range(len(Rule)), settings.rule.code),
                reg.SHIFT: (range(limits.MAX_SHIFT + 1), settings.shift),
                reg.DEAD_ZONE: (geometry.level_bits, settings.dead_zone),
                reg.TARGET: (geometry.level_bits, settings.target),
            }
        kept |= {
            reg.EPOCH_LIMIT: (WORD_BITS, 1),
            reg.WEIGHT_INDEX: (len(self._core.access.payload.index), 0),
            reg.INTERRUPT_ENABLE: (1, 0),
        }
        kept |= {register: (range(count), 0) for register, count in self._choosers.items()}
        return {
            register: Signal(shape, init=initial, name=register.name.lower())
            for register, (shape, initial) in kept.items()
        }

    @property
    def _choosers(self) -> dict[Register, int]:
        """The registers that name an element or a class, and how many there are."""
        counts = {reg.ELEMENT: self.elements, reg.LABEL: self.elements - self.hidden}
        return counts if self.elements > 1 else {}

    def _written(self, register: Register, word: Value, upper: Value) -> Value:
        if reg.spans_two_words(register, self.geometry):
            return Cat(word, upper)
        return word

    def _legal(
        self,
        written: Mapping[Register, Value],
        state: Mapping[Register, Signal],
        action: Value,
        stored: Value,
    ) -> dict[Register, Value]:
        geometry = self.geometry
        signs = written[reg.WEIGHT][geometry.weight_bits - 1 :]
        spare = reg.WORD_MASK - sum(part.mask for part in reg.COMMAND.fields.values())
        spare |= reg.COMMAND.fields["label"].mask * (reg.LABEL in state)
        return {
            **{each: at_most(written[each], count - 1) for each, count in self._choosers.items()},
            reg.COMMAND: ((written[reg.COMMAND] & spare) == 0)
            & action.matches(*Action)
            & ((action != Action.STORE) | (stored != self.capacity))
            & ((action != Action.RUN) | (stored != 0)),
            **(self._legal_settings(written, state) if self.settings else {}),
            reg.EPOCH_LIMIT: written[reg.EPOCH_LIMIT].any(),
            reg.WEIGHT_INDEX: at_most(written[reg.WEIGHT_INDEX], max(geometry.terms, self.hidden)),
            reg.WEIGHT: signs.all() | ~signs.any(),
            **{register: fits(written[register], 1) for register in reg.INTERRUPTS},
        }

    def _legal_settings(
        self, written: Mapping[Register, Value], state: Mapping[Register, Signal]
    ) -> dict[Register, Value]:
        levels = self.geometry.level_bits
        dead_zone, target = written[reg.DEAD_ZONE], written[reg.TARGET]
        return {
            reg.RULE: at_most(written[reg.RULE], len(Rule) - 1),
            reg.SHIFT: at_most(written[reg.SHIFT], limits.MAX_SHIFT),
            reg.DEAD_ZONE: fits(dead_zone, levels) & (dead_zone[:levels] < state[reg.TARGET]),
            reg.TARGET: fits(target, levels) & (target[:levels] > state[reg.DEAD_ZONE]),
        }

    def _readable(self, trainer: Trainer, element: Value | None) -> dict[Register, Value]:
        constants = reg.constants(self.geometry, self.capacity, self.elements, self.hidden)
        values = {
            **{register: Const(value) for register, value in constants.items()},
            **trainer.counters,
            reg.STATUS: _packed(reg.STATUS, trainer.sequencer),
            reg.WEIGHT: trainer.core.reply.payload.value,
            reg.STORED: trainer.memory.stored,
            reg.INTERRUPT_PENDING: trainer.sequencer.ended,
        }
        for register in (reg.SUM, reg.DELTA, reg.VERDICT):
            each = of_each(trainer.latest, register.name.lower())
            several = Array([Const(0)] * self.hidden + each)
            values[register] = several[element] if len(each) > 1 else each[0]
        if element is not None:
            values[reg.WINNER] = _packed(reg.WINNER, trainer.latest)
        return values


def _packed(register: Register, source: object) -> Value:
    fields = register.fields.items()
    return _any(getattr(source, name).shift_left(part.offset) for name, part in fields)


def _any(values: Iterable[Value]) -> Value:
    return reduce(or_, values)


def fits(value: Value, bits: int) -> Value:
    return ~value[bits:].any() if bits < len(value) else Const(1)


def at_most(value: Value, highest: int) -> Value:
    bits = highest.bit_length()
    return fits(value, bits) & (value[:bits] <= highest if highest + 1 < 1 << bits else 1)


def _word_of(m: Module, register: Register, value: Value, upper: Value) -> Value:
    """The word that a read gives, extended by the value's own sign."""
    extended = Signal(signed(WORD_BITS << register.wide), name=f"{register.name.lower()}_read")
    m.d.comb += extended.eq(value)
    return extended.word_select(upper, WORD_BITS) if register.wide else extended.as_unsigned()
