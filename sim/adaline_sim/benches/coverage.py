"""Functional coverage: what the traffic must make happen, and what it did."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random

from adaline_sim.benches.port_map import SINKS, STREAM_WORDS, can_fill
from adaline_sim.benches.seeding import random_length, seeded
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.sequences import can_misframe
from adaline_sim.corners.notions import Bins, Corner
from adaline_sim.corners.schedule import Hazards
from adaline_sim.traffic import Access, Fields, Operation

WIDTHS_RULE_IT_OUT = "no traffic leads there, at these widths and levels"
INPUTS_RULE_IT_OUT = "no pattern leads there in a way that shows, with these weights"
PORTS_RULE_IT_OUT = "the ports do not allow it"


class Follower:
    """Takes a circuit's operations from a reset on, in the order in which they take effect."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit, self._rule = circuit, circuit.exercises.corners()
        self.reset()
        self.corners: list[Corner] = list(self._rule.declared())
        if not self.corners:
            raise TypeError(f"a {circuit.NOUN} declares no corners, so nothing would check it")
        if circuit.weight_rows:
            self.corners += self._hazards.declared()
        self._bins = Bins(self.corners)

    def reset(self) -> None:
        circuit = self._circuit
        self.model = circuit.model()
        lengths = [len(row) for row in circuit.weight_rows]
        in_turn = bool(lengths) and "entry" in circuit.interface["access"].widths
        self._hazards = Hazards(circuit.pace, lengths, circuit.entries, in_turn=in_turn)

    def take(self, operation: Operation) -> tuple[Fields, set[str]]:
        """The model's answer, and the corners that the operation hits."""
        circuit = self._circuit
        if isinstance(operation, Access):
            found = self._hazards.of_access(operation)
            return circuit.respond(self.model, operation), self._bins.hit(found)
        found = {} if operation.beats else self._rule.measured(self.model, operation)
        answer = circuit.respond(self.model, operation)
        found |= self._hazards.of_pattern(operation, updates=circuit.adapted_by(answer) > 0)
        return answer, self._bins.hit(found)


def corners_hit(circuit: Circuit, runs: Iterable[Iterable[Operation]]) -> set[str]:
    """On the model alone, with a reset before each run."""
    follower, hit = Follower(circuit), set[str]()
    for operations in runs:
        follower.reset()
        for operation in operations:
            hit |= follower.take(operation)[1]
    return hit


def rehearsal(
    circuit: Circuit, lacks: frozenset[str], seed: int, patterns: int | None = None
) -> set[str]:
    """The corners that the directed tests hit in any design that is right."""

    def is_sent(operation: Operation) -> bool:
        if isinstance(operation, Access):
            return "weights" not in lacks and (
                "access" not in lacks or circuit.has_weight(operation)
            )
        return operation.beats is None or can_misframe(lacks)

    length = patterns or random_length(circuit)
    runs = (
        filter(
            is_sent, circuit.exercises.stimulus(seeded(seed, name), lacks).directed(length)[name]()
        )
        for name in circuit.exercises.stimulus(Random(0), lacks).directed()
    )
    return corners_hit(circuit, runs)


def stream_bins(circuit: Circuit, lacks: frozenset[str] = frozenset()) -> dict[str, bool]:
    """The bins of the streams, and whether a design that `lacks` some ports can fill each."""
    folded = circuit.pace.beats > 1
    misframes = folded and can_misframe(lacks)
    fills = {source: can_fill(source, lacks) for source in SINKS}
    found = {
        "recognition": "i.train" not in lacks or "i.label" in lacks,
        **{f"{STREAM_WORDS[name]} stalled": fills["i"] for name in ("i", "o")},
        "reset while a result is due": fills["i"],
    }
    if folded:
        found |= {
            "pattern too short": misframes,
            "pattern too long": misframes,
            "gap inside a pattern": True,
            "reset inside a pattern": fills["i"],
        }
    if not circuit.weight_rows:
        return found
    indices = 1 << circuit.interface["access"].widths["index"]
    return found | {
        "weight read": "weights" not in lacks,
        "weight written": "weights" not in lacks,
        "access past the last weight": "access" not in lacks
        and min(map(len, circuit.weight_rows)) < indices,
        **{f"{STREAM_WORDS[name]} stalled": fills["access"] for name in ("access", "reply")},
        "pattern and access offered together": all(fills.values()),
        "access offered while a result is due": all(fills.values()),
        "reset while a reply is due": fills["access"],
    }


@dataclass(frozen=True)
class Coverage:
    """The `hits` of every bin, and what is known of those that are empty.

    The tests should have filled those that are `missed`. Those `out_of_reach` cannot be filled,
    each for its reason. To those `not_reached` no test finds a way, though there may be one.
    """

    hits: dict[str, int]
    missed: tuple[str, ...]
    not_reached: tuple[str, ...]
    out_of_reach: dict[str, str]

    @classmethod
    def of(
        cls,
        circuit: Circuit,
        hits: Mapping[str, int],
        lacks: frozenset[str] = frozenset(),
        seed: int = 1,
        patterns: int | None = None,
    ) -> "Coverage":
        counts, streams = Counter(hits), stream_bins(circuit, lacks)
        corners = Follower(circuit).corners
        reasons = {corner.name: WIDTHS_RULE_IT_OUT for corner in corners if not corner.is_possible}
        reasons |= {name: PORTS_RULE_IT_OUT for name, can in streams.items() if not can}
        names = [*(corner.name for corner in corners), *streams]
        owed = set(streams)
        if any(not counts[corner.name] for corner in corners if corner.is_possible):
            owed |= rehearsal(circuit, lacks, seed, patterns)
            ruled_out = circuit.exercises.stimulus(Random(0), lacks).ruled_out()
            reasons |= dict.fromkeys(ruled_out, INPUTS_RULE_IT_OUT)
        empty = [name for name in names if not counts[name]]
        open_ = [name for name in empty if name not in reasons]
        return cls(
            hits={name: counts[name] for name in names},
            missed=tuple(name for name in open_ if name in owed),
            not_reached=tuple(name for name in open_ if name not in owed),
            out_of_reach={name: reasons[name] for name in empty if name in reasons},
        )

    @property
    def counts(self) -> dict[str, int | None]:
        """The hits, with None for an empty bin that is no fault of the run."""
        excused = {*self.not_reached, *self.out_of_reach}
        return {name: None if name in excused else hits for name, hits in self.hits.items()}

    @property
    def words(self) -> str:
        filled = sum(map(bool, self.hits.values()))
        if self.not_reached:
            return f"{filled:,} bins are filled, and {len(self.not_reached):,} were not reached"
        return f"all {filled:,} bins within reach are filled"
