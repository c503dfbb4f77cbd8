"""An echo canceller of two paths that takes a sample in every clock."""

from collections.abc import Sequence

from amaranth.hdl import Module, Signal, Value, unsigned

from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.referee import Referee, give_foreground
from adaline_hdl.blocks.result_queue import queue_kind
from adaline_hdl.blocks.sample_adaptation_unit import nearest
from adaline_hdl.blocks.update_delay import UpdateDelay
from adaline_hdl.schedules.parallel_samples import Flow, ParallelSamples
from adaline_hdl.stores.two_path_registers import COPIES, TwoPathRegisters


class ParallelTwoPaths(ParallelSamples):
    """The parallel filter is the background. Two more rows of multipliers have the same terms:

        y = Σ foregroundᵢ·xᵢ      which is the output
        y = Σ candidateᵢ·xᵢ       which only the `Referee` sees

    The copies that the referee calls for travel with the sample's step, and so are late by as
    many samples. docs/theory.md gives the rule.
    """

    @property
    def _store_kind(self) -> type[TwoPathRegisters]:
        return TwoPathRegisters

    def _alongside(self, m: Module, flow: Flow) -> None:
        geometry, store, loop, background = self.geometry, flow.store, flow.loop, flow.result
        m.submodules.referee = referee = Referee(geometry.output_bits, self.settings, loop.judging)
        output = self._held_output(m, flow, store.foreground, "foreground")
        tried = self._held_output(m, flow, store.candidate, "candidate")
        desired = named(m, background.output + background.error, "desired")
        train = delayed(m, flow.sample.train, loop.deciding - loop.judging, "training")
        m.d.comb += [
            referee.background_error.eq(background.error),
            referee.held_error.eq(desired - output),
            referee.tried_error.eq(desired - tried),
            referee.desired.eq(desired),
            referee.compare.eq(flow.stepped & train),
        ]

        m.d.comb += self.result.eq(delayed(m, background, loop.judging, "background"))
        held_output = delayed(m, output, loop.judging, "held_output")
        held_error = delayed(m, referee.held_error, loop.judging, "held_error")
        with m.If(~referee.ahead):
            give_foreground(m, self.result, held_output, held_error, self.settings.reject_band)

        copies = Signal(COPIES)
        m.d.comb += [
            copies.fall_back.eq(referee.finished & referee.behind),
            copies.promote.eq(referee.promote),
            copies.nominate.eq(referee.is_over | copies.fall_back),
            referee.restart.eq(store.written_to | copies.fall_back),
            store.copies.eq(self._late(m, flow, copies) if geometry.delay else copies),
        ]

    def _held_output(
        self, m: Module, flow: Flow, coefficients: Sequence[Value], name: str
    ) -> Value:
        """In the clock in which the background has its step."""
        geometry, loop = self.geometry, flow.loop
        [total] = self._total(m, coefficients, flow.line, loop, f"{name}_")
        output = nearest(m, total, geometry.sum_point, geometry.output_bits, f"{name}_sum")
        return delayed(m, output, len(loop.in_unit), f"{name}_output")

    def _late(self, m: Module, flow: Flow, copies: Value) -> Value:
        """In the clock of the update that they go with."""
        places = self.geometry.delay
        m.submodules.late_copies = delay = UpdateDelay(
            places, unsigned(0), COPIES.size, queue_kind(places)
        )
        m.d.comb += [
            delay.accept.eq(flow.enters),
            delay.settle.eq(flow.settle),
            delay.decided.eq(self.decided),
            delay.step.eq(copies),
        ]
        return delay.late_step & delay.due.replicate(COPIES.size)
