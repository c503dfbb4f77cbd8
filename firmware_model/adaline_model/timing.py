"""The timing model: the cycle of every transfer, from the rules in docs/ports.md alone."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaline_model.parameters import Geometry
from adaline_model.patterns import Flags, Integers

STREAMS = ("i", "o", "access", "reply")


@dataclass(frozen=True, kw_only=True)
class Pace:
    """A circuit's figures, in clock cycles. Those of training are 0 where nothing learns."""

    # From a pattern's last beat to its result, if no update is in the way.
    latency: int
    # How many patterns can be begun before the first one's result is taken.
    capacity: int
    beats: int = 1
    cycles_per_recognition: int = 1
    # For a training pattern that makes no update, and what an update adds.
    cycles_per_training: int = 0
    update_penalty: int = 0
    # An update adapts up to so many elements. Each that it skips saves so many clocks.
    elements: int = 1
    saved_per_skip: int = 0
    # Whether a result waits for its pattern's update.
    answers_last: bool = False
    # Whether patterns run ahead of an update, and are summed again after it.
    replays: bool = False
    # Whether everything stands still from the cycle after a result was refused.
    freezes: bool = False
    # Places that the last pattern's update must move on by, one a cycle, before an access.
    delay: int = 0
    # From an access to its reply, when idle.
    access_latency: int = 0
    # How long it is not ready after reset.
    reset_cycles: int = 0

    @property
    def cycles_per_update(self) -> int:
        return self.cycles_per_training + self.update_penalty

    @property
    def longest_period(self) -> int:
        return max(self.cycles_per_update, self.cycles_per_recognition)

    def penalty(self, adapted: Any) -> Any:
        """What a pattern adds if it adapts so many elements, or each of an array of patterns."""
        return (adapted > 0) * (
            self.update_penalty - (self.elements - adapted) * self.saved_per_skip
        )


class Timing(Pace):
    """The pace of a core."""

    def __init__(self, geometry: Geometry) -> None:
        folds, stages, beats = geometry.folds, geometry.stages, geometry.beats
        if not geometry.folded:
            replays = stages > 0 and not geometry.delay
            super().__init__(
                latency=stages + 2,
                capacity=stages + 3,
                cycles_per_training=1,
                update_penalty=stages + 1 if replays else 0,
                replays=replays,
                delay=geometry.delay,
                access_latency=2,
            )
            return
        # A core that takes a whole pattern in one beat then spends these on its terms.
        unroll = folds if geometry.term_kind.takes_whole_patterns else 0
        super().__init__(
            latency=unroll + stages + 3,
            capacity=1 + -(-(stages + 3) // folds),
            beats=beats,
            cycles_per_recognition=beats + unroll,
            cycles_per_training=beats + unroll + stages + 2,
            update_penalty=folds + 2,
            access_latency=5,
            reset_cycles=folds + 2,
        )


class Presented(NamedTuple):
    """All that timing needs to know of a pattern."""

    beats: int
    train: bool
    # How many elements it adapts.
    updates: int
    # It never reaches the datapath, and is answered in the next clock.
    is_turned_away: bool = False


@dataclass
class Schedule:
    """For each stream by name, the cycle in which valid rises, and that of the handshake."""

    appeared: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in STREAMS})
    taken: dict[str, list[int]] = field(default_factory=lambda: {name: [] for name in STREAMS})

    def offering(self, stream: str) -> bool:
        return len(self.appeared[stream]) > len(self.taken[stream])


class TimingModel:
    """Follows a circuit through time. Each prediction starts at `cycle`, and moves it on."""

    def __init__(self, pace: Pace) -> None:
        self.pace = pace
        self.reset(0)

    def reset(self, cycle: int) -> None:
        """`cycle` is the first one after reset."""
        self.cycle = cycle
        self._restored = self._ready_from = self._empty_from = cycle + self.pace.reset_cycles
        # When the pipelined patterns that update are decided; the ring turns after each.
        self._turns: deque[int] = deque()
        self._updates_wait = False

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
        pace, schedule = self.pace, Schedule()
        appeared, taken = schedule.appeared, schedule.taken
        due: dict[str, deque[int]] = {"o": deque(), "reply": deque()}
        begun = beats_left = 0
        pattern = Presented(0, False, False)
        waiting, frozen, answered = False, False, 0
        end = None if cycle_limit is None else self.cycle + cycle_limit

        while (len(taken["o"]), len(taken["reply"])) != (patterns, accesses) and self.cycle != end:
            now = self.cycle
            stalled = {name for name, flags in (stalls or {}).items() if flags[now % len(flags)]}
            more = {
                "i": begun < patterns or beats_left > 0,
                "access": len(taken["access"]) < accesses,
            }
            if frozen:
                due["o"] = deque(cycle + 1 for cycle in due["o"])
            for name in STREAMS:
                if schedule.offering(name):
                    continue
                if name in more and more[name] and name not in stalled:
                    appeared[name].append(now)
                elif name in due and due[name] and due[name][0] <= now:
                    due[name].popleft()
                    appeared[name].append(now)

            admitted = begun - len(taken["o"]) < pace.capacity and not waiting and now >= answered
            pattern_ready = self._takes_beats(now) and not frozen and (beats_left > 0 or admitted)
            access_ready = len(taken["access"]) == len(taken["reply"]) and now >= self._restored

            if waiting and not beats_left and now >= self._empty_from:
                waiting, answered = False, now + pace.access_latency - 1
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
                if self._updates_wait:
                    self._empty_from, self._updates_wait = now + 2 + pace.delay, False
            for name in due:
                if schedule.offering(name) and name not in stalled:
                    taken[name].append(now)
            frozen = pace.freezes and schedule.offering("o")
            self.cycle += 1
        return schedule

    def predict_epochs(self, updates: NDArray[Any], *, train: bool) -> tuple[Integers, Integers]:
        """`predict` in closed form, for one row of `updates` an epoch and nothing stalling.

        An epoch begins when the last result of the one before has been taken. Returns the cycle of
        each pattern's first beat, and that of its result.
        """
        pace, rows = self.pace, updates.shape[1]
        period = pace.cycles_per_training if train else pace.cycles_per_recognition
        unhindered = np.arange(rows + 1) * period
        lost = np.zeros((len(updates), rows + 1), np.int64)
        if pace.update_penalty:
            np.cumsum(pace.penalty(updates), axis=1, out=lost[:, 1:])
        starts = unhindered + lost
        results = starts[:, :-1] + (pace.beats - 1 + pace.latency)
        if pace.answers_last:
            results += np.diff(lost)
        ready = starts[:, -1]
        if pace.replays:
            # An update stops the input only once it is decided, that many patterns later.
            ready = ready + pace.latency - 1
            starts = unhindered + lost[:, np.maximum(np.arange(rows + 1) - pace.latency + 1, 0)]

        first = self.cycle
        while not self._takes_beats(first):
            first += 1
        lengths = np.maximum(results[:, -1] + 1, ready)
        offsets = (first + np.cumsum(lengths) - lengths)[:, None]
        self.cycle = int(offsets[-1, 0] + results[-1, -1]) + 1
        self._ready_from = int(offsets[-1, 0] + ready[-1])
        self._empty_from = self.cycle if pace.replays else self._ready_from
        self._updates_wait = pace.delay > 0
        return starts[:, :-1] + offsets, results + offsets

    def predict_accesses(self, count: int) -> tuple[Integers, Integers]:
        """`predict` in closed form, for accesses alone that follow a reply, with nothing stalling.

        Returns the cycle in which each is accepted, and that of its reply.
        """
        latency = self.pace.access_latency
        accepted = self.cycle + np.arange(count) * (latency + 1)
        self.cycle += count * (latency + 1)
        return accepted, accepted + latency

    def _takes_beats(self, now: int) -> bool:
        while self._turns and self._turns[0] + self.pace.update_penalty < now:
            self._turns.popleft()
        return now >= self._ready_from and not (self._turns and self._turns[0] < now)

    def _finish(self, now: int, pattern: Presented) -> int:
        """Take a pattern's last beat, and return the cycle from which its result is there."""
        pace = self.pace
        if pattern.is_turned_away:
            self._ready_from = self._empty_from = now + 2
            return now + 1
        result = now + pace.latency + len(self._turns) * pace.update_penalty
        if not pace.replays:
            period = pace.cycles_per_training if pattern.train else pace.cycles_per_recognition
            penalty = pace.penalty(pattern.updates)
            self._ready_from = now + 1 + period - pace.beats + penalty
            if pace.answers_last:
                result += penalty
        elif pattern.updates:
            self._turns.append(result - 1)
        self._empty_from = max(result, self._ready_from)
        self._updates_wait = pace.delay > 0
        return result
