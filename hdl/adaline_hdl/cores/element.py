"""The ADALINE core."""

from collections.abc import Iterable

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import data, wiring

from adaline_hdl.blocks.decision import Decision
from adaline_hdl.blocks.payloads import core_signature
from adaline_hdl.blocks.result_queue import ResultQueue
from adaline_hdl.schedules.folded import FoldedSequencer
from adaline_hdl.schedules.parallel import ParallelSequencer
from adaline_hdl.schedules.sequencer import stage_places
from adaline_model.parameters import Geometry, Settings


class Core(wiring.Component):
    """One adaptive threshold element. docs/ports.md gives the payloads and the timing.

    Patterns come in on `i`, and each gives a result on `o`. Weight reads and writes come in on
    `access`, and each gives the old weight on `reply`. They take effect in the order accepted: a
    pattern counts from its first beat, and goes before an access accepted in the same clock.
    Every ready and valid output depends on registers alone.

    `settings` are built in; with None, each pattern brings its own. Reset restores `weights`,
    which default to zero.
    """

    # Clocks that `_guided` takes.
    wait = 0

    def __init__(
        self,
        geometry: Geometry,
        *,
        settings: Settings | None = None,
        weights: Iterable[int] | None = None,
    ) -> None:
        if settings is not None:
            geometry.check_settings(settings)
        self.geometry = geometry
        self.settings = settings
        self.initial_weights = geometry.checked_weights(weights)
        super().__init__(self._ports())

    def _ports(self) -> dict[str, wiring.Member]:
        return dict(core_signature(self.geometry, with_settings=self.settings is None).members)

    def _guided(self, m: Module, summed: data.View) -> data.View:
        """What the decision is taken on."""
        return summed

    def elaborate(self, platform: object) -> Module:
        m, geometry = Module(), self.geometry
        kind = FoldedSequencer if geometry.folded else ParallelSequencer
        in_tree, deciding = stage_places(geometry)
        m.submodules.sequencer = sequencer = kind(
            geometry,
            self.settings,
            self.initial_weights,
            in_tree=in_tree,
            deciding=self.wait + sum(deciding),
        )
        m.submodules.decision = decision = Decision(geometry, self.settings, deciding)
        m.d.comb += [
            decision.summed.eq(self._guided(m, sequencer.summed)),
            sequencer.step.eq(decision.step),
        ]
        # Just deep enough that patterns never wait while results are taken at once.
        depth = 1 + -(-sequencer.latency // geometry.folds)
        queue = ResultQueue(decision.result.shape(), depth)
        serve_streams(m, self, sequencer, decision.result, queue)
        return m


def serve_streams(
    m: Module,
    core: wiring.Component,
    sequencer: wiring.Component,
    result: data.View,
    queue: ResultQueue,
    beat: data.View | None = None,
) -> Value:
    """Join the streams of `core` to the `control_ports` of `sequencer`, and a `queue` of results.

    The sequencer gets the `beat`, which is the payload of `i` unless it is given. Returns
    whether the core is at rest.
    """
    m.submodules.result_queue = queue
    wiring.connect(m, queue.o, wiring.flipped(core.o))

    # An access waits here until the patterns before it are through, and holds back later ones.
    request = Signal(core.access.payload.shape(), reset_less=True)
    waiting = Signal()
    m.d.comb += [
        core.i.ready.eq(sequencer.ready & (sequencer.partway | queue.room & ~waiting)),
        sequencer.beat.eq(core.i.payload if beat is None else beat),
        sequencer.accept.eq(core.i.valid & core.i.ready),
        queue.reserve.eq(sequencer.accept & ~sequencer.partway),
        queue.result.eq(result),
        queue.push.eq(sequencer.decided),
        core.access.ready.eq(~(waiting | core.reply.valid | sequencer.restoring)),
        sequencer.request.eq(request),
        sequencer.settle.eq(waiting),
        sequencer.serve.eq(waiting & sequencer.empty),
        core.reply.payload.value.eq(request.value),
    ]
    with m.If(core.access.ready):
        m.d.sync += [
            request.eq(core.access.payload),
            waiting.eq(core.access.valid),
        ]
    with m.If(core.reply.ready):
        m.d.sync += core.reply.valid.eq(0)
    with m.If(sequencer.done):
        m.d.sync += [
            request.value.eq(sequencer.value),
            waiting.eq(0),
            core.reply.valid.eq(1),
        ]
    return sequencer.empty & ~(waiting | sequencer.restoring)
