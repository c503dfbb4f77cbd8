"""A combiner behind the peripheral's registers."""

from collections.abc import Mapping

from amaranth.hdl import Const, Module, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.combiner.core import CombinerCore
from adaline_hdl.ports import beat_layout
from adaline_hdl.system.peripheral import Peripheral, at_most, fits
from adaline_hdl.system.trainer import Trainer
from adaline_model import limits
from adaline_model.combiner.combiner import Combiner
from adaline_model.errors import InputError
from adaline_model.parameters import Geometry
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.registers import WORD_BITS, Register


class SamplePeripheral(Peripheral):
    """PATTERN holds a sample in each word, and then the desired response in two.

    A label of 1 trains towards that, and 0 towards the verdict. The rule is built in.
    """

    def __init__(self, combiner: Combiner, *, capacity: int) -> None:
        self._combiner, own = combiner, combiner.geometry
        if own.delay:
            raise InputError("a bus takes no delay; give --delay 0")
        if own.beat_inputs > (most := reg.PATTERN.words - 2):
            raise InputError(f"a bus takes rows of up to {most} samples; leave out --bus")
        words = Geometry(
            inputs=WORD_BITS * (own.beat_inputs + 2),
            weight_bits=own.weight_bits,
            level_bits=min(own.output_bits - 1, limits.MAX_LEVEL_BITS),
        )
        super().__init__(words, None, capacity=capacity, core=_InWords(combiner, words))
        self.mapped = reg.mapped(1, samples=True)

    def _state(self) -> dict[Register, Signal]:
        settings, levels = self._combiner.settings, self.geometry.level_bits
        return super()._state() | {
            reg.SHIFT: Signal(range(limits.MAX_SHIFT + 1), init=settings.shift, name="shift"),
            reg.DEAD_ZONE: Signal(levels, init=settings.dead_zone, name="dead_zone"),
        }

    def _legal(
        self,
        written: Mapping[Register, Value],
        state: Mapping[Register, Signal],
        action: Value,
        stored: Value,
    ) -> dict[Register, Value]:
        last = self._combiner.geometry.terms - 1
        return super()._legal(written, state, action, stored) | {
            reg.SHIFT: at_most(written[reg.SHIFT], limits.MAX_SHIFT),
            reg.DEAD_ZONE: fits(written[reg.DEAD_ZONE], self.geometry.level_bits),
            reg.WEIGHT_INDEX: at_most(written[reg.WEIGHT_INDEX], last),
        }

    def _readable(self, trainer: Trainer, element: Value | None) -> dict[Register, Value]:
        own = self._combiner.geometry
        widths = {"weight_bits": own.weight_bits, "level_bits": self.geometry.level_bits}
        constants = {
            reg.VERSION: reg.SAMPLES_MAP_VERSION,
            reg.SIZES: reg.SIZES.pack(inputs=own.beat_inputs, lanes=own.lanes),
            reg.WIDTHS: reg.WIDTHS.pack(**widths, quadratic=own.quadratic),
            reg.WEIGHT_COUNT: own.terms,
            reg.SAMPLES: reg.SAMPLES.pack(input_bits=own.input_bits, output_bits=own.output_bits),
        }
        return {
            **super()._readable(trainer, element),
            **{register: Const(value) for register, value in constants.items()},
            reg.ERROR: trainer.latest.error,
        }


class _InWords(wiring.Component):
    """A `CombinerCore` with the streams of a core of this `geometry`. It adds no gate."""

    def __init__(self, combiner: Combiner, geometry: Geometry) -> None:
        self._core = core = CombinerCore(
            combiner.geometry, combiner.settings, combiner.weights, setting_ports=True
        )
        result = core.o.payload.shape().members
        renamed = {"sum" if name == "output" else name: shape for name, shape in result.items()}
        super().__init__(
            {
                **core.signature.members,
                "i": In(stream.Signature(beat_layout(geometry, with_settings=True))),
                "o": Out(stream.Signature(data.StructLayout(renamed))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, beat = Module(), self.i.payload
        m.submodules.combiner = core = self._core
        sample, count = core.i.payload, core.geometry.beat_inputs
        wiring.connect(m, wiring.flipped(self.access), core.access)
        wiring.connect(m, core.reply, wiring.flipped(self.reply))
        m.d.comb += [
            *(sample.x[place].eq(beat.x[WORD_BITS * place :]) for place in range(count)),
            sample.desired.eq(beat.x[WORD_BITS * count :]),
            sample.train.eq(beat.train),
            sample.by_verdict.eq(~beat.label),
            sample.settings.shift.eq(beat.settings.shift),
            sample.settings.dead_zone.eq(beat.settings.dead_zone),
            core.i.valid.eq(self.i.valid),
            self.i.ready.eq(core.i.ready),
            self.o.payload.eq(core.o.payload.as_value()),
            self.o.valid.eq(core.o.valid),
            core.o.ready.eq(self.o.ready),
        ]
        return m
