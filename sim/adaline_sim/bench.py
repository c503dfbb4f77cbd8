"""Driving any circuit on an engine, with every value and every cycle checked."""

from collections import namedtuple
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.parameters import Geometry, Settings
from adaline_model.patterns import Integers
from adaline_model.support.progress import Progress, silent
from adaline_model.timing import Presented, TimingModel
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.engines.choice import open_engine
from adaline_sim.engines.engine import Engine
from adaline_sim.engines.transactions import Exchange, Trace, Words
from adaline_sim.learner import ModelBench
from adaline_sim.traffic import Access, Columns, Fields, Traffic, joined, members, requests


class Responses(NamedTuple):
    """The RTL's answers to some traffic. Each step has the fields of a result."""

    steps: list[tuple[Any, ...]]
    replies: list[int]


class Bench(ModelBench):
    """Drives the gates of `circuit` on an `engine` that has just started.

    All that it returns comes from the RTL. The model only checks.
    """

    def __init__(self, engine: Engine, circuit: Circuit, progress: Progress = silent) -> None:
        super().__init__(circuit, progress)
        self.engine, self.name, self.advice = engine, engine.name, engine.advice
        self.simulator = engine.simulator
        self._timing = TimingModel(circuit.pace)
        self._patterns = 0
        self._checker = ThreadPoolExecutor(1)
        self._checking: Future[None] | None = None

    @property
    def cycles(self) -> int:
        return self.engine.cycle

    def reset(self) -> None:
        self.engine.reset()
        self.model = self.circuit.model()
        self._timing.reset(self.engine.cycle)

    def run(self, traffic: Traffic) -> Responses:
        """Any mix of patterns, accesses and stalls. Reset the circuit after a `cycle_limit`."""
        circuit, board, patterns = self.circuit, self.scoreboard, traffic.patterns
        offers, expects = {}, {"o": len(patterns)}
        if "access" in self.engine.ports:
            offers["access"] = self._packed("access", requests(traffic.accesses))
            expects["reply"] = len(traffic.accesses)
        settings, beats = self._settings, []
        for pattern in patterns:
            beats.append(circuit.beats_of(pattern, settings := pattern.settings or settings))
        if beats:
            offers["i"] = self._packed("i", joined(beats))
        limits: dict[str, Any] = {"stalls": traffic.stalls, "cycle_limit": traffic.cycle_limit}
        trace = self._exchange(offers=offers, expects=expects, **limits)
        board.fault(trace.fault, trace.end)

        wanted: dict[str, list[Fields]] = {"o": [], "reply": []}

        def present(index: int) -> Presented:
            pattern = patterns[index]
            wanted["o"].append(result := circuit.respond(self.model, pattern))
            return circuit.presented(pattern, result)

        def on_access(index: int) -> None:
            wanted["reply"].append(circuit.respond(self.model, traffic.accesses[index]))

        schedule = self._timing.predict(
            len(patterns), present, len(traffic.accesses), on_access, **limits
        )
        subjects: dict[str, Callable[[int], str]] = {
            "i": lambda at: f"beat {at + 1}",
            "o": lambda at: f"pattern {self._patterns + at + 1}",
            "access": lambda at: f"access {at + 1} (w{traffic.accesses[at].index})",
        }
        subjects["reply"] = subjects["access"]
        seen: dict[str, Columns] = {"reply": {"value": np.zeros(0, np.int64)}}
        for name, stream in trace.streams.items():
            taken, subject = schedule.taken[name], subjects[name]
            board.compare(f"the cycle taken on {name}", taken, stream.taken, stream.taken, subject)
            if name in wanted:
                offered, cycles = schedule.appeared[name][: len(taken)], stream.appeared
                board.compare(f"the cycle offered on {name}", offered, cycles, cycles, subject)
                seen[name] = self._read(name, stream.payloads)
                for field, column in members(seen[name]).items():
                    values = [answer.get(field, 0) for answer in wanted[name][: len(column)]]
                    board.compare(f"the {field}", values, column, cycles, subject)
        self._patterns += len(trace.streams["o"])
        results = {name: column.tolist() for name, column in seen["o"].items()}
        results.pop("misframed", None)
        step = namedtuple("Step", list(results))  # type: ignore[misc]
        return Responses(list(map(step, *results.values())), seen["reply"]["value"].tolist())

    @property
    def _settings(self) -> Settings | None:
        """What the next patterns carry, where settings come on ports."""
        return getattr(self.model, "settings", None)

    def _access(self, accesses: list[Access]) -> list[int]:
        """The first waits for all that went before. The rest then come like clockwork."""
        replies, rest = self.run(Traffic(accesses=accesses[:1])).replies, accesses[1:]
        if not (replies and rest):
            return replies
        offers = {"access": self._packed("access", requests(rest))}
        trace, board = self._exchange(offers=offers, expects={"reply": len(rest)}), self.scoreboard
        board.fault(trace.fault, trace.end)

        def subject(at: int) -> str:
            return f"access {at + 2} (w{rest[at].index})"

        accepted, appeared = trace.streams["access"].taken, trace.streams["reply"].appeared
        starts, ends = self._timing.predict_accesses(len(rest))
        values = self._read("reply", trace.streams["reply"].payloads)["value"]
        board.compare("the value", super()._access(rest), values, appeared, subject)
        board.compare("the cycle taken on access", starts, accepted, accepted, subject)
        board.compare("the cycle offered on reply", ends, appeared, appeared, subject)
        return [*replies, *values.tolist()]

    def _exchange(self, **traffic: Any) -> Trace:
        return self.engine.exchange(Exchange(**traffic, patience=self.circuit.patience))

    def _pass(
        self, x: NDArray[Any], labels: NDArray[Any] | None, rows: Integers, rounds: int
    ) -> Columns:
        """The unstalled case of `run`. It is checked on another core while the next one runs."""
        step = self.circuit.STEP
        trace = self._exchange(
            offers={"i": self._packed("i", self.circuit.beats(x, labels, self._settings))},
            expects={"o": len(x)},
            rounds=rounds,
            until_zero=("o", step) if step else None,
        )
        seen = self._read("o", trace.streams["o"].payloads[: trace.rounds * len(x)])
        self._settle()
        self._checking = self._checker.submit(self._check, trace, seen, x, labels, rows)
        return seen

    def _settle(self) -> None:
        if self._checking:
            checking, self._checking = self._checking, None
            checking.result()

    def _check(
        self,
        trace: Trace,
        seen: Columns,
        x: NDArray[Any],
        labels: NDArray[Any] | None,
        rows: Integers,
    ) -> None:
        circuit, board, count, rounds = self.circuit, self.scoreboard, len(x), trace.rounds
        board.fault(trace.fault, trace.end)
        if not rounds:
            return

        def subject(at: int) -> str:
            return f"pattern {self._patterns + at + 1} (row {rows[at % count]})"

        steps, updates = None, np.zeros((rounds, count), np.int64)
        if labels is not None:
            steps, labels = seen[str(circuit.STEP)], np.tile(labels, rounds)
            updates = circuit.adapted(steps).reshape(rounds, count)
        wanted = members(circuit.follow(self.model, np.tile(x, (rounds, 1)), labels, steps))
        appeared, accepted = trace.streams["o"].appeared, trace.streams["i"].taken
        for field, column in members(seen).items():
            values = wanted.get(field, np.zeros_like(column))
            board.compare(f"the {field}", values, column, appeared, subject)

        starts, ends = self._timing.predict_epochs(updates, train=labels is not None)
        board.compare("the cycle of the result", ends.ravel(), appeared, appeared, subject)
        beats = circuit.pace.beats
        every_beat = (starts.reshape(-1, 1) + np.arange(beats)).ravel()
        board.compare(
            "the cycle accepted", every_beat, accepted, accepted, lambda at: subject(at // beats)
        )
        self._patterns += rounds * count

    def _packed(self, stream: str, columns: Columns) -> Words:
        port = self.engine.ports[stream]
        fields = {name: column for name, column in members(columns).items() if name in port.fields}
        return port.pack(len(next(iter(columns.values()))), fields)

    def _read(self, stream: str, payloads: Words) -> Columns:
        port, columns = self.engine.ports[stream], {}
        for name in (name for name in port.fields if "." not in name):
            parts = [field for field in port.fields if field.startswith(f"{name}.")]
            read = [port.read(payloads, field) for field in parts or [name]]
            columns[name] = np.column_stack(read) if parts else read[0]
        return columns


@contextmanager
def open_bench(
    subject: Circuit | Geometry,
    settings: Settings | None = None,
    engine: str | None = None,
    *,
    cycles: int = 0,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> Iterator[Bench]:
    """A bench on a circuit, or on a core with zero weights that takes `settings` on its ports.

    The other arguments are those of `open_engine`.
    """
    if isinstance(subject, Geometry):
        if settings is None:
            raise InputError("a geometry needs settings")
        blank = Element(geometry=subject, settings=settings, weights=subject.checked_weights(None))
        subject = ElementCircuit(blank, setting_ports=True)
    waveform = None if vcd is None else Path(vcd)
    with open_engine(subject.gates(), engine, cycles=cycles, vcd=waveform, progress=progress) as on:
        yield Bench(on, subject, progress)
