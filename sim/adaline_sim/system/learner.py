"""A peripheral as the hardware of a run."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from adaline_model.errors import InputError
from adaline_model.golden import Step, Steps
from adaline_model.limits import MAX_WEIGHT_BITS
from adaline_model.parameters import Settings
from adaline_model.patterns import Integers, PatternSet
from adaline_model.peripheral.driver import Counters, Driver
from adaline_model.peripheral.model import ModelPeripheral
from adaline_model.progress import Progress, silent
from adaline_model.separability.margins import bits_for
from adaline_sim.learner import Epochs, Learner
from adaline_sim.scoreboard import Scoreboard
from adaline_sim.system.repetition import Repetition
from adaline_sim.traffic import Columns, Labelled

# Rows between two reports of progress.
_PIECE = 256


class BoardLearner(Learner):
    """Does everything twice, through the same driver: on the hardware and on the golden model.

    It starts by resetting the hardware, which ends whatever an earlier host left running. Training
    is compared by the counters, whose checksum covers the sum of every pattern.
    """

    def __init__(
        self,
        name: str,
        driver: Driver,
        settings: Settings,
        repetition: Repetition,
        progress: Progress = silent,
    ) -> None:
        self.name, self._cycles = name, 0
        self.board_weights: tuple[int, ...] = ()
        self._repetition, self._progress = repetition, progress
        twin = ModelPeripheral(driver.geometry, settings, capacity=driver.capacity)
        self._hardware, self._model = driver, Driver(twin)
        self.scoreboard, self.model = Scoreboard(), twin.model
        self._loaded: tuple[Labelled, PatternSet | None] | None = None
        self._epochs = 0

        driver.reset()
        driver.configure(settings)
        # A bitstream built from a saved element wakes up with its weights.
        driver.write_weights(twin.model.weights)
        self.scoreboard.check("the registers", "the settings", settings, driver.settings(), None)

    @property
    def cycles(self) -> int:
        return self._cycles

    def load_weights(self, weights: Iterable[int]) -> None:
        spread = self._repetition.spread(weights)
        self._hardware.write_weights(spread)
        self._model.write_weights(spread)

    def read_weights(self) -> tuple[int, ...]:
        self.board_weights = self._hardware.read_weights()
        for index, weight in enumerate(self.board_weights):
            wanted = self.model.access(index)
            self.scoreboard.check(f"weight w{index}", "the value", wanted, weight, None)
        weights = self._repetition.gathered(self.board_weights)
        if (needed := bits_for(weights)) > MAX_WEIGHT_BITS:
            raise InputError(
                f"the copies of a weight add up to {needed} bits, past the limit of "
                f"{MAX_WEIGHT_BITS}; raise --shift, lower --target, or build a bitstream with no "
                "spare inputs"
            )
        return weights

    def store(self, patterns: Labelled) -> PatternSet | None:
        """Fill the pattern memory, unless it holds this set already. Returns what is left over."""
        if not self._loaded or self._loaded[0] is not patterns:
            widened = self._repetition.patterns(patterns)
            rest = self._model.load(widened)
            self._hardware.forget()
            for piece in self._pieces(self._model.stored(), "Storing"):
                self._hardware.store(widened.take(piece))
            self._loaded = patterns, rest
        return self._loaded[1]

    def train(self, patterns: Labelled, epochs: int) -> Epochs:
        rest = self.store(patterns)
        seen, wanted = self._hardware.run(epochs, rest), self._model.run(epochs, rest)
        self._epochs += seen.epochs
        subject = f"after epoch {self._epochs}"
        self.scoreboard.check(subject, "convergence", wanted.converged, seen.converged, None)
        self._compare_counters(subject)
        return Epochs(seen.epochs, seen.updates, seen.converged, np.zeros(0, np.int64))

    def recognise(self, x: ArrayLike, rows: Integers | None = None) -> Columns:
        widened = self._repetition.widened(np.asarray(x))
        numbers = range(1, len(widened) + 1) if rows is None else rows
        pieces = self._pieces(len(widened), "Recognising")
        answers = [self._hardware.recognise_each(widened[piece]) for piece in pieces]
        seen = Steps(*map(np.concatenate, zip(*answers, strict=True)))
        wanted = self._model.recognise_each(widened)
        no_cycles = np.full(len(widened), None)
        for name, want, got in zip(Step._fields[:2], wanted, seen, strict=False):
            self.scoreboard.compare(
                f"the {name}", want, got, no_cycles, lambda at: f"row {numbers[at]}"
            )
        self._compare_counters("after recognition")
        return dict(zip(Step._fields, seen, strict=True))

    def _pieces(self, count: int, doing: str) -> Iterable[Integers]:
        for start in range(0, count, _PIECE):
            self._progress(f"{doing}: row {start + 1:,} of {count:,}")
            yield np.arange(start, min(start + _PIECE, count))

    def _compare_counters(self, subject: str) -> None:
        seen, wanted = self._hardware.counters(), self._model.counters()
        for name, want, got in zip(Counters._fields, wanted, seen, strict=True):
            self.scoreboard.check(subject, f"the counter {name.upper()}", want, got, None)
        # The counter wraps around; the total does not.
        self._cycles += (seen.cycles - self._cycles) % 2**32
