# amaranth: UnusedElaboratable=no
# A design may be refused after its core is made, and users need no warning about that.
"""Any core, behind registers. Bus ports and the serial bridge go around it."""

from collections.abc import Callable, Mapping
from typing import Any

from amaranth.hdl import Array, Const, Module, Mux, ResetInserter, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.ports.access import REQUEST, target_members
from adaline_hdl.ports.feeder import Feeder, StreamFeeder, stream_members
from adaline_hdl.ports.pattern_buffer import PatternBuffer
from adaline_hdl.ports.payloads import entry_field, has_field, shown_in
from adaline_hdl.ports.presenter import Presenter
from adaline_hdl.ports.register_rules import DecodedRequest, any_of, field_of
from adaline_hdl.ports.trainer import Trainer
from adaline_model import limits
from adaline_model.errors import InputError, NotBuilt
from adaline_model.limits import whole_number
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.description import Description, setting_words
from adaline_model.peripheral.registers import WORD_BITS, Action, Feature, Register


class RegisterPort(wiring.Component):
    """The registers that `description` maps, around `core`. `payloads.described` makes one.

    `settings` gives by name what the registers of settings hold after reset.

    A request is taken, judged in the next clock, and unless it is refused carried out in the one
    after. Its response follows that, or for COMMAND and WEIGHT the end of the work.

    Members
    -------
    request, response: a response for each request, one at a time. `request.ready` and all of
        `response` come from registers.
    irq: with a pattern memory, the interrupt at the end of a run.
    i, o: where patterns stay on streams, the core's streams of patterns and results.
    overrun: where those are live, a pulse for each result that came too late.
    """

    def __init__(
        self, core: wiring.Component, description: Description, settings: Mapping[str, Any]
    ) -> None:
        self._core, self.description, self.capacity = core, description, description.capacity
        self._settings = settings
        self._initial = {reg.EPOCH_LIMIT: 1, **setting_words(settings, description.settings)}
        if description.has(Feature.MEMORY):
            _check_pattern(description)
            _check_memory(description)
            super().__init__({**target_members(), "irq": Out(1)})
        elif not description.has(Feature.STREAMS):
            _check_pattern(description)
            super().__init__(target_members())
        else:
            live = {"overrun": In(1)} if description.has(Feature.LIVE) else {}
            super().__init__({**target_members(), **stream_members(core), **live})

    def described_as(self, description: Description) -> "RegisterPort":
        """In place of this one, a port around the same core with another capacity or design."""
        return RegisterPort(self._core, description, self._settings)

    def with_core(self, wrapped: Callable[[wiring.Component], wiring.Component]) -> "RegisterPort":
        """In place of this one, a port with the same registers around its core, `wrapped`."""
        return RegisterPort(wrapped(self._core), self.description, self._settings)

    def elaborate(self, platform: object) -> Module:
        m, described, core = Module(), self.description, self._core
        held = Signal(REQUEST, reset_less=True)
        kept = self._kept_registers()
        request = DecodedRequest(m, held, described, kept)
        acting, resetting = Signal(), Signal()
        writes = {register: acting & held.write & at for register, at in request.at.items()}

        m.d.sync += resetting.eq(writes[reg.COMMAND] & (request.action == Action.RESET))
        for register, signal in kept.items():
            with m.If(resetting):
                m.d.sync += signal.eq(signal.init)
            with m.Elif(writes[register]):
                m.d.sync += signal.eq(request.written(register))

        feeder: Feeder
        if described.has(Feature.MEMORY):
            feeder = Trainer(core, described)
            m.submodules.trainer = ResetInserter(resetting)(feeder)
            values = self._join_trainer(m, feeder, request, writes, kept)
        elif not described.has(Feature.STREAMS):
            feeder = Presenter(core, described)
            m.submodules.presenter = ResetInserter(resetting)(feeder)
            _join_buffer(m, feeder.buffer, request, writes)
            values = {}
        else:
            feeder = StreamFeeder(core, described)
            m.submodules.feeder = ResetInserter(resetting)(feeder)
            self._join_streams(m, feeder, kept[reg.FLOW], resetting)
            values = {}
        m.d.comb += feeder.action.eq(request.action)
        m.d.comb += feeder.go.eq(writes[reg.COMMAND])
        for register in described.settings:
            m.d.comb += feeder.settings[register.key].eq(kept[register])

        takes_long, replied = request.at[reg.COMMAND], Const(0)
        if not described.has(Feature.FIXED):
            self._join_weights(m, request, acting, held.write, kept)
            values[reg.WEIGHT] = core.reply.payload.value
            takes_long, replied = takes_long | request.at[reg.WEIGHT], core.reply.valid

        values |= self._shown(feeder, kept)
        self._answer(
            m,
            held,
            acting,
            refusal=request.refusal(m, feeder.busy, values.get(reg.STORED, Const(0))),
            finished=acting & ~takes_long | feeder.done | replied,
            word=_word_read(m, request, values),
        )
        return m

    def _kept_registers(self) -> dict[Register, Signal]:
        """Those that keep what is written. The sequencer keeps INTERRUPT_PENDING."""
        return {
            register: Signal(
                max(1, highest.bit_length()), init=self._initial.get(register, 0), name=register.key
            )
            for register, highest in self.description.highest.items()
            if register is not reg.INTERRUPT_PENDING
        }

    def _join_weights(
        self,
        m: Module,
        request: DecodedRequest,
        acting: Value,
        write: Value,
        kept: Mapping[Register, Signal],
    ) -> None:
        access = self._core.access
        m.d.sync += access.valid.eq(acting & request.at[reg.WEIGHT] | access.valid & ~access.ready)
        m.d.comb += [
            access.payload.index.eq(kept[reg.WEIGHT_INDEX]),
            access.payload.value.eq(request.written(reg.WEIGHT)),
            access.payload.write.eq(write),
            self._core.reply.ready.eq(1),
        ]
        if reg.ELEMENT in kept:
            m.d.comb += access.payload.element.eq(kept[reg.ELEMENT])
        if reg.ENTRY in kept:
            m.d.comb += access.payload[entry_field(access.payload)].eq(kept[reg.ENTRY])

    def _join_trainer(
        self,
        m: Module,
        trainer: Trainer,
        request: DecodedRequest,
        writes: Mapping[Register, Value],
        kept: Mapping[Register, Signal],
    ) -> dict[Register, Value]:
        """Returns what the registers of the memory and of runs show."""
        sequencer, word = trainer.sequencer, request.written(reg.PATTERN)
        _join_buffer(m, trainer.buffer, request, writes)
        m.d.comb += [
            sequencer.limit.eq(kept[reg.EPOCH_LIMIT]),
            sequencer.acknowledge.eq(writes[reg.INTERRUPT_PENDING] & word[0]),
            self.irq.eq(sequencer.ended & kept[reg.INTERRUPT_ENABLE]),
        ]
        if has_field(trainer.lesson, "label"):
            m.d.comb += trainer.lesson.label.eq(kept.get(reg.LABEL, request.label))
        if has_field(trainer.lesson, "by_modulus"):
            m.d.comb += trainer.lesson.by_modulus.eq(request.blind)
            m.d.comb += trainer.lesson.by_verdict.eq(~request.label & ~request.blind)
        elif has_field(trainer.lesson, "by_verdict"):
            m.d.comb += trainer.lesson.by_verdict.eq(~request.label)
        if has_field(trainer.lesson, "entry"):
            m.d.comb += trainer.lesson.entry.eq(kept[reg.ENTRY])
        return {reg.STORED: trainer.memory.stored, reg.INTERRUPT_PENDING: sequencer.ended}

    def _join_streams(self, m: Module, feeder: StreamFeeder, flow: Value, resetting: Value) -> None:
        wiring.connect(m, wiring.flipped(self.i), feeder.i)
        wiring.connect(m, feeder.o, wiring.flipped(self.o))
        # A pattern that was taken in the clock of a reset would be lost.
        m.d.comb += feeder.hold.eq(field_of(reg.FLOW, "hold", flow) | resetting)
        m.d.comb += feeder.freeze.eq(field_of(reg.FLOW, "freeze", flow))
        if self.description.has(Feature.LIVE):
            m.d.comb += feeder.overrun.eq(self.overrun)

    def _shown(self, feeder: Feeder, kept: Mapping[Register, Signal]) -> dict[Register, Value]:
        described = self.description
        values = {register: Const(value) for register, value in described.constants().items()}
        values |= {**kept, **feeder.counters}
        values[reg.STATUS] = _packed(reg.STATUS, feeder)
        for register in (reg.SUM, reg.DELTA, reg.VERDICT, reg.ERROR):
            each = shown_in(register, feeder.latest)
            if described.has(Feature.COMPLEX):
                values.update(zip(described.showing(register), each, strict=True))
            elif len(each) > 1:
                of_hidden = [Const(0)] * described.hidden
                values[register] = Array(of_hidden + each)[kept[reg.ELEMENT]]
            else:
                values[register] = each[0]
        if described.classes:
            values[reg.WINNER] = _packed(reg.WINNER, feeder.latest)
        return values

    def _answer(
        self, m: Module, held: Any, acting: Signal, *, refusal: Value, finished: Value, word: Value
    ) -> None:
        """Take each request into `held`, pulse `acting` unless it is refused, and respond."""
        response = self.response
        occupied, judging = Signal(), Signal()
        m.d.comb += self.request.ready.eq(~occupied)
        with m.If(~occupied):
            m.d.sync += held.eq(self.request.payload)
            m.d.sync += occupied.eq(self.request.valid)
        m.d.sync += judging.eq(self.request.valid & ~occupied)
        m.d.sync += acting.eq(judging & (refusal == 0))

        with m.If(judging):
            m.d.sync += [
                response.payload.refusal.eq(refusal),
                response.payload.data.eq(0),
                response.valid.eq(refusal != 0),
            ]
        with m.If(finished):
            m.d.sync += response.valid.eq(1)
        with m.If(finished & ~held.write):
            m.d.sync += response.payload.data.eq(word)
        with m.If(response.valid & response.ready):
            m.d.sync += response.valid.eq(0)
            m.d.sync += occupied.eq(0)


def _join_buffer(
    m: Module, buffer: PatternBuffer, request: DecodedRequest, writes: Mapping[Register, Value]
) -> None:
    m.d.comb += [
        buffer.write.eq(writes[reg.PATTERN]),
        buffer.index.eq(request.word_index & reg.PATTERN.words - 1),
        buffer.word.eq(request.written(reg.PATTERN)),
    ]


def _check_pattern(described: Description) -> None:
    if described.pattern_words > reg.PATTERN.words:
        most = reg.PATTERN.words - (described.pattern_words - described.inputs)
        raise NotBuilt(
            f"registers for rows of more than {most} samples are not built, and this has "
            f"{described.inputs:,}; use fewer columns, or export it with --bus and --keep-streams"
        )


def _check_memory(described: Description) -> None:
    whole_number("--capacity", described.capacity, 1, limits.MAX_PATTERNS)
    if described.capacity * described.pattern_bits > limits.MAX_PATTERN_BITS:
        raise InputError(
            f"{described.capacity:,} patterns of {described.pattern_bits:,} bits are past the "
            f"limit of {limits.MAX_PATTERN_BITS:,} (2^28) pattern bits; lower --capacity"
        )


def _packed(register: Register, source: object) -> Value:
    """The register's fields, from the members of `source` that have their names."""
    fields = register.fields.items()
    return any_of(getattr(source, name).shift_left(part.offset) for name, part in fields)


def _word_read(m: Module, request: DecodedRequest, values: Mapping[Register, Value]) -> Value:
    """The word that a read gives. Each value is extended by its own sign."""
    words = []
    for register, named in request.at.items():
        if "R" not in register.access:
            continue
        bits = 2 * WORD_BITS if register.wide else WORD_BITS
        extended = Signal(signed(bits), name=f"{register.key}_read")
        m.d.comb += extended.eq(values[register])
        word = extended.as_unsigned()
        if register.wide:
            word = extended.word_select(request.word_index[0], WORD_BITS)
        words.append(Mux(named, word, 0))
    return any_of(words)
