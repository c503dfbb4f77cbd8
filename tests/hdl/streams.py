"""Drives a component's `i` and `o` streams in Amaranth's simulator."""

import random

from amaranth.sim import Simulator


def exchanged(component, beats, *, results=None, stalls=0, top=None):
    """What comes out for `beats`, and how many clocks after the beat of the same number."""
    rng, taken, given, payloads = random.Random(0), [], [], []
    i, o, results = component.i, component.o, results or len(beats)

    async def testbench(ctx):
        offering = False
        for cycle in range(100 * len(beats)):
            offering = len(taken) < len(beats) and (offering or rng.random() >= stalls)
            ctx.set(i.valid, offering)
            ctx.set(i.payload, beats[len(taken) % len(beats)])
            ctx.set(o.ready, rng.random() >= stalls)
            if ctx.get(i.valid & i.ready):
                taken.append(cycle)
                offering = False
            if ctx.get(o.valid & o.ready):
                given.append(cycle)
                payloads.append(ctx.get(o.payload))
            if len(given) == results:
                break
            await ctx.tick()

    simulator = Simulator(top or component)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()
    return payloads, [end - start for start, end in zip(taken, given, strict=False)]
