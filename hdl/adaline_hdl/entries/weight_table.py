"""The weights of many elements, behind one summing node and one row of adapting adders."""

from collections.abc import Sequence

from amaranth.hdl import Array, Cat, Const, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.entries.weight_ram import Rows, WeightRam, padded
from adaline_hdl.folding import Folds, accumulate
from adaline_hdl.pipeline import delayed, named
from adaline_hdl.table import Table
from adaline_hdl.terms import SignGates, term_gates
from adaline_hdl.weight_memory import locate
from adaline_model.networks.draws import LayerDraw
from adaline_model.parameters import Geometry


def turn_layout(entries: int, folds: int) -> data.StructLayout:
    """One clock's work on a `fold` of an `entry`. `last` ends a sum."""
    flags = dict.fromkeys(("sums", "adapts", "last"), 1)
    return data.StructLayout({"entry": range(entries), "fold": range(folds), **flags})


class ConstantTable(wiring.Component):
    """Sums with any of its `rows` of weights, which have w₀ first, a fold in each `turn`.

    A clock after a turn, its `factors` are due, and its weights are on `word`. Two clocks and the
    summing node's `registers` after a sum's last turn, `summed` is valid; if that turn came with
    `blank`, the sum is 0.
    """

    def __init__(
        self,
        geometry: Geometry,
        rows: Rows,
        *,
        registers: Sequence[int],
        kind: SignGates | None = None,
        ports: dict[str, wiring.Member] | None = None,
    ) -> None:
        self.geometry, self.rows, self._registers = geometry, rows, registers
        self._kind = kind or term_gates(geometry)
        summed = {"valid": 1, "entry": range(len(rows)), "sum": signed(geometry.sum_bits)}
        super().__init__(
            {
                "turn": In(turn_layout(len(rows), geometry.folds)),
                "blank": In(1),
                "factors": In(geometry.lanes * self._kind.factor_bits),
                "word": Out(data.ArrayLayout(signed(geometry.weight_bits), geometry.lanes)),
                "summed": Out(data.StructLayout(summed)),
                **(ports or {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, turn, behind = Module(), self.turn, sum(self._registers)
        threshold = delayed(m, self._read(m), behind, "threshold")
        terms = self._kind.weighted(list(self.word), self.factors)
        total = Signal(signed(self.geometry.sum_bits), reset_less=True)
        folds = Folds(turn.sums, turn.fold, self.blank)
        accumulate(m, total, threshold, terms, folds, lag=1, registers=self._registers)
        m.d.comb += [
            self.summed.valid.eq(delayed(m, turn.sums & turn.last, behind + 2, "ends", reset=True)),
            self.summed.entry.eq(delayed(m, turn.entry, behind + 2, "entry")),
            self.summed.sum.eq(total),
        ]
        return m

    def _read(self, m: Module) -> Value:
        """Drive `word`, and return the threshold weight that goes with it."""
        geometry, turn, shape = self.geometry, self.turn, self.word.shape().elem_shape
        rest = padded(geometry, [row[1:] for row in self.rows])
        m.submodules.thresholds = thresholds = Table(shape, [row[0] for row in self.rows], 1)
        m.submodules.weights = weights = Table(shape, rest, geometry.lanes)
        m.d.comb += [
            thresholds.address.eq(turn.entry),
            weights.address.eq(self._address(turn.entry, turn.fold)),
            self.word.eq(weights.word),
        ]
        return thresholds.word[0]

    def _address(self, entry: Value, fold: Value) -> Value:
        """entry × folds + fold, in shifts, for which no tool will spend a multiplier."""
        folds = self.geometry.folds
        if not folds & folds - 1:
            return Cat(fold, entry)
        return sum((entry.shift_left(n) for n in range(folds.bit_length()) if folds >> n & 1), fold)


class WeightTable(ConstantTable):
    """The same in RAM. A turn that `adapts` moves its weights by `move` towards `label`.

    Such turns may come in every second clock, and the table is `adapting` for three clocks after
    each; it takes no sum meanwhile. Reset starts `restoring` the rows, which may be a `draw`'s.

    `serve` carries out `request`, whose `element` counts these entries from `first`. The table is
    then `serving` for four clocks, and `done` in the last. `value` keeps the old weight, or 0 if
    the request names none of these.
    """

    def __init__(
        self,
        geometry: Geometry,
        rows: Rows,
        *,
        registers: Sequence[int],
        move: Shape,
        request: data.StructLayout,
        kind: SignGates | None = None,
        draw: LayerDraw | None = None,
        first: int = 0,
    ) -> None:
        self._draws, self._first = draw or (None, None), first
        ports = {
            **{"move": In(move), "label": In(1), "request": In(request), "serve": In(1)},
            **dict.fromkeys(("adapting", "serving", "done", "restoring"), Out(1)),
            "value": Out(signed(geometry.weight_bits)),
        }
        super().__init__(geometry, rows, registers=registers, kind=kind, ports=ports)

    def _read(self, m: Module) -> Value:
        geometry, turn, request, move = self.geometry, self.turn, self.request, self.move.shape()
        single = Geometry(inputs=1, weight_bits=geometry.weight_bits)
        m.submodules.thresholds = thresholds = WeightRam(
            single, [row[:1] for row in self.rows], self._draws[0], SignGates(), move
        )
        m.submodules.weights = weights = WeightRam(
            geometry, [row[1:] for row in self.rows], self._draws[1], self._kind, move
        )

        serving, adapting = Signal(4), Signal(3)
        m.d.sync += [serving.eq(Cat(self.serve, serving)), adapting.eq(Cat(turn.adapts, adapting))]
        fetching, fetched = serving[0], serving[1]
        fold, lane, is_weight = locate(m, geometry, request.index)
        place = request.element - self._first
        asked = delayed(m, place[: len(turn.entry)], 1, "asked")
        exists = delayed(m, (place >= 0) & (place < len(self.rows)), 1, "exists")
        is_threshold = delayed(m, request.index == 0, 1, "is_threshold")

        entry = named(m, Mux(fetching, asked, turn.entry), "entry")
        m.d.comb += [
            thresholds.address.eq(entry),
            thresholds.factors.eq(1),
            weights.address.eq(self._address(entry, Mux(fetching, fold, turn.fold))),
            weights.ends.eq(turn.adapts & (turn.fold == geometry.folds - 1)),
            # Before the first pattern the factors are undefined, which would spread in a simulator.
            weights.factors.eq(Mux(adapting[0], self.factors, 0)),
            weights.lane.eq(lane),
            self.word.eq(weights.word),
            *(self.adapting.eq(adapting.any()), self.serving.eq(serving.any())),
            self.done.eq(serving[-1]),
            self.restoring.eq(thresholds.restoring | weights.restoring),
        ]
        moved = delayed(m, Mux(turn.adapts, self.move, 0)[: move.width], 1, "move")
        label = delayed(m, turn.adapts & self.label, 1, "label")
        for ram, named_here, adapts in (
            (thresholds, is_threshold, turn.fold == 0),
            (weights, is_weight, Const(1)),
        ):
            writes = exists & named_here & request.write
            m.d.comb += [
                ram.change.eq(turn.adapts & adapts | fetching & writes),
                *(ram.move.eq(moved), ram.label.eq(label)),
                *(ram.write.eq(fetched & writes), ram.value.eq(request.value)),
            ]
        with m.If(fetched):
            weight = Mux(is_weight, Array(self.word)[lane], 0)
            m.d.sync += self.value.eq(Mux(exists, Mux(is_threshold, thresholds.word[0], weight), 0))
        return thresholds.word[0]
