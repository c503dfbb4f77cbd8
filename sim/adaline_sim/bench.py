"""Driving the core on an engine, with every value and every cycle checked."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from adaline_hdl.core import Core
from adaline_model.golden import Step, Steps
from adaline_model.parameters import Geometry, Settings
from adaline_model.patterns import Integers, PatternSet, Signs, as_signs
from adaline_model.timing import Presented, TimingModel
from adaline_sim.engines.choice import open_engine
from adaline_sim.engines.engine import Engine
from adaline_sim.engines.transactions import Exchange, Trace, Words
from adaline_sim.progress import Progress, silent
from adaline_sim.scoreboard import ElementScoreboard
from adaline_sim.traffic import Access, Traffic, misframe, pack_accesses, pack_patterns


@dataclass(frozen=True)
class Answers:
    """The RTL's answers to some traffic."""

    steps: list[Step]
    replies: list[int]


@dataclass(frozen=True)
class _Packed:
    """A set of patterns in the forms that the RTL and the model take."""

    words: Words
    terms: Signs
    labels: Signs
    rows: Integers
    train: bool


class Bench:
    """Drives a `Core` whose `engine` has just started. All that it returns comes from the RTL.

    The `scoreboard` holds the outcome of the checks. `weights` must be the core's initial ones.
    """

    def __init__(
        self,
        engine: Engine,
        geometry: Geometry,
        settings: Settings,
        weights: Iterable[int] | None = None,
    ) -> None:
        self.engine = engine
        self.geometry = geometry
        self.scoreboard = ElementScoreboard(geometry, settings, weights)
        self._model = self.scoreboard.model
        self._timing = TimingModel(geometry)
        self._packed: tuple[PatternSet, Settings, _Packed] | None = None
        self.settings = settings

    @property
    def settings(self) -> Settings:
        """What the next patterns carry."""
        return self._model.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.geometry.check_settings(settings)
        self._model.settings = settings

    def reset(self) -> None:
        self.engine.reset()
        self.scoreboard.reset()
        self._timing.reset(self.engine.cycle)

    def load_weights(self, weights: Iterable[int]) -> None:
        checked = self.geometry.checked_weights(weights)
        self.run(Traffic(accesses=[Access(index, value) for index, value in enumerate(checked)]))

    def read_weights(self) -> tuple[int, ...]:
        reads = [Access(index) for index in range(self.geometry.weight_count)]
        return tuple(self.run(Traffic(accesses=reads)).replies)

    def train(self, patterns: PatternSet, epochs: int) -> Steps:
        """Train until an epoch makes no update, or for `epochs` epochs.

        Each array returned has a row for each whole epoch, and a column for each pattern.
        """
        if not (self._packed and self._packed[:2] == (patterns, self.settings)):
            packed = self._pack(patterns.x, patterns.labels, patterns.rows)
            self._packed = patterns, self.settings, packed
        return self._stream(self._packed[2], epochs)

    def recognise(self, x: ArrayLike, rows: Integers | None = None) -> Steps:
        """Recognise each row of `x`. `rows` are their numbers, for naming a mismatch."""
        signs = as_signs(x, "the patterns", 2)
        numbers = np.arange(1, len(signs) + 1) if rows is None else rows
        steps = self._stream(self._pack(signs, None, numbers), 1)
        return Steps(*(column.ravel() for column in steps))

    def run(self, traffic: Traffic) -> Answers:
        """Any mix of patterns, accesses and stalls. Reset the core after a `cycle_limit`."""
        ports, board = self.engine.ports, self.scoreboard
        offers = {"access": pack_accesses(ports["access"], traffic.accesses)}
        if traffic.patterns:
            offers["i"] = np.concatenate(list(self._beats(traffic)))
        expects = {"o": len(traffic.patterns), "reply": len(traffic.accesses)}
        trace = self._exchange(
            Exchange(
                offers=offers,
                expects=expects,
                stalls=traffic.stalls,
                cycle_limit=traffic.cycle_limit,
            )
        )

        steps: list[tuple[int, ...]] = []
        replies: list[int] = []

        def present(index: int) -> Presented:
            pattern = traffic.patterns[index]
            self.settings = pattern.settings or self.settings
            beats = pattern.beats or self.geometry.beats
            framed = beats == self.geometry.beats
            step = self._model.step(pattern.x, pattern.label) if framed else Step(0, 0, 0)
            steps.append((*step, not framed))
            return Presented(beats, pattern.label is not None, step.delta != 0)

        def on_access(index: int) -> None:
            access = traffic.accesses[index]
            replies.append(self._model.access(access.index, access.value))

        schedule = self._timing.predict(
            expects["o"], present, expects["reply"], on_access, traffic.stalls, traffic.cycle_limit
        )
        subjects: dict[str, Callable[[int], str]] = {
            "i": lambda at: f"beat {at + 1}",
            "o": lambda at: f"pattern {board.patterns + at + 1}",
            "access": lambda at: f"access {at + 1} (w{traffic.accesses[at].index})",
        }
        subjects["reply"] = subjects["access"]
        for name, seen in trace.streams.items():
            taken = schedule.taken[name]
            board.compare(
                f"the cycle taken on {name}", taken, seen.taken, seen.taken, subjects[name]
            )
            if not ports[name].is_input:
                appeared = schedule.appeared[name][: len(taken)]
                quantity = f"the cycle offered on {name}"
                board.compare(quantity, appeared, seen.appeared, seen.appeared, subjects[name])

        results, answered = trace.streams["o"], trace.streams["reply"]
        columns = []
        for column, name in enumerate((*Step._fields, "misframed") if len(results) else ()):
            columns.append(ports["o"].read(results.payloads, name).tolist())
            wanted = [step[column] for step in steps[: len(results)]]
            board.compare(f"the {name}", wanted, columns[-1], results.appeared, subjects["o"])
        values = ports["reply"].read(answered.payloads, "value")
        wanted = replies[: len(values)]
        board.compare("the weight", wanted, values, answered.appeared, subjects["reply"])
        board.patterns += len(results)
        return Answers([Step(*step) for step in zip(*columns[:3], strict=True)], values.tolist())

    def _beats(self, traffic: Traffic) -> Iterator[Words]:
        port, settings = self.engine.ports["i"], self.settings
        for pattern in traffic.patterns:
            settings = pattern.settings or settings
            x = as_signs([pattern.x], "the pattern", 2)
            label = None if pattern.label is None else [pattern.label]
            words = pack_patterns(port, self.geometry, x, label, settings)
            yield misframe(port, words, pattern.beats) if pattern.beats else words

    def _pack(self, x: Signs, labels: Signs | None, rows: Integers) -> _Packed:
        terms = self._model.terms(x)
        words = pack_patterns(self.engine.ports["i"], self.geometry, x, labels, self.settings)
        signs = np.ones(len(x), np.int8) if labels is None else labels
        return _Packed(words, terms, signs, rows, train=labels is not None)

    def _exchange(self, exchange: Exchange) -> Trace:
        trace = self.engine.exchange(exchange)
        self.scoreboard.fault(trace.fault, trace.end)
        return trace

    def _stream(self, packed: _Packed, epochs: int) -> Steps:
        """The unstalled case of `run`, checked a block at a time."""
        board, port, count = self.scoreboard, self.engine.ports["o"], len(packed.rows)
        trace = self._exchange(
            Exchange(
                offers={"i": packed.words},
                expects={"o": count},
                rounds=epochs,
                until_zero=("o", "delta"),
            )
        )
        results, rounds = trace.streams["o"], trace.rounds
        payloads = results.payloads[: rounds * count]
        seen = Steps(*(port.read(payloads, name) for name in Step._fields))
        by_epoch = Steps(*(column.reshape(rounds, count) for column in seen))
        if not rounds:
            return by_epoch

        def subject(at: int) -> str:
            return f"pattern {board.patterns + at + 1} (row {packed.rows[at % count]})"

        terms, labels = np.tile(packed.terms, (rounds, 1)), np.tile(packed.labels, rounds)
        wanted = self._model.follow(terms, labels, packed.train, seen.deltas)
        for name, want, got in zip(Step._fields, wanted, seen, strict=True):
            board.compare(f"the {name}", want, got, results.appeared, subject)
        misframed = port.read(payloads, "misframed")
        board.compare("misframed", np.zeros_like(misframed), misframed, results.appeared, subject)

        starts, ends = self._timing.predict_epochs(by_epoch.deltas != 0, train=packed.train)
        beats, accepted = self.geometry.beats, trace.streams["i"].taken
        board.compare(
            "the cycle of the result", ends.ravel(), results.appeared, results.appeared, subject
        )
        every_beat = (starts.reshape(-1, 1) + np.arange(beats)).ravel()
        board.compare(
            "the cycle accepted", every_beat, accepted, accepted, lambda at: subject(at // beats)
        )
        board.patterns += len(payloads)
        return by_epoch


@contextmanager
def open_bench(
    geometry: Geometry,
    settings: Settings,
    engine: str | None = None,
    *,
    cycles: int = 0,
    vcd: Path | None = None,
    progress: Progress = silent,
) -> Iterator[Bench]:
    """A bench on a core with zero weights, which takes its settings with each pattern.

    One build then serves every rule and data set. The other arguments are those of `open_engine`.
    """
    geometry = geometry.holding(settings)
    with open_engine(Core(geometry), engine, cycles=cycles, vcd=vcd, progress=progress) as running:
        yield Bench(running, geometry, settings)
