"""The weights of two paths in registers: the background's, and two rows of coefficients."""

from collections.abc import Sequence

from amaranth.hdl import Array, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.stores.lasting import lasting
from adaline_hdl.stores.sample_registers import SampleRegisters
from adaline_hdl.terms.samples import coefficient

# What is to be copied together with an update. The first comes with either of the others.
COPIES = data.StructLayout({"nominate": 1, "promote": 1, "fall_back": 1})


class TwoPathRegisters(SampleRegisters):
    """`weights` are the background's.

        promote      foreground ← candidate
        fall_back    the top bits of the background ← foreground, in place of those of the update
        nominate     candidate ← the top bits of the background, as the others leave it

    Reset and writes reach the background and the foreground, and nominate. A reply has the
    foreground's coefficient, above the background's lower bits.

    Members
    -------
    foreground, candidate : Out(signed).array(N)
    copies : In(COPIES)
        Made in this clock.
    written_to : Out(1)
        An access writes a weight.
    """

    def _further_ports(self) -> dict[str, wiring.Member]:
        row = Out(signed(self._geometry.coefficient_bits)).array(self._geometry.terms)
        return {"foreground": row, "candidate": row, "copies": In(COPIES), "written_to": Out(1)}

    def _alongside(self, m: Module, platform: object, background: Sequence[Signal]) -> None:
        geometry, bits, request = self._geometry, self._geometry.coefficient_bits, self.request
        exists = request.index < geometry.terms
        m.d.comb += self.written_to.eq(self.serve & request.write & exists)
        # The candidate is copied in the clock after, and meanwhile the background stands in for it.
        nominating = Signal(init=1)
        m.d.sync += nominating.eq(self.copies.nominate | self.written_to)

        for index, (weight, candidate) in enumerate(zip(background, self.candidate, strict=True)):
            initial = weight.init >> geometry.weight_bits - bits
            kept = Signal(signed(bits), init=initial, name=f"candidate{index}", reset_less=True)
            m.d.comb += candidate.eq(Mux(nominating, coefficient(geometry, weight), kept))
            m.d.sync += kept.eq(candidate)

            foreground = Signal(signed(bits), init=initial, name=f"foreground{index}")
            m.d.comb += self.foreground[index].eq(foreground)
            with m.If(self.written_to & (request.index == index)):
                m.d.sync += foreground.eq(coefficient(geometry, request.value))
            with m.Elif(self.copies.promote):
                m.d.sync += foreground.eq(candidate)
            with m.If(self.copies.fall_back):
                m.d.sync += weight[-bits:].eq(foreground)
            lasting(m, platform, kept, foreground)
        with m.If(exists):
            m.d.comb += self.value[-bits:].eq(Array(self.foreground)[request.index])
