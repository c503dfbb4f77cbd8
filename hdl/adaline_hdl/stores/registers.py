"""Weights in registers, all readable in every clock: what holds for any kind of term."""

from collections.abc import Mapping, Sequence

from amaranth.hdl import Array, Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.adaptation_unit import adapt
from adaline_hdl.blocks.payloads import AnyGeometry, access_layout
from adaline_hdl.terms.signs import Rounded, Term


class WeightRegisters(wiring.Component):
    """wᵢ ← clamp(wᵢ + gainᵢ). A subclass says what the gains are, from `ports` of its own.

    Members
    -------
    weights : Out(signed).array(N)
        Reset sets them to `initial`.
    serve : In(1)
        Carries out `request` in this clock. It never comes with an update.
    request : In(access_layout)
    done : Out(1)
        Comes with the `value`.
    value : Out(signed)
        The weight that `request` names, or 0 if there is none.
    """

    def __init__(
        self, geometry: AnyGeometry, initial: Sequence[int], ports: Mapping[str, wiring.Member]
    ) -> None:
        self._initial = initial
        super().__init__(
            {
                "weights": Out(signed(geometry.weight_bits)).array(len(initial)),
                **ports,
                "serve": In(1),
                "request": In(access_layout(geometry)),
                "done": Out(1),
                "value": Out(signed(geometry.weight_bits)),
            }
        )

    def _registers(self, m: Module) -> list[Signal]:
        """The weights themselves, joined to `weights`."""
        weights = [
            Signal(self.value.shape(), init=weight, name=f"w{index}")
            for index, weight in enumerate(self._initial)
        ]
        m.d.comb += [port.eq(weight) for port, weight in zip(self.weights, weights, strict=True)]
        return weights

    def _read(self, m: Module, weights: Sequence[Signal]) -> None:
        with m.If(self.request.index < len(weights)):
            m.d.comb += self.value.eq(Array(weights)[self.request.index])

    def _accessed(self, m: Module, weights: Sequence[Signal]) -> list[tuple[Value, Value]]:
        """Drive `value` and `done`. Returns when an access writes each weight, and with what."""
        self._read(m, weights)
        request = self.request
        write = Signal()
        m.d.comb += write.eq(self.serve & request.write)
        m.d.comb += self.done.eq(self.serve)
        return [(write & (request.index == index), request.value) for index in range(len(weights))]

    def _adapt(
        self, m: Module, weights: Sequence[Signal], gains: Sequence[Term | Rounded], update: Value
    ) -> None:
        for weight, gain, (write, value) in zip(
            weights, gains, self._accessed(m, weights), strict=True
        ):
            adapt(m, weight, weight=weight, update=update, gain=gain, write=write, value=value)
