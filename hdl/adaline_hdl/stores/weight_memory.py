"""Weights in block RAM, one word of `lanes` weights for each fold."""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Array, Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.adaptation_unit import adapt
from adaline_hdl.blocks.arithmetic import times
from adaline_hdl.blocks.payloads import AnyGeometry, access_layout, step_layout
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.stores.lasting import LastingMemory
from adaline_hdl.stores.rom import Table
from adaline_hdl.terms.signs import TermGates


class Changes(NamedTuple):
    """The three clocks of a change to a word.

    It is read from `read_address`, while `sweeping` or `fetching` for an access. It is altered
    while `swept`, or while `writing` a value into `lane`. And it is `storing` from the registers
    `written`, at `write_address`. A word that is only read passes through these registers too.
    """

    read_address: Value
    sweeping: Value
    fetching: Value
    swept: Value
    writing: Value
    lane: Value
    storing: Value
    written: Sequence[Signal]
    write_address: Value


class WeightMemory(wiring.Component):
    """Holds the weights from index `first` on. `weights` is the word that `address` named in the
    previous clock.

    Every change reads a word, alters it in the next clock and writes it back in the one after.
    A pulse of `step.update` starts a pass over all words, which adapts them by the rest of `step`;
    `factors` must be those of the word at `sweep_address`, one clock later. Reset starts the same
    pass, `restoring` `initial`. A pass keeps `busy` high for `folds` + 2 clocks.

    `serve` starts `request`, and `busy` is high for three clocks, with `done` and `value` in the
    last; the move must be 0 meanwhile. `value` is 0 if the request names none of these weights.
    Unless it `masks` them, which lengthens its longest path, `factors` must be 0 in the second.

    iCE40 block RAM reads as zeros for some microseconds after configuration. So the restoring pass
    begins at a weight that is not zero, reads it back in its last clock, and starts again unless
    it is there. Two words are too few for that, and too few to be put in a block.

    Lanes past the last input always hold 0, so whatever pads the last beat adds nothing.
    """

    def __init__(
        self,
        geometry: AnyGeometry,
        initial: Sequence[int],
        move: Shape,
        kind: TermGates,
        first: int = 1,
        *,
        masks: bool = True,
    ) -> None:
        self._masks = masks
        self._geometry, self._initial, self._kind, self._first = geometry, initial, kind, first
        self._word = data.ArrayLayout(signed(geometry.weight_bits), geometry.lanes)
        self._witness = next((place for place, weight in enumerate(initial) if weight), 0)
        super().__init__(
            {
                "address": In(range(geometry.folds)),
                "weights": Out(signed(geometry.weight_bits)).array(geometry.lanes),
                "step": In(step_layout(move)),
                "sweep_address": Out(range(geometry.folds), init=self._witness // geometry.lanes),
                "factors": In(geometry.lanes * self._kind.factor_bits),
                "restoring": Out(1, init=1),
                "busy": Out(1, init=1),
                "serve": In(1),
                "request": In(access_layout(geometry)),
                "done": Out(1),
                "value": Out(signed(geometry.weight_bits)),
                **self._further_ports(),
            }
        )

    def _further_ports(self) -> dict[str, wiring.Member]:
        return {}

    def _replies(self, m: Module, platform: object, changes: Changes) -> Sequence[Value]:
        """What an access gives for each of the `weights`."""
        return [*self.weights]

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self._geometry
        sweep, serve, request = self.step.update, self.serve, self.request
        m.submodules.ram = ram = LastingMemory(
            shape=self._word.size, depth=geometry.folds, attrs={"no_rw_check": 1}
        )
        read, write = ram.read_port(), ram.write_port()
        word = self._word(read.data)
        m.d.comb += [weight.eq(word[lane]) for lane, weight in enumerate(self.weights)]

        sweeping = Signal(init=1)
        at_end = self.sweep_address == geometry.folds - 1
        start, address, finished, wraps = self.sweep_address.init, self.address, at_end, at_end
        if start:
            address = Mux(self.restoring, start, address)
            finished = Mux(self.restoring, self.sweep_address == start - 1, at_end)
            wraps = at_end | finished
        with m.If(sweeping):
            m.d.sync += self.sweep_address.eq(Mux(wraps, 0, self.sweep_address + 1))
        m.d.sync += sweeping.eq(sweep | sweeping & ~finished)
        swept = delayed(m, sweeping, 1, "swept", reset=True)
        swept_end = delayed(m, at_end, 1, "swept_end")

        fetching = delayed(m, serve, 1, "fetching", reset=True)
        fetched = delayed(m, fetching, 1, "fetched", reset=True)
        word_address, chosen_lane, exists = locate(m, geometry, request.index, self._first)
        m.d.comb += read.addr.eq(
            Mux(sweeping, self.sweep_address, Mux(fetching, word_address, address))
        )

        restored = self._word(self._initial_word(m))
        used_in_last = geometry.terms - (geometry.folds - 1) * geometry.lanes
        # Before the first pattern `factors` are undefined, which would spread in a simulator.
        factors = self.factors
        if self._masks:
            factors = named(m, Mux(swept, factors, 0), "swept_factors")
        gains = self._kind.gains(self.step.move, self.step.label, factors)
        written = []
        for lane, weight in enumerate(self.weights):
            register = Signal.like(weight, name=f"lane{lane}_written", reset_less=True)
            adapt(
                m,
                register,
                weight=weight,
                update=Const(1),
                gain=gains[lane],
                write=fetched & (chosen_lane == lane),
                value=request.value,
            )
            if lane >= used_in_last:
                with m.If(swept & swept_end):
                    m.d.sync += register.eq(0)
            with m.If(self.restoring):
                m.d.sync += register.eq(restored[lane])
            written.append(register)
        writing = fetched & request.write & exists
        m.d.comb += [
            write.data.eq(Cat(written)),
            write.addr.eq(delayed(m, read.addr, 2, "write_address")),
            write.en.eq(delayed(m, swept | writing, 1, "storing", reset=True)),
        ]

        changes = Changes(
            read_address=read.addr,
            sweeping=sweeping,
            fetching=fetching,
            swept=swept,
            writing=writing,
            lane=chosen_lane,
            storing=write.en,
            written=written,
            write_address=write.addr,
        )
        value = Mux(exists, Array(self._replies(m, platform, changes))[chosen_lane], 0)
        m.d.comb += self.value.eq(delayed(m, value, 1, "value"))
        m.d.sync += [
            self.done.eq(fetched),
            self.busy.eq(sweep | sweeping | swept | serve | fetching | fetched),
            self.restoring.eq(self.restoring & (sweeping | swept)),
        ]
        if any(self._initial) and geometry.folds > 2:
            weight = self._initial[self._witness]
            mark = word[self._witness % geometry.lanes][(weight & -weight).bit_length() - 1]
            with m.If(self.restoring & ~(sweeping | swept | mark)):
                for state in (sweeping, self.sweep_address, self.busy, self.restoring):
                    m.d.sync += state.eq(state.init)
        return m

    def _initial_word(self, m: Module) -> Value:
        """The initial weights of the word that the pass read in the previous clock."""
        if not any(self._initial):
            return Const(0, self._word.size)
        table = Table(self._word.elem_shape, self._initial, self._geometry.lanes)
        m.submodules.initial = table
        m.d.comb += table.address.eq(self.sweep_address)
        return table.word.as_value()


def fold_of(place: Value, lanes: int) -> Value:
    """Dividing by a constant is multiplying by its reciprocal, exactly so at this precision."""
    precision = len(place) + (lanes - 1).bit_length()
    reciprocal = -(-(1 << precision) // lanes)
    return times(place, reciprocal).shift_right(precision)


def locate(
    m: Module, geometry: AnyGeometry, index: Value, first: int = 1
) -> tuple[Value, Value, Value]:
    """The word of a weight one clock later, its lane two clocks later, and if it exists."""
    place = (index - first)[: len(index)]
    word_address = Signal(range(geometry.folds), reset_less=True)
    lane = Signal(range(max(2, geometry.lanes)), reset_less=True)
    exists = Signal(reset_less=True)
    m.d.sync += [
        exists.eq(((index != 0) | (not first)) & (index <= geometry.terms - 1 + first)),
        word_address.eq(fold_of(place, geometry.lanes)),
        lane.eq(place - times(word_address, geometry.lanes)),
    ]
    return word_address, lane, exists
