"""The weights of two paths: the background's, and two banks of coefficients beside them."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.pipeline import delayed
from adaline_hdl.stores.lasting import LastingMemory, lasting
from adaline_hdl.stores.weight_memory import Changes, WeightMemory
from adaline_model.combiner.parameters import CombinerGeometry


class TwoPathMemory(WeightMemory):
    """`weights` are the background's. One bank holds the foreground, and the other the candidate.

    No copy takes a pass of its own. The candidate is written while the background is summed, it
    becomes the foreground when the banks change places, and the foreground goes back into the
    background in the pass of an update.

    Reset and writes reach the background and the foreground. A reply has the foreground's
    coefficient, above the background's lower bits, so it gives back whatever was written.

    Members
    -------
    summing : In(1)
        The `address` is that of a sum.
    held : Out(ArrayLayout)
        The word that `address` named in the previous clock: the foreground's if `summing`, and
        otherwise the candidate's.
    nominating : In(1)
        The words of this sum become the candidate.
    promote : In(1)
        The candidate becomes the foreground.
    falling_back : In(1)
        The pass of an update puts the foreground into the top bits of the background, and `held`
        means nothing in it.
    updating : Out(1)
        High for each fold of an update, from the clock after `step.update`.
    written_to : Out(1)
        An access writes a weight.
    """

    _geometry: CombinerGeometry

    def _further_ports(self) -> dict[str, wiring.Member]:
        word = data.ArrayLayout(signed(self._geometry.coefficient_bits), self._geometry.lanes)
        return {
            "summing": In(1),
            "held": Out(word),
            "nominating": In(1),
            "promote": In(1),
            "falling_back": In(1),
            "updating": Out(1),
            "written_to": Out(1),
        }

    def _replies(self, m: Module, platform: object, changes: Changes) -> Sequence[Value]:
        geometry, bits = self._geometry, self._geometry.coefficient_bits
        # The lowest bit of an address is the bank.
        m.submodules.banks = banks = LastingMemory(
            shape=bits * geometry.lanes, depth=2 * geometry.folds, attrs={"no_rw_check": 1}
        )
        read, write = banks.read_port(), banks.write_port(granularity=bits)
        front = Signal()
        with m.If(self.promote):
            m.d.sync += front.eq(~front)
        lasting(m, platform, front)

        # The candidate is read with the terms of an update, which lead the background's words.
        of_foreground = self.summing | changes.fetching | self.falling_back
        leads = changes.sweeping & ~self.falling_back
        word = Mux(leads, self.address, changes.read_address)
        m.d.comb += [
            read.addr.eq(Cat(front ^ ~of_foreground, word)),
            self.held.eq(read.data),
            self.updating.eq(changes.sweeping & ~self.restoring),
            self.written_to.eq(changes.writing),
        ]
        with m.If(changes.swept & self.falling_back):
            for register, held in zip(changes.written, self.held, strict=True):
                m.d.sync += register[-bits:].eq(held)

        copying = delayed(m, self.summing & self.nominating, 2, "copying", reset=True)
        lanes = Cat(changes.writing & (changes.lane == lane) for lane in range(geometry.lanes))
        one_lane = delayed(m, lanes, 1, "lane_written", reset=True)
        m.d.comb += [
            write.addr.eq(Cat(front ^ copying, changes.write_address)),
            write.data.eq(Cat(register[-bits:] for register in changes.written)),
            write.en.eq(Mux(copying | self.restoring & changes.storing, -1, one_lane)),
        ]
        return [
            Cat(weight[:-bits], held).as_signed()
            for weight, held in zip(self.weights, self.held, strict=True)
        ]
