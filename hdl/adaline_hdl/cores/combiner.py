"""The linear combiner behind the core's four streams."""

from collections.abc import Iterable

from amaranth.hdl import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.payloads import access_layout, reply_layout
from adaline_hdl.blocks.result_queue import queue_kind
from adaline_hdl.blocks.sample_payloads import outcome_layout, sample_layout
from adaline_hdl.cores.element import serve_streams
from adaline_hdl.schedules.folded_samples import FoldedSamples
from adaline_hdl.schedules.folded_two_paths import FoldedTwoPaths
from adaline_hdl.schedules.parallel_samples import ParallelSamples
from adaline_hdl.schedules.parallel_two_paths import ParallelTwoPaths
from adaline_hdl.sources.alignment import aligned
from adaline_hdl.stores.lasting import rests_while
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings


class CombinerCore(wiring.Component):
    """An adaptive filter, or an element on a row of samples. Its streams work as `Core`'s do.

    `settings` are built in, but with `setting_ports` each sample brings its shift and dead zone.
    Reset restores `weights`, which default to zero, and empties the delay line.
    """

    def __init__(
        self,
        geometry: CombinerGeometry,
        settings: CombinerSettings,
        weights: Iterable[int] | None = None,
        *,
        setting_ports: bool = False,
    ) -> None:
        geometry.check_settings(settings)
        self.geometry, self.settings, self.setting_ports = geometry, settings, setting_ports
        self.initial_weights = geometry.checked_weights(weights)
        super().__init__(
            {
                "i": In(stream.Signature(sample_layout(geometry, with_settings=setting_ports))),
                "o": Out(stream.Signature(outcome_layout(geometry))),
                "access": In(stream.Signature(access_layout(geometry))),
                "reply": Out(stream.Signature(reply_layout(geometry))),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m, kind = Module(), FoldedSamples if self.geometry.folded else ParallelSamples
        if self.geometry.paths == 2:
            kind = FoldedTwoPaths if self.geometry.folded else ParallelTwoPaths
        m.submodules.sequencer = sequencer = kind(
            self.geometry, self.settings, self.initial_weights, with_settings=self.setting_ports
        )
        sample = aligned(m, self.geometry, self.i.payload, sequencer.accept)
        queue = queue_kind(sequencer.capacity)(sequencer.result.shape(), sequencer.capacity)
        at_rest = serve_streams(m, self, sequencer, sequencer.result, queue, sample)
        rests_while(m, platform, at_rest)
        return m
