"""Driving networks and classifiers on an engine, with every value and every cycle checked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from amaranth.lib import wiring
from numpy.typing import ArrayLike

from adaline_model.networks.answers import Contest, Outputs
from adaline_model.networks.pace import Pace, Schedule
from adaline_model.patterns import Flags, Integers
from adaline_sim.engines.choice import open_engine
from adaline_sim.engines.engine import Engine
from adaline_sim.engines.transactions import Exchange, StreamPort, Transfers, Words
from adaline_sim.progress import Progress, silent
from adaline_sim.scoreboard import Scoreboard

Answers = TypeVar("Answers", Outputs, Contest)
Answered = TypeVar("Answered", Outputs, Contest, covariant=True)
Stalls = Mapping[str, Flags]
Subject = Callable[[int], str]

# Cycles between two words of progress.
_BATCH_CYCLES = 2**18


class Model(Protocol[Answered]):
    """A `Network` or a `QuadraticSummer`."""

    @property
    def pace(self) -> Pace: ...

    def answer(self, x: ArrayLike) -> Answered: ...


class StreamBench:
    """What benches of streams that answer in order share. `scoreboard` holds the outcome."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.scoreboard = Scoreboard()

    def _exchange(
        self, source: str, words: Words, sink: str, count: int, stalls: Stalls
    ) -> tuple[Transfers, Transfers]:
        trace = self.engine.exchange(
            Exchange(offers={source: words}, expects={sink: count}, stalls=stalls)
        )
        self.scoreboard.fault(trace.fault, trace.end)
        return trace.streams[source], trace.streams[sink]

    def _check_cycles(
        self, schedule: Schedule, sent: Transfers, results: Transfers, subject: Subject
    ) -> None:
        compare, beats = self.scoreboard.compare, len(schedule.accepted) // len(schedule.taken)
        compare(
            "the cycle accepted",
            schedule.accepted,
            sent.taken,
            sent.taken,
            lambda at: subject(at // beats),
        )
        compare("the cycle offered", schedule.offered, results.appeared, results.appeared, subject)
        compare("the cycle taken", schedule.taken, results.taken, results.taken, subject)

    def _check_values(
        self, wanted: Mapping[str, Integers], results: Transfers, subject: Subject, sink: str = "o"
    ) -> None:
        port = self.engine.ports[sink]
        for name, values in wanted.items():
            for field, column in zip(_fields(port, name), np.atleast_2d(values.T), strict=True):
                seen = port.read(results.payloads, field)
                self.scoreboard.compare(field, column[: len(seen)], seen, results.appeared, subject)

    def _read(self, results: Transfers, name: str, count: int, missing: int = 0) -> Integers:
        """A field of `count` results, with a column for each member if it is an array.

        Hardware that hung has given fewer, and the rest are `missing`.
        """
        port = self.engine.ports["o"]
        fields = _fields(port, name)
        values = np.full((count, len(fields)), missing, np.int64)
        for column, field in enumerate(fields):
            values[: len(results), column] = port.read(results.payloads, field)[:count]
        return values[:, 0] if fields == [name] else values


class RecogniserBench(StreamBench, Generic[Answers]):
    """Drives the hardware of `model`. All that it returns comes from the RTL."""

    def __init__(self, engine: Engine, model: Model[Answers], progress: Progress = silent) -> None:
        super().__init__(engine)
        self._model: Model[Answers] = model
        self._progress = progress

    def recognise(
        self,
        x: ArrayLike,
        rows: Sequence[int] | Integers | None = None,
        stalls: Stalls | None = None,
    ) -> Answers:
        """Answer each row of `x`. `rows` are their numbers, for naming a mismatch."""
        patterns = np.asarray(x)
        numbers = range(1, len(patterns) + 1) if rows is None else rows
        size = max(_BATCH_CYCLES // self._model.pace.period, 1)
        parts = []
        for start in range(0, len(patterns), size):
            self._progress(f"Recognising pattern {start + 1:,} of {len(patterns):,}")
            batch = slice(start, start + size)
            parts.append(self._batch(patterns[batch], numbers[batch], stalls or {}))
        return type(parts[0])(*map(np.concatenate, zip(*parts, strict=True)))

    def _batch(self, x: Any, rows: Sequence[int] | Integers, stalls: Stalls) -> Answers:
        wanted, pace, port = self._model.answer(x), self._model.pace, self.engine.ports["i"]
        numbers = {f"x.{index}": column for index, column in enumerate(x.T)}
        words = port.pack(len(x), numbers if "x.0" in port.fields else {"x": x > 0})
        schedule = pace.schedule(
            [pace.period] * len(x), self.engine.cycle, 0, stalls.get("i"), stalls.get("o")
        )
        sent, results = self._exchange("i", words, "o", len(x), stalls)

        def subject(at: int) -> str:
            return f"row {rows[at]}"

        self._check_cycles(schedule, sent, results, subject)
        self._check_values(wanted._asdict(), results, subject)
        # A row that got no result is unidentified.
        return type(wanted)(
            *(self._read(results, name, len(x), missing=name == "tie") for name in wanted._fields)
        )


def _fields(port: StreamPort, name: str) -> list[str]:
    return [field for field in port.fields if field.startswith(f"{name}.")] or [name]


@contextmanager
def open_recogniser(
    component: wiring.Component,
    model: Model[Answers],
    engine: str | None = None,
    *,
    patterns: int = 0,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> Iterator[RecogniserBench[Answers]]:
    """A bench on the `engine`, or on the one that gets through so many `patterns` sooner."""
    with open_engine(
        component,
        engine,
        cycles=patterns * model.pace.period,
        vcd=None if vcd is None else Path(vcd),
        progress=progress,
    ) as running:
        yield RecogniserBench(running, model, progress)
