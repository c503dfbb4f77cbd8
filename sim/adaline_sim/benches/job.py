"""What passes between `adaline verify` and the benches inside the simulator."""

import json
import pickle
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from adaline_model.errors import InputError
from adaline_sim.benches.port_map import PortMap, PortNames
from adaline_sim.circuits.base import Circuit

FOLDER_VARIABLE = "ADALINE_BENCH_FOLDER"
CUT_SHORT = "the simulation ended in the middle of the test"
_JOB, _OUTCOMES = "job.pickle", "outcomes.jsonl"


@dataclass(frozen=True, kw_only=True)
class Rtl:
    """A design to test: its files, and how to build it and attach to it."""

    sources: tuple[Path, ...]
    top: str | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    defines: Mapping[str, str] = field(default_factory=dict)
    includes: tuple[Path, ...] = ()
    names: PortNames = field(default_factory=PortNames)
    map: Path | None = None

    def ports(self) -> PortNames | PortMap:
        """What its ports are called: as in the file `map`, or else by `names`."""
        if self.map and self.names != PortNames():
            raise InputError("--map names every port, the clock and the reset too; give it alone")
        return PortMap.load(self.map) if self.map else self.names


@dataclass(frozen=True, kw_only=True)
class Options:
    """How to run the benches. docs/verification.md explains each."""

    simulator: str = "icarus"
    seed: int = 1
    tests: tuple[str, ...] = ()
    patterns: int | None = None
    patience: int | None = None
    timeout: float = 60
    check_timing: bool = False
    fail_fast: bool = False
    waves: bool = False


@dataclass(frozen=True, kw_only=True)
class BenchJob:
    """`workplace` is the folder in which the design opens any files of its own."""

    circuit: Circuit
    rtl: Rtl
    ports: PortNames | PortMap = field(default_factory=PortNames)
    options: Options
    tests: tuple[str, ...]
    workplace: Path
    test_module: str = "adaline_sim.benches.suite"

    def save(self, folder: Path) -> None:
        (folder / _JOB).write_bytes(pickle.dumps(self))

    @staticmethod
    def load(folder: Path) -> "BenchJob":
        job: BenchJob = pickle.loads((folder / _JOB).read_bytes())
        return job


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """`status` is passed, failed or skipped; or refused, if the design's ports do not fit."""

    name: str
    status: str
    message: str = ""
    cycles: int = 0
    seconds: float = 0
    hits: Mapping[str, int] = field(default_factory=dict)

    def record(self, folder: Path) -> None:
        """At once, so that it outlasts a simulator that has to be stopped."""
        with (folder / _OUTCOMES).open("a", encoding="utf-8") as file:
            print(json.dumps(asdict(self)), file=file)

    @staticmethod
    def recorded(folder: Path) -> list["Outcome"]:
        path = folder / _OUTCOMES
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        return [Outcome(**json.loads(line)) for line in lines]
