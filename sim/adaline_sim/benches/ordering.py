"""Matching answers to patterns and accesses, whatever the latency. It needs no simulator."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from adaline_model.timing import Presented
from adaline_sim.benches.coverage import Follower
from adaline_sim.benches.flags import Flag
from adaline_sim.benches.payloads import access_from, pattern_from
from adaline_sim.benches.port_map import SINKS, STREAM_WORDS
from adaline_sim.circuits.base import Circuit
from adaline_sim.scoreboard import Mismatch, Scoreboard

Payload = Mapping[str, int]


class _BrokenRule(Mismatch):
    """A finding with no expected value to show."""

    def __str__(self) -> str:
        return self.quantity if self.cycle is None else f"cycle {self.cycle}: {self.quantity}"


@dataclass
class _Request:
    stream: str
    beats: list[Payload] = field(default_factory=list)
    is_whole: bool = False
    answer: Payload | None = None
    cycle: int | None = None


class Ordering:
    """Tell it of every transfer; it tells the `scoreboard` in the order they take effect.

    An answer is judged on the fields that it has. `hits` counts the bins of coverage. `results`
    holds each result as observed, and `presented` what timing depends on, since the last reset.
    """

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self._follower = circuit, Follower(circuit)
        self.scoreboard = Scoreboard()
        self.hits: Counter[str] = Counter()
        self.results: list[SimpleNamespace] = []
        self._patterns = 0
        self.presented: list[Presented] = []
        self._requests: deque[_Request] = deque()
        self._unanswered: dict[str, deque[_Request]] = {"o": deque(), "reply": deque()}
        self._partial: _Request | None = None

    @property
    def model(self) -> Any:
        return self._follower.model

    @property
    def is_inside_pattern(self) -> bool:
        return self._partial is not None

    def due(self, sink: str) -> int:
        """How many results (`o`) or replies (`reply`) the design still owes."""
        return len(self._unanswered[sink])

    def transfer(self, stream: str, payload: Payload, cycle: int | None = None) -> None:
        """Within one clock, give them in the order i, access, o, reply."""
        if stream in SINKS:
            self._accept(stream, payload)
        elif not self._unanswered[stream]:
            self.fault(f"a {STREAM_WORDS[stream]} that nothing asked for", cycle)
        else:
            request = self._unanswered[stream].popleft()
            request.answer, request.cycle = payload, cycle
            while self._requests and self._requests[0].answer is not None:
                self._judge(self._requests.popleft())

    def fault(self, description: str, cycle: int | None) -> None:
        self.scoreboard.record(_BrokenRule(cycle, "streams", description, None, None))

    def drop_unanswered(self) -> None:
        """Before a reset: judge the answers that overtook ones which will now never come."""
        while self._requests and self._requests[0].is_whole:
            self._judge(self._requests.popleft())

    def reset(self) -> None:
        self.drop_unanswered()
        for waiting in (self._requests, *self._unanswered.values()):
            waiting.clear()
        self.results.clear()
        self.presented.clear()
        self._partial = None
        self._follower.reset()

    def _accept(self, stream: str, beat: Payload) -> None:
        request = self._partial if stream == "i" else None
        if request is None:
            self._requests.append(request := _Request(stream))
        request.beats.append(beat)
        beats = self._circuit.pace.beats if stream == "i" else 1
        request.is_whole = beats == 1 or bool(beat.get("last", len(request.beats) == beats))
        if request.is_whole:
            self._unanswered[SINKS[stream]].append(request)
        if stream == "i":
            self._partial = None if request.is_whole else request

    def _judge(self, request: _Request) -> None:
        """One that a reset left unanswered only takes effect."""
        judge = self._expected_result if request.stream == "i" else self._expected_reply
        subject, expected, bins = judge(request.beats)
        if request.answer is None:
            return
        self.hits.update(bins)
        if request.stream == "i":
            self.results.append(SimpleNamespace(**request.answer))
        for name, observed in request.answer.items():
            if flag := Flag.parse(name):
                value = expected.get(flag.field, 0)
                quantity, wanted = (
                    f'"{name}", where the {flag.field} is {value},',
                    flag.bit_for(value),
                )
            else:
                quantity, wanted = f"the {name}", expected.get(name, 0)
            self.scoreboard.check(subject, quantity, wanted, observed, request.cycle)

    def _expected_reply(self, beats: list[Payload]) -> tuple[str, Payload, list[str]]:
        access, rows = access_from(beats[0]), self._circuit.weight_rows
        subject = f"weight w{access.index}"
        if len(rows) > 1:
            subject += f" of element {access.element}"
        if "entry" in beats[0]:
            subject += f" in entry {access.entry}"
        kind = "weight read" if access.value is None else "weight written"
        if not self._circuit.has_weight(access):
            kind = "access past the last weight"
        expected, corners = self._follower.take(access)
        return subject, expected, [kind, *corners]

    def _expected_result(self, beats: list[Payload]) -> tuple[str, Payload, list[str]]:
        circuit, pattern = self._circuit, pattern_from(self._circuit, beats)
        self._patterns += 1
        subject = f"pattern {self._patterns}"
        expected, bins = self._follower.take(pattern)
        if pattern.beats:
            subject += f", of {pattern.beats} beats"
            bins.add(f"pattern too {'short' if pattern.beats < circuit.pace.beats else 'long'}")
        elif pattern.label is None:
            bins.add("recognition")
        self.presented.append(circuit.presented(pattern, expected))
        return subject, expected, list(bins)
