"""From a finished sum to a result: the limiter and the adaptation unit side by side."""

from amaranth.hdl import Cat, Elaboratable, Module, Mux, Signal, Value
from amaranth.lib import data

from adaline_hdl.adaptation_unit import AdaptationUnit
from adaline_hdl.limiter import Limiter
from adaline_hdl.pipeline import delayed
from adaline_hdl.ports import result_layout
from adaline_model.parameters import Geometry, Settings


class Decision(Elaboratable):
    """Gives `result`, `update` and `move` after the adaptation unit's `registers`.

    `beat` is the pattern's last beat, delayed to go with `total`. It carries the settings unless
    they are built in.
    """

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings | None,
        *,
        total: Value,
        beat: data.View,
        misframed: Value,
        registers: tuple[int, int],
    ) -> None:
        self._m = m = Module()
        chosen = settings or beat.settings
        m.submodules.limiter = limiter = Limiter(total, chosen.dead_zone)
        m.submodules.adaptation_unit = unit = AdaptationUnit(
            geometry,
            chosen,
            total=total,
            label=beat.label,
            train=beat.train & ~misframed,
            recognised=Mux(beat.label, limiter.above, limiter.below),
            registers=registers,
        )
        self.update, self.move = unit.update, unit.move
        self.result = Signal(result_layout(geometry))
        latency, verdict = sum(registers), limiter.verdict
        if geometry.answers_by_sign:
            verdict = Mux(beat.train, verdict, Cat(total.any(), total[-1]).as_signed())
        m.d.comb += [
            self.result.sum.eq(delayed(m, total, latency, "sum")),
            self.result.verdict.eq(delayed(m, verdict, latency, "verdict")),
            self.result.delta.eq(unit.delta),
            self.result.misframed.eq(delayed(m, misframed, latency, "misframed")),
        ]

    def elaborate(self, platform: object) -> Module:
        return self._m
