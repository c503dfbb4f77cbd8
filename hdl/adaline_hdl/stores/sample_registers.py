"""A parallel combiner's weights."""

from collections.abc import Sequence

from amaranth.hdl import Module, Shape, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In

from adaline_hdl.blocks.pipeline import named
from adaline_hdl.stores.lasting import lasting
from adaline_hdl.stores.registers import WeightRegisters
from adaline_hdl.terms.samples import Moves
from adaline_model.combiner.parameters import CombinerGeometry


def move_shape(geometry: CombinerGeometry) -> Shape:
    """Holds δ·direction(xᵢ), or one part of it."""
    return signed(geometry.step_bits + geometry.input_bits + geometry.complex_samples)


class SampleRegisters(WeightRegisters):
    """wᵢ ← clamp(wᵢ + round(movesᵢ / 2^g) − round(wᵢ / 2^leak)), in a clock with `update`."""

    def __init__(self, geometry: CombinerGeometry, initial: Sequence[int], kind: Moves) -> None:
        self._geometry, self._kind = geometry, kind
        ports = {"update": In(1), "moves": In(move_shape(geometry)).array(len(initial))}
        super().__init__(geometry, initial, ports | self._further_ports())

    def _further_ports(self) -> dict[str, wiring.Member]:
        return {}

    def _alongside(self, m: Module, platform: object, weights: Sequence[Signal]) -> None:
        """A second path adds its registers here."""

    def elaborate(self, platform: object) -> Module:
        m, gains = Module(), []
        weights = self._registers(m)
        for index, (move, weight) in enumerate(zip(self.moves, weights, strict=True)):
            factor = named(m, self._kind.factor(move, weight), f"factor{index}")
            gains.append(self._kind.gain(factor))
        self._adapt(m, weights, gains, self.update)
        self._alongside(m, platform, weights)
        lasting(m, platform, *weights)
        return m
