"""A bank of cores, one for each class, that learn side by side. The largest sum wins."""

from amaranth.hdl import Array, Cat, Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.core import Core
from adaline_hdl.networks.largest_wins import LargestWins, contest_fields
from adaline_hdl.ports import VERDICT, access_layout, beat_layout, reply_layout
from adaline_hdl.summing_node import tree_levels
from adaline_model.networks.bank import Bank


class CoreBank(wiring.Component):
    """The core's four streams, for all the classes. docs/network-ports.md gives the payloads.

    Every core takes every beat and every access in the same clock, so they stay in step, and each
    transfer waits for the slowest. Settings are built in, or with `setting_ports` come with each
    pattern. Reset restores `bank.weights`.
    """

    def __init__(self, bank: Bank, *, setting_ports: bool = False) -> None:
        self.bank, self._settings = bank, None if setting_ports else bank.settings
        geometry, class_bits = bank.geometry, tree_levels(bank.classes)
        beat = {**beat_layout(geometry, with_settings=setting_ports).members, "label": class_bits}
        result = {
            **contest_fields(bank.classes, geometry.sum_bits),
            "verdicts": data.ArrayLayout(VERDICT, bank.classes),
            "deltas": data.ArrayLayout(signed(geometry.delta_bits), bank.classes),
            "misframed": 1,
        }
        access = {**access_layout(geometry).members, "element": class_bits}
        super().__init__(
            {
                "i": In(stream.Signature(data.StructLayout(beat))),
                "o": Out(stream.Signature(data.StructLayout(result))),
                "access": In(stream.Signature(data.StructLayout(access))),
                "reply": Out(stream.Signature(reply_layout(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, bank = Module(), self.bank
        cores = [Core(bank.geometry, settings=self._settings, weights=row) for row in bank.weights]
        beat, request, result = self.i.payload, self.access.payload, self.o.payload
        for place, core in enumerate(cores):
            m.submodules[f"element{place}"] = core
            if self._settings is None:
                m.d.comb += core.i.payload.settings.eq(beat.settings)
            m.d.comb += [
                core.i.payload.x.eq(beat.x),
                core.i.payload.last.eq(beat.last),
                core.i.payload.label.eq(beat.label == place),
                core.i.payload.train.eq(beat.train),
                core.i.valid.eq(self.i.valid & self.i.ready),
                core.o.ready.eq(self.o.valid & self.o.ready),
                result.sums[place].eq(core.o.payload.sum),
                result.verdicts[place].eq(core.o.payload.verdict),
                result.deltas[place].eq(core.o.payload.delta),
                core.access.payload.value.eq(request.value),
                core.access.payload.index.eq(request.index),
                core.access.payload.write.eq(request.write & (request.element == place)),
                core.access.valid.eq(self.access.valid & self.access.ready),
                core.reply.ready.eq(self.reply.valid & self.reply.ready),
            ]

        # The cores hold their results while the tournament runs, so no sum is stored twice.
        # It gets as many registers as fit between two patterns' results.
        spare = max(bank.geometry.folds - bank.geometry.stages - 3, 0)
        settling = min(tree_levels(len(cores)), spare)
        m.submodules.largest_wins = stage = LargestWins(
            len(cores), bank.geometry.sum_bits, registers=settling
        )
        m.d.comb += [
            total.eq(core.o.payload.sum) for total, core in zip(stage.sums, cores, strict=True)
        ]
        offered = Cat(core.o.valid for core in cores).all()
        if settling:
            settled = Signal(settling)
            m.d.sync += settled.eq(Mux(self.o.valid & self.o.ready, 0, Cat(offered, settled)))
            offered = settled[-1]

        asked = Signal(request.element.shape(), reset_less=True)
        with m.If(self.access.ready):
            m.d.sync += asked.eq(request.element)
        with m.If(asked < len(cores)):
            replies = Array(core.reply.payload.value for core in cores)
            m.d.comb += self.reply.payload.value.eq(replies[asked])
        m.d.comb += [
            self.i.ready.eq(Cat(core.i.ready for core in cores).all()),
            self.o.valid.eq(offered),
            result.winner.eq(stage.winner),
            result.tie.eq(stage.tie),
            result.misframed.eq(cores[0].o.payload.misframed),
            self.access.ready.eq(Cat(core.access.ready for core in cores).all()),
            self.reply.valid.eq(Cat(core.reply.valid for core in cores).all()),
        ]
        return m
