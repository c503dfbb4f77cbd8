"""Delayed adaptation: updates that wait a fixed number of patterns, however the clocks fall."""

from amaranth.hdl import Cat, EnableInserter, Module, ShapeLike, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.pipeline import delayed, named
from adaline_hdl.result_queue import ResultQueue


class UpdateDelay(wiring.Component):
    """Gives a pattern's `late_step` and `late_x` as the `delay`-th after it reads the weights.

    A pattern reads them, and is on `x`, in the clock after `accept`. Its `step` comes with a pulse
    of `decided`, fewer than `delay` clocks after that. The inputs move along a line that advances
    with each pattern. The steps arrive by the clock, so they wait in a queue.

    In the clock after `settle` the line advances with no pattern, until it is `empty`.
    """

    def __init__(self, delay: int, x: ShapeLike, step: data.Layout) -> None:
        self._delay = delay
        flags = dict.fromkeys(("accept", "settle", "decided"), In(1))
        late = {"late_x": Out(x), "late_step": Out(step), "empty": Out(1)}
        super().__init__({"x": In(x), "step": In(step), **flags, **late})

    def elaborate(self, platform: object) -> Module:
        m, line = Module(), Module()
        advance = delayed(m, self.accept | self.settle, 1, "advance", reset=True)
        entering = delayed(m, self.accept, 1, "entering", reset=True)
        # Which places of the line hold a pattern.
        owed = Signal(self._delay)
        line.d.sync += owed.eq(Cat(entering, owed))
        late_x = delayed(line, self.x, self._delay, "x")
        m.submodules.line = EnableInserter(advance)(line)

        m.submodules.steps = steps = ResultQueue(self.step.shape(), self._delay)
        due = named(m, advance & owed[-1], "due")
        m.d.comb += [
            steps.result.eq(self.step),
            steps.push.eq(self.decided),
            steps.o.ready.eq(due),
            self.late_x.eq(late_x),
            self.late_step.eq(steps.o.payload),
            self.late_step.update.eq(due & steps.o.payload.update),
            self.empty.eq(~owed.any()),
        ]
        return m
