"""The timing model: the cycle of every transfer, from the rules in docs/ports.md alone."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from adaline_model.parameters import Geometry
from adaline_model.patterns import Flags, Integers

STREAMS = ("i", "o", "access", "reply")


@dataclass(frozen=True)
class Timing:
    """A core's figures, in clock cycles."""

    geometry: Geometry

    @property
    def unroll(self) -> int:
        """What a folded quadratic core spends on a pattern's terms after its one beat."""
        whole = self.geometry.term_kind.takes_whole_patterns
        return self.geometry.folds if self.geometry.folded and whole else 0

    @property
    def latency(self) -> int:
        """From a pattern's last beat to its result, if no update is in the way."""
        return self.unroll + self.geometry.stages + (3 if self.geometry.folded else 2)

    @property
    def capacity(self) -> int:
        """How many patterns can be begun before the first one's result is taken."""
        return 1 + -(-(self.latency - self.unroll) // self.geometry.folds)

    @property
    def update_penalty(self) -> int:
        """What an update adds."""
        if self.geometry.folded:
            return self.geometry.folds + 2
        return self.geometry.stages + 1 if self.geometry.stages else 0

    @property
    def reset_cycles(self) -> int:
        """How long the core is not ready after reset."""
        return self.update_penalty if self.geometry.folded else 0

    @property
    def access_latency(self) -> int:
        """From an access to its reply, when the core is idle."""
        return 5 if self.geometry.folded else 2

    @property
    def cycles_per_recognition(self) -> int:
        return self.geometry.beats + self.unroll

    @property
    def cycles_per_training(self) -> int:
        """For a training pattern that makes no update."""
        return self.geometry.beats + self.latency - 1 if self.geometry.folded else 1

    @property
    def cycles_per_update(self) -> int:
        return self.cycles_per_training + self.update_penalty


class Presented(NamedTuple):
    """All that timing needs to know of a pattern."""

    beats: int
    train: bool
    updates: bool


@dataclass
class Schedule:
    """For each stream by name, the cycle in which valid rises, and that of the handshake."""

    appeared: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in STREAMS})
    taken: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in STREAMS})

    def offering(self, stream: str) -> bool:
        return len(self.appeared[stream]) > len(self.taken[stream])


class TimingModel:
    """Follows a core through time. Each prediction starts at `cycle`, and moves it on."""

    def __init__(self, geometry: Geometry) -> None:
        self.timing = Timing(geometry)
        self.reset(0)

    def reset(self, cycle: int) -> None:
        """`cycle` is the first one after reset."""
        self.cycle = cycle
        self._restored = self._ready_from = self._empty_from = cycle + self.timing.reset_cycles
        # When the pipelined patterns that update are decided; the ring turns after each.
        self._turns: deque[int] = deque()

    def predict(
        self,
        patterns: int,
        present: Callable[[int], Presented],
        accesses: int = 0,
        on_access: Callable[[int], object] = lambda index: None,
        stalls: Mapping[str, Flags] | None = None,
        cycle_limit: int | None = None,
    ) -> Schedule:
        """Offer patterns and accesses until all are answered, under a schedule of `stalls`.

        Whether a pattern updates can depend on the accesses before it, so `present` and
        `on_access` are called with each one's number, in the order in which they take effect.
        Where a stream's repeating schedule is true, no offer begins and no output is taken.
        After a `cycle_limit` has cut the traffic short, the core must be reset.
        """
        timing, schedule = self.timing, Schedule()
        appeared, taken = schedule.appeared, schedule.taken
        due: dict[str, deque[int]] = {"o": deque(), "reply": deque()}
        begun = beats_left = 0
        pattern = Presented(0, False, False)
        waiting, answered = False, 0
        end = None if cycle_limit is None else self.cycle + cycle_limit

        while (len(taken["o"]), len(taken["reply"])) != (patterns, accesses) and self.cycle != end:
            now = self.cycle
            stalled = {name for name, flags in (stalls or {}).items() if flags[now % len(flags)]}
            more = {
                "i": begun < patterns or beats_left > 0,
                "access": len(taken["access"]) < accesses,
            }
            for name in STREAMS:
                if schedule.offering(name):
                    continue
                if name in more and more[name] and name not in stalled:
                    appeared[name].append(now)
                elif name in due and due[name] and due[name][0] <= now:
                    due[name].popleft()
                    appeared[name].append(now)

            admitted = begun - len(taken["o"]) < timing.capacity and not waiting and now >= answered
            pattern_ready = self._takes_beats(now) and (beats_left > 0 or admitted)
            access_ready = len(taken["access"]) == len(taken["reply"]) and now >= self._restored

            if waiting and not beats_left and now >= self._empty_from:
                waiting, answered = False, now + timing.access_latency - 1
                due["reply"].append(answered)
            if pattern_ready and schedule.offering("i"):
                taken["i"].append(now)
                if not beats_left:
                    pattern = present(begun)
                    begun, beats_left = begun + 1, pattern.beats
                beats_left -= 1
                if not beats_left:
                    due["o"].append(self._finish(now, pattern))
            if access_ready and schedule.offering("access"):
                on_access(len(taken["access"]))
                taken["access"].append(now)
                waiting = True
            for name in due:
                if schedule.offering(name) and name not in stalled:
                    taken[name].append(now)
            self.cycle += 1
        return schedule

    def predict_epochs(self, updates: Flags, *, train: bool) -> tuple[Integers, Integers]:
        """`predict` in closed form, for one row of `updates` an epoch and nothing stalling.

        An epoch begins when the last result of the one before has been taken. Returns the cycle of
        each pattern's first beat, and that of its result.
        """
        timing, rows = self.timing, updates.shape[1]
        period = timing.cycles_per_training if train else timing.cycles_per_recognition
        unhindered = np.arange(rows + 1) * period
        lost = np.zeros((len(updates), rows + 1), np.int64)
        if timing.update_penalty:
            np.cumsum(updates * timing.update_penalty, axis=1, out=lost[:, 1:])
        starts = unhindered + lost
        results = starts[:, :-1] + (timing.geometry.beats - 1 + timing.latency)
        ready = starts[:, -1]
        if not timing.geometry.folded:
            # An update stops the input only once it is decided, that many patterns later.
            ready = ready + timing.latency - 1
            starts = unhindered + lost[:, np.maximum(np.arange(rows + 1) - timing.latency + 1, 0)]

        first = self.cycle
        while not self._takes_beats(first):
            first += 1
        lengths = np.maximum(results[:, -1] + 1, ready)
        offsets = (first + np.cumsum(lengths) - lengths)[:, None]
        self.cycle = int(offsets[-1, 0] + results[-1, -1]) + 1
        self._ready_from = int(offsets[-1, 0] + ready[-1])
        self._empty_from = self._ready_from if timing.geometry.folded else self.cycle
        return starts[:, :-1] + offsets, results + offsets

    def _takes_beats(self, now: int) -> bool:
        while self._turns and self._turns[0] + self.timing.update_penalty < now:
            self._turns.popleft()
        return now >= self._ready_from and not (self._turns and self._turns[0] < now)

    def _finish(self, now: int, pattern: Presented) -> int:
        """Take a pattern's last beat, and return the cycle from which its result is there."""
        timing = self.timing
        result = now + timing.latency + len(self._turns) * timing.update_penalty
        self._empty_from = result
        if not timing.geometry.folded:
            if pattern.updates and timing.update_penalty:
                self._turns.append(result - 1)
        elif pattern.train:
            self._ready_from = self._empty_from = result + pattern.updates * timing.update_penalty
        else:
            self._ready_from = now + timing.unroll + 1
        return result
