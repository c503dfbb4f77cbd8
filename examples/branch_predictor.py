"""The core inside your own Amaranth design: a branch predictor that learns as it goes.

The pattern is the last eight outcomes of a branch, and the label is the next one. A result's
sum comes from before its own update, so its sign is a true prediction.
"""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from adaline_hdl.core import Core
from adaline_model.parameters import Geometry, Settings

HISTORY = 8


class BranchPredictor(wiring.Component):
    outcomes: In(stream.Signature(1))
    predictions: Out(stream.Signature(1))

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = Core(
            Geometry(inputs=HISTORY, weight_bits=7),
            settings=Settings(rule="increment", dead_zone=8, target=9, shift=0),
        )
        history = Signal(HISTORY)
        with m.If(core.i.valid & core.i.ready):
            m.d.sync += history.eq(Cat(self.outcomes.payload, history))
        m.d.comb += [
            core.i.payload.x.eq(history),
            core.i.payload.label.eq(self.outcomes.payload),
            core.i.payload.train.eq(1),
            core.i.valid.eq(self.outcomes.valid),
            self.outcomes.ready.eq(core.i.ready),
            # The dead zone is only a training margin. The weight port is left idle.
            self.predictions.payload.eq(core.o.payload.sum >= 0),
            self.predictions.valid.eq(core.o.valid),
            core.o.ready.eq(self.predictions.ready),
        ]
        return m


# A loop of five turns: taken four times, then not.
outcomes = [1, 1, 1, 1, 0] * 40
predictions = []
predictor = BranchPredictor()


async def send(ctx):
    ctx.set(predictor.outcomes.valid, 1)
    for outcome in outcomes:
        ctx.set(predictor.outcomes.payload, outcome)
        await ctx.tick().until(predictor.outcomes.ready)


async def receive(ctx):
    port = predictor.predictions
    ctx.set(port.ready, 1)
    for _ in outcomes:
        predictions.extend(await ctx.tick().sample(port.payload).until(port.valid))


simulator = Simulator(predictor)
simulator.add_clock(1e-8)
simulator.add_testbench(send)
simulator.add_testbench(receive)
simulator.run_until(1e-8 * (len(outcomes) + 10))

hits = [guess == outcome for guess, outcome in zip(predictions, outcomes, strict=True)]
print(f"Right in the first 20 branches: {sum(hits[:20])}; in the last 20: {sum(hits[-20:])}")
assert all(hits[-20:])
