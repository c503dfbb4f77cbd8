"""Holding a design to our own circuit's timing, cycle for cycle."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from adaline_model.timing import STREAMS, Pace, Presented, Schedule, TimingModel
from adaline_sim.benches.port_map import STREAM_WORDS
from adaline_sim.scoreboard import Scoreboard


class TimingCheck:
    """Records the handshakes from a reset on, the first in cycle `start`."""

    def __init__(self, pace: Pace, start: int) -> None:
        self._pace, self._start, self._cycles = pace, start, 0
        self._stalls: dict[str, list[bool]] = {name: [] for name in STREAMS}
        self._observed = Schedule()

    def sample(self, valid: Mapping[str, int], ready: Mapping[str, int]) -> None:
        for name in STREAMS:
            self._stalls[name].append(not (valid if name in ("i", "access") else ready)[name])
            if valid[name] and not self._observed.offering(name):
                self._observed.appeared[name].append(self._cycles)
            if valid[name] and ready[name]:
                self._observed.taken[name].append(self._cycles)
        self._cycles += 1

    def judge(self, presented: Sequence[Presented], scoreboard: Scoreboard) -> None:
        """Replay the bench's side of each stream on the timing model, and compare."""
        endless = self._cycles + 1
        unfinished = Presented(endless, train=False, updates=False)
        expected = TimingModel(self._pace).predict(
            endless,
            lambda index: presented[index] if index < len(presented) else unfinished,
            endless,
            stalls={name: np.array(flags) for name, flags in self._stalls.items()},
            cycle_limit=self._cycles,
        )
        for name, word in STREAM_WORDS.items():
            for event, want, got in (
                ("the cycle of its offer", expected.appeared, self._observed.appeared),
                ("the cycle of its transfer", expected.taken, self._observed.taken),
            ):
                cycles = np.array(got[name], np.int64) + self._start
                wanted = np.array(want[name], np.int64) + self._start
                scoreboard.compare(event, wanted, cycles, cycles, partial(_nth, word))


def _nth(word: str, index: int) -> str:
    return f"{'beat' if word == 'pattern' else word} {index + 1} since reset"
