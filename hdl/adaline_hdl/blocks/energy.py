"""The energy of a filter's terms, by which a normalising rule divides its step."""

from amaranth.hdl import Module, Shape, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.lasting import lasting
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings


def _greatest_energy(geometry: CombinerGeometry) -> int:
    return geometry.terms << 2 * geometry.input_bits - 2


def greatest_excess(geometry: CombinerGeometry, settings: CombinerSettings) -> int:
    """How many bits of the energy can lie above the floor. 0 unless the rule normalises."""
    if not settings.rule.normalises:
        return 0
    return (_greatest_energy(geometry) >> settings.floor).bit_length()


class EnergyMeter(wiring.Component):
    """excess = max(0, the bit length of Σxᵢ² − F), so that dividing by the energy is a shift.

    When a term enters a line and another leaves, the energy changes by
    (new − old)·(new + old), which takes one multiplier. It is exact, so it never drifts.

    Members
    -------
    change : In(shape)
    valid : In(1)
        Adds `change` to the energy.
    excess : Out(range)
        Counts a change from `latency` clocks after it was valid.
    """

    def __init__(
        self, geometry: CombinerGeometry, settings: CombinerSettings, change: Shape, latency: int
    ) -> None:
        self._geometry, self._floor, self._latency = geometry, settings.floor, latency
        self._greatest_excess = greatest_excess(geometry, settings)
        super().__init__(
            {
                "change": In(change),
                "valid": In(1),
                "excess": Out(range(self._greatest_excess + 1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        energy = Signal(range(_greatest_energy(self._geometry) + 1))
        changed = named(m, (energy + self.change)[: len(energy)], "changed_energy")
        with m.If(self.valid):
            m.d.sync += energy.eq(changed)
        lasting(m, platform, energy)

        measured = energy if self._latency else changed
        length = Signal.like(self.excess)
        for place in range(self._greatest_excess):
            with m.If(measured[self._floor + place]):
                m.d.comb += length.eq(place + 1)
        m.d.comb += self.excess.eq(delayed(m, length, max(self._latency - 1, 0), "excess"))
        return m
