"""A perceptron branch predictor (Jiménez and Lin, 2001): a table inside your own Amaranth design.

A branch's address picks one of 256 weight vectors, and the pattern is the last 16 outcomes of any
branch. A lookup only recognises. Its history comes back in the tag, so that the entry can be
trained on that same history later, when the branch has been resolved.

With `--synth`, it also places the predictor on an iCE40 HX8K.
"""

import random
import sys

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from adaline_hdl import TableCore
from adaline_model import Choices, Element, EntryTable

ENTRIES, HISTORY = 256, 16
# Their training margin, 1.93 × 16 + 14.
ELEMENT = Element.untrained(
    HISTORY, Choices(rule="increment", weight_bits=8, dead_zone=44, stages=2)
)


class BranchPredictor(wiring.Component):
    lookups: In(stream.Signature(data.StructLayout({"address": 8})))
    predictions: Out(stream.Signature(data.StructLayout({"taken": 1, "history": HISTORY})))
    outcomes: In(
        stream.Signature(data.StructLayout({"address": 8, "history": HISTORY, "taken": 1}))
    )

    def elaborate(self, platform):
        m = Module()
        m.submodules.table = table = TableCore(EntryTable.of(ELEMENT, ENTRIES, HISTORY + 1))
        pattern, result, outcome = table.i.payload, table.o.payload, self.outcomes.payload
        history, trains = Signal(HISTORY), self.outcomes.valid
        with m.If(self.outcomes.valid & self.outcomes.ready):
            m.d.sync += history.eq(Cat(outcome.taken, history))

        # Outcomes go first. The tag's top bit marks their results, which nobody needs.
        m.d.comb += [
            pattern.entry.eq(Mux(trains, outcome.address, self.lookups.payload.address)),
            pattern.x.eq(Mux(trains, outcome.history, history)),
            pattern.label.eq(outcome.taken),
            pattern.train.eq(trains),
            pattern.tag.eq(Cat(history, trains)),
            table.i.valid.eq(trains | self.lookups.valid),
            self.outcomes.ready.eq(table.i.ready),
            self.lookups.ready.eq(table.i.ready & ~trains),
            # The dead zone is only a training margin, so the sign of the sum predicts.
            self.predictions.payload.taken.eq(result.sum >= 0),
            self.predictions.payload.history.eq(result.tag),
            self.predictions.valid.eq(table.o.valid & ~result.tag[-1]),
            table.o.ready.eq(self.predictions.ready | result.tag[-1]),
        ]
        return m


def program(rounds):
    """A coin toss, a branch that goes the other way, and a loop of four turns."""
    coin = random.Random(0)
    for _ in range(rounds):
        heads = coin.getrandbits(1)
        yield from [(0x10, heads), (0x24, 1 - heads), *((0xF8, int(turn < 3)) for turn in range(4))]


predictor, hits = BranchPredictor(), {0x10: [], 0x24: [], 0xF8: []}


async def send(ctx, port, payload):
    ctx.set(port.payload, payload)
    ctx.set(port.valid, 1)
    await ctx.tick().until(port.ready)
    ctx.set(port.valid, 0)


async def processor(ctx):
    answers = predictor.predictions
    ctx.set(answers.ready, 1)
    for address, taken in program(60):
        await send(ctx, predictor.lookups, {"address": address})
        (guess,) = await ctx.tick().sample(answers.payload).until(answers.valid)
        hits[address].append(guess.taken == taken)
        outcome = {"address": address, "history": guess.history, "taken": taken}
        await send(ctx, predictor.outcomes, outcome)


simulator = Simulator(predictor)
simulator.add_clock(1e-8)
simulator.add_testbench(processor)
simulator.run_until(1e-8 * 8000)

for address, right in hits.items():
    print(f"Branch {address:#x}: {sum(right[:20])} of its first 20, {sum(right[-20:])} of its last")
assert sum(hits[0x24][-20:]) == sum(hits[0xF8][-20:]) == 20

if "--synth" in sys.argv:
    from adaline_hdl.fpga.devices import DEVICES
    from adaline_hdl.fpga.flow import measure
    from adaline_hdl.fpga.harness import Design

    placed = measure(Design.of(BranchPredictor()), DEVICES["hx8k"]).median
    print(f"{placed.logic_cells:,} logic cells, {placed.block_rams} block RAMs,", end=" ")
    print(f"{placed.fmax_mhz:.0f} MHz")
