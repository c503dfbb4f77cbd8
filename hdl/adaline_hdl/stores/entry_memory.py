"""The weights of many ±1 elements in RAM, of which one is summed and one adapts in each clock."""

from amaranth.hdl import Array, Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.adaptation_unit import adapt
from adaline_hdl.blocks.payloads import move_of, step_layout
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.rom import Table
from adaline_hdl.stores.weight_ram import Rows
from adaline_hdl.terms.signs import Term, term_gates
from adaline_model.parameters import Geometry


class EntryMemory(wiring.Component):
    """A word holds all weights of an entry, w₀ first:  wᵢ ← clamp(wᵢ + δ·t·xᵢ).

    The sum and the update each have a read port, and both see the write of the clock before.

    Reset starts `restoring` the `rows`, for a clock each and three more. iCE40 block RAM sleeps
    for some microseconds after configuration. So the first weight that is not 0 is read back, and
    the pass starts again unless it is there.

    Members
    -------
    summed_entry, weights
        An entry, and a clock later its weights.
    adapted_entry, step, factors
        An entry, and a clock later any update of it, with the terms of its pattern.
    serve, request
        Carry out a read or a write while no update is left. `request` must hold until it is done.
    done, value
        In the next clock: the old weight, or 0 if there is none.
    """

    def __init__(
        self, geometry: Geometry, rows: Rows, move: Shape, request: data.StructLayout
    ) -> None:
        self._rows, self._kind = rows, term_gates(geometry)
        self._word = data.ArrayLayout(signed(geometry.weight_bits), geometry.weight_count)
        super().__init__(
            {
                "summed_entry": In(range(len(rows))),
                "weights": Out(self._word),
                "adapted_entry": In(range(len(rows))),
                "step": In(step_layout(move)),
                "factors": In(geometry.terms * self._kind.factor_bits),
                "serve": In(1),
                "request": In(request),
                "done": Out(1),
                "value": Out(self._word.elem_shape),
                "restoring": Out(1, init=1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, request = Module(), self.request
        m.submodules.ram = ram = Memory(shape=self._word.size, depth=len(self._rows), init=[])
        write = ram.write_port()
        for_sum, for_change = (ram.read_port(transparent_for=[write]) for _ in range(2))
        old = self._word(for_change.data)
        exists = named(
            m, (request.element < len(self._rows)) & (request.index < len(old)), "exists"
        )
        writing = named(m, self.done & request.write & exists, "writing")

        m.d.sync += self.done.eq(self.serve)
        m.d.comb += [
            for_sum.addr.eq(self.summed_entry),
            self.weights.eq(for_sum.data),
            for_change.addr.eq(Mux(self.serve, request.element, self.adapted_entry)),
            self.value.eq(Mux(exists, Array(old)[request.index], 0)),
            write.addr.eq(delayed(m, for_change.addr, 1, "changed_entry")),
            write.data.eq(self._changed(m, old, writing)),
            write.en.eq(self.step.update | writing),
        ]
        self._restore(m, for_change, write)
        return m

    def _changed(self, m: Module, old: data.View, writing: Value) -> Value:
        step, move = self.step, move_of(self.step)
        gains = [Term(move, ~step.label), *self._kind.gains(move, step.label, self.factors)]
        changed = []
        for index, (weight, gain) in enumerate(zip(old, gains, strict=True)):
            changed.append(named(m, weight, f"w{index}"))
            adapt(
                m,
                changed[-1],
                weight=weight,
                update=step.update,
                gain=gain,
                write=writing & (self.request.index == index),
                value=self.request.value,
                domain="comb",
            )
        return Cat(changed)

    def _restore(self, m: Module, read: wiring.PureInterface, write: wiring.PureInterface) -> None:
        """Takes over these ports of the RAM."""
        weights = [weight for row in self._rows for weight in row]
        witness = next((place for place, weight in enumerate(weights) if weight), 0)
        witness_entry, witness_index = divmod(witness, self._word.length)

        sweeping = Signal(init=1)
        entry = Signal(range(len(self._rows)))
        at_end = entry == len(self._rows) - 1
        with m.If(sweeping):
            m.d.sync += entry.eq(Mux(at_end, 0, entry + 1))
            m.d.sync += sweeping.eq(~at_end)
        m.submodules.initial = initial = Table(self._word.elem_shape, weights, self._word.length)
        swept_entry = delayed(m, entry, 1, "swept_entry")
        swept = delayed(m, sweeping, 1, "swept", reset=True)
        m.d.comb += initial.address.eq(entry)
        with m.If(self.restoring):
            m.d.comb += [
                read.addr.eq(witness_entry),
                write.addr.eq(swept_entry),
                write.data.eq(initial.word),
                write.en.eq(swept),
            ]

        # The last word is written, then the witness is read, and then it is checked.
        checking = delayed(m, at_end, 3, "checking", reset=True)
        lowest_one = (weights[witness] & -weights[witness]).bit_length() - 1
        found = self._word(read.data)[witness_index][lowest_one] if any(weights) else Const(1)
        with m.If(checking):
            m.d.sync += sweeping.eq(~found)
            m.d.sync += self.restoring.eq(~found)
