"""An echo canceller of two paths, with its weights in block RAM."""

from amaranth.hdl import Module, Signal, Value, signed

from adaline_hdl.blocks.arithmetic import rounded, saturated
from adaline_hdl.blocks.pipeline import delayed, named
from adaline_hdl.blocks.referee import SIZING, Referee, give_foreground
from adaline_hdl.blocks.summing_node import add_up
from adaline_hdl.schedules.folded_samples import FoldedSamples, Passes, lane_product
from adaline_hdl.stores.two_path_memory import TwoPathMemory
from adaline_hdl.terms.signs import Term

# Clocks from the last share of a sum to its output: into the total, and through the rounding.
_OUTPUT = 2


class FoldedTwoPaths(FoldedSamples):
    """The folded filter is the background. Each lane has a second multiplier, for weights that
    stand still:

        in the pass of the sum       y = Σ foregroundᵢ·xᵢ      which is the output
        in the pass of the update    y = Σ candidateᵢ·xᵢ       which only the `Referee` sees

    So a sample that trains has both passes, even if its step is 0. docs/echo.md gives the rule.
    """

    _memory_kind = TwoPathMemory

    def _alongside(self, m: Module, passes: Passes) -> None:
        memory, background = passes.memory, passes.result
        m.submodules.referee = referee = Referee(
            self.geometry.output_bits, self.settings, SIZING, takes_turns=True
        )
        output, is_complete = self._held_sum(m, passes)
        desired = background.output + background.error
        error = named(m, (desired - output)[: len(background.error)].as_signed(), "held_error")

        # Both are settled before a sample comes, and hold while it changes the running levels.
        falling_back = Signal()
        following = Signal()
        with m.If(self.accept):
            m.d.sync += falling_back.eq(referee.behind)
            m.d.sync += following.eq(referee.ahead)
        with m.If(~following):
            give_foreground(m, self.result, output, error, self.settings.reject_band)

        trains = named(m, self.decided & passes.sample.train, "trains")
        judging = Signal()
        m.d.sync += judging.eq(trains | judging & ~referee.finished)
        with m.If(judging):
            m.d.comb += self.ready.eq(0)
        m.d.comb += [
            referee.background_error.eq(background.error),
            referee.held_error.eq(error),
            referee.desired.eq(desired),
            referee.compare.eq(trains),
            referee.test.eq(is_complete),
            referee.restart.eq(memory.written_to | referee.finished & falling_back),
            memory.step.update.eq(trains),
            memory.summing.eq(passes.summing),
            memory.nominating.eq(referee.nominating),
            memory.promote.eq(referee.promote),
            memory.falling_back.eq(falling_back),
        ]
        if self.settings.leak:
            # Only an update leaks.
            with m.If(background.delta == 0):
                m.d.comb += memory.factors.eq(0)

    def _held_sum(self, m: Module, passes: Passes) -> tuple[Value, Value]:
        """The foreground's output while `decided`, and the candidate's in the clock marked."""
        geometry, memory = self.geometry, passes.memory
        products = [
            Term(lane_product(m, held, term, geometry.lanes + lane))
            for lane, (held, term) in enumerate(zip(memory.held, passes.terms, strict=True))
        ]
        share = add_up(m, products, self._in_tree, "held_summing_node").value
        # A fold is fetched in the clock after `summing`, but in the one before `updating`.
        summed = delayed(m, passes.summing, self._adding + 1, "held_adding", reset=True)
        tested = delayed(m, memory.updating, self._adding - 1, "tested", reset=True)
        total = Signal(signed(geometry.sum_bits), name="held_total", reset_less=True)
        with m.If(self.accept | self.decided):
            m.d.sync += total.eq(0)
        with m.Elif(summed | tested):
            m.d.sync += total.eq(total + share)

        unbounded = named(m, rounded(total, geometry.sum_point), "held_unbounded")
        output = delayed(m, saturated(unbounded, geometry.output_bits), 1, "held_output")
        has_ended = delayed(m, tested, 1, "was_tested", reset=True) & ~tested
        return output, delayed(m, has_ended, _OUTPUT - 1, "is_complete", reset=True)
