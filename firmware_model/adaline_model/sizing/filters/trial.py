"""Running a filter's settings over its recording in floating point, many in one pass."""

import math
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from adaline_model.combiner.parameters import CombinerSettings, Towards
from adaline_model.combiner.parts import Samples, squares
from adaline_model.combiner.recording import Recording
from adaline_model.patterns import Floats
from adaline_model.signals.signal import Signal
from adaline_model.sizing.echo.descent import TwoPathDescent
from adaline_model.sizing.filters.segments import Segments
from adaline_model.sizing.filters.wiener import filtered
from adaline_model.sizing.floating import Descent
from adaline_model.sizing.widths import step_of
from adaline_model.support.progress import Progress

# Weights are held still for up to so many later samples, to see what they do for those.
_LONGEST_HOLD = 1024


class Attempt(NamedTuple):
    """`settings` on signals `level` times the recording's. nlms shifts, or `divides` exactly.

    The desired signal is `path` times louder again.
    """

    settings: CombinerSettings
    level: float = 1.0
    divides: bool = False
    path: float = 1.0


@dataclass(eq=False)
class Outcome:
    """Sums of squares in each segment, in codes, as if at the recording's own level.

    `held` are the errors of weights that have not met those samples. An update mends a `share` of
    its error, on average.
    """

    descent: Descent
    errors: Floats
    held: Floats
    share: float = 0.0


class _Block(NamedTuple):
    """A stretch of the recording in codes. `line` has its terms, oldest first, and earlier ones."""

    start: int
    line: Samples
    desired: Samples
    energies: Floats
    towards: Towards | None


class Trial:
    """`power` and `energy` are the sums, in each of the `segments`, of desired² and of Σx².

    Every attempt begins with the weights `start`, in codes, the newest sample's first.
    """

    def __init__(
        self,
        recording: Recording,
        start: Samples,
        factors: tuple[float, float],
        delay: int,
        progress: Progress,
    ) -> None:
        self.recording, self.segments = recording, Segments(recording.length)
        self._factors, self._delay, self._progress = factors, delay, progress
        self._start = start.astype(complex if recording.shape.complex_samples else float)
        self.taps = len(start) // recording.shape.lines
        self.hold = min(_LONGEST_HOLD, -(-recording.length // 32))
        self._outcomes: dict[Attempt, Outcome] = {}
        self.symbol = recording.surveys[1].peak * factors[1] if recording.known else 0.0
        self.power, self.energy = np.zeros((2, self.segments.count))
        self.peak_energy = 0.0
        for block in self._blocks():
            least = self.symbol**2 * (block.start >= recording.lag)
            self.segments.add(self.power, block.start, np.maximum(squares(block.desired), least))
            self.segments.add(self.energy, block.start, block.energies)
            self.peak_energy = max(self.peak_energy, float(block.energies.max()))

    @property
    def usual_energy(self) -> float:
        """The mean of Σx² where the input is not silent."""
        means = self.energy / self.segments.sizes
        loud = float(means @ means) / (float(means.sum()) or 1)
        return float(means[means >= loud / 1000].mean())

    def __getitem__(self, attempt: Attempt) -> Outcome:
        self.run([attempt])
        return self._outcomes[attempt]

    def diverged(self, attempt: Attempt) -> bool:
        return not self[attempt].errors.sum() <= 4 * self.power.sum() + self.recording.length

    def errors_of(self, weights: Samples) -> Floats:
        """The sums of squares that fixed `weights` leave, in codes."""
        sums = np.zeros(self.segments.count)
        for block in self._blocks():
            output = filtered(
                self.recording, weights, block.start, block.start + len(block.desired)
            )
            self._add_errors(sums, block, output * self._factors[0])
        return sums

    def remainder(self, weights: Samples, ahead: int = 0) -> Signal:
        """What fixed `weights` leave of the desired signal, from so many samples `ahead`."""
        recording, real = self.recording, weights * self._factors[0] / self._factors[1]

        def fetch(start: int, stop: int) -> Samples:
            start, stop = start + ahead, stop + ahead
            return recording.responses(start, stop) - filtered(recording, real, start, stop)

        return replace(recording.desired, fetch=fetch)

    def on_shifted_remainder(self, weights: Samples) -> "Trial":
        """A control. Its desired signal sounds like the `remainder`, and is out of step."""
        ahead = min(2 * self.taps + _LONGEST_HOLD + 7, self.recording.length // 3)
        control = replace(self.recording, desired=self.remainder(weights, ahead), lag=0)
        return Trial(control, np.zeros_like(weights), self._factors, self._delay, self._progress)

    def run(self, attempts: Iterable[Attempt]) -> None:
        """One pass, for those that have not been made."""
        new = {each: self._begun(each) for each in attempts if each not in self._outcomes}
        if not new:
            return
        with ThreadPoolExecutor(min(os.cpu_count() or 1, len(new))) as pool:
            for block in self._blocks():
                place = f"sample {block.start + 1:,} of {self.recording.length:,}"
                self._progress(f"Trying {len(new)} steps: {place}")
                list(pool.map(partial(self._advance, block), new, new.values()))
        self._outcomes |= new

    def _begun(self, attempt: Attempt) -> Outcome:
        settings = attempt.settings
        start, dead_zone = self._start[::-1], settings.dead_zone / (attempt.level * attempt.path)
        descent = Descent(
            settings.rule, start, delay=self._delay, leak=settings.leak, dead_zone=dead_zone
        )
        if settings.probation:
            descent = TwoPathDescent(settings, start, self._delay, dead_zone)
        return Outcome(descent, np.zeros(self.segments.count), np.zeros(self.segments.count))

    def _blocks(self) -> Iterable[_Block]:
        recording, taps = self.recording, self.taps
        for start, stop, towards in recording.stretches():
            lines = recording.lines(start - taps + 1 - self._delay, stop) * self._factors[0]
            running = np.cumsum(np.append(0, squares(lines[self._delay :]).sum(axis=1)))
            energies = np.maximum(running[taps:] - running[:-taps], 0)
            desired = recording.responses(start, stop) * self._factors[1]
            yield _Block(start, lines[:, ::-1].ravel(), desired, energies, towards)

    @np.errstate(all="ignore")
    def _advance(self, block: _Block, attempt: Attempt, outcome: Outcome) -> None:
        rates = (
            rates_of(attempt, block.energies) if block.towards else np.zeros_like(block.energies)
        )
        symbol = self.symbol if block.towards is Towards.VERDICT else 0
        stride = self.recording.shape.lines
        outputs = outcome.descent.train(
            block.line, stride, block.desired, rates, block=self.hold, symbol=symbol
        )
        outcome.share += float(np.sum(block.energies * rates)) / self.recording.length
        self._add_errors(outcome.errors, block, outputs.adapting)
        self._add_errors(outcome.held, block, outputs.held)

    def _add_errors(self, sums: Floats, block: _Block, output: Samples) -> None:
        wanted = block.desired
        if block.start >= self.recording.taught:
            wanted = symbols_or_verdicts(wanted, output, self.symbol)
        self.segments.add(sums, block.start, squares(wanted - output))


def symbols_or_verdicts(sent: Floats, output: Floats, symbol: float) -> Floats:
    """What an equaliser is judged against: its verdicts only where no symbols are given."""
    return np.where(sent != 0, sent, np.where(output < 0, -symbol, symbol))


def rates_of(attempt: Attempt, energies: Floats) -> Floats:
    """Scaling both signals changes nothing but the rate, so the signals stay as they are."""
    settings = attempt.settings
    step, floor = step_of(settings), math.ldexp(1, settings.floor)
    step *= attempt.path ** (settings.rule.error.degree - 1)
    if not settings.rule.normalises:
        degree = settings.rule.error.degree + settings.rule.direction.degree
        return np.full_like(energies, step / floor * attempt.level**degree)
    power = attempt.level**2
    if attempt.divides:
        return step * power / (floor + energies * power)
    # The next power of two above the energy: its bits with the fraction cleared, doubled.
    above = 2 * ((energies * power).view(np.int64) & -(2**52)).view(np.float64)
    return step * power / np.maximum(floor, above)
