"""`adaline verify`: the cocotb benches, on the exported core or on someone's own."""

import json
import shlex
import tempfile
from collections import Counter
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from adaline_hdl.export.axi_stream import wrap_core
from adaline_hdl.export.verilog import to_verilog
from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files
from adaline_model.parameters import Choices
from adaline_sim.benches import replay, simulators
from adaline_sim.benches.coverage import bins
from adaline_sim.benches.job import BenchJob, Options, Outcome, Rtl
from adaline_sim.benches.junit import junit_xml
from adaline_sim.benches.launch import BUILD_LOG, SIMULATION_LOG, WAVEFORM
from adaline_sim.benches.scenarios import scenarios
from adaline_sim.circuits.base import DEFAULT_NAME
from adaline_sim.circuits.choice import chosen_circuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.progress import Progress, silent

COVERAGE = "coverage"
_JUNIT = "results.xml"


@dataclass(frozen=True, kw_only=True)
class Verification:
    """The last of the `outcomes` is that of coverage, if every test was asked for.

    `coverage` has each bin's hits, or None for an empty one that this configuration cannot fill.
    """

    element: Element
    top: str
    options: Options
    outcomes: tuple[Outcome, ...]
    coverage: dict[str, int | None]
    command: tuple[str, ...]
    files: tuple[Path, ...] = ()

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    @property
    def agrees(self) -> bool:
        return not self.failures

    def count(self, status: str) -> int:
        return sum(outcome.status == status for outcome in self.outcomes)

    def replay(self, test: str) -> str:
        """The command that runs one test again, with a waveform."""
        alone = () if test == COVERAGE else ("--test", test, "--waves")
        return shlex.join((*self.command, *alone))

    def summary(self) -> dict[str, Any]:
        return {
            **{status: self.count(status) for status in ("passed", "failed", "skipped")},
            "agrees": self.agrees,
            "top": self.top,
            "simulator": self.options.simulator,
            "seed": self.options.seed,
            "cycles": sum(outcome.cycles for outcome in self.outcomes),
            "tests": [
                {"name": test.name, "status": test.status, "message": test.message}
                | ({"replay": self.replay(test.name)} if test.status == "failed" else {})
                for test in self.outcomes
            ],
            "coverage": self.coverage,
            "files": list(map(str, self.files)),
        }


def verify(
    saved: Path | str | None = None,
    *,
    inputs: int | None = None,
    choices: Choices | None = None,
    zero_weights: bool = False,
    setting_ports: bool = False,
    rtl: Rtl | None = None,
    options: Options | None = None,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> Verification:
    """Test what `export` writes for these arguments, or `rtl`, which must give the same values.

    With `out`, write JUnit XML, the coverage, the simulator's log and any waveform there.
    """
    options = options or Options()
    circuit = chosen_circuit(
        saved, inputs, choices or Choices(), zero_weights=zero_weights, setting_ports=setting_ports
    )
    if not isinstance(circuit, ElementCircuit):
        raise InputError(
            f"{saved} is not a single element, which is what these benches test; "
            "`adaline export` writes it with a bench of its own"
        )
    element = circuit.element
    tests = _chosen_tests(list(scenarios(element, setting_ports=setting_ports)), options.tests)
    if out is not None:
        check_writable(Path(out) / _JUNIT)
    flags = {"zero_weights": zero_weights, "setting_ports": setting_ports}
    configuration = {"inputs": inputs, **asdict(choices or Choices()), **flags}
    command = replay.arguments(saved, configuration, rtl, options)
    design = rtl and simulators.located(rtl)
    simulators.require_simulator(options.simulator)

    with tempfile.TemporaryDirectory(prefix="adaline-verify-") as scratch:
        folder = Path(scratch).resolve()
        job = BenchJob(
            element=element,
            setting_ports=setting_ports,
            rtl=design or _exported(element, setting_ports, folder),
            options=options if rtl else replace(options, check_timing=True),
            tests=tests,
            workplace=Path.cwd() if rtl else folder,
        )
        count = f"{len(tests)} tests" if len(tests) > 1 else tests[0]
        progress(f"Running {count} in {options.simulator.capitalize()}…")
        outcomes = simulators.simulate(job, folder)
        coverage = _coverage(job, outcomes)
        if not options.tests:
            outcomes.append(_judge_coverage(coverage, outcomes))
        result = Verification(
            element=element,
            top=str(job.rtl.top),
            options=job.options,
            outcomes=tuple(outcomes),
            coverage=coverage,
            command=tuple(command),
        )
        return result if out is None else replace(result, files=_write(result, folder, Path(out)))


def _chosen_tests(names: list[str], wanted: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in wanted:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise InputError(f"no test is called {pattern!r}; these exist: {', '.join(names)}")
    return tuple(n for n in names if any(fnmatchcase(n, pattern) for pattern in wanted or ["*"]))


def _exported(element: Element, setting_ports: bool, folder: Path) -> Rtl:
    source = folder / f"{DEFAULT_NAME}.v"
    core = wrap_core(ElementCircuit(element, setting_ports).gates())
    source.write_text(to_verilog(core, DEFAULT_NAME), encoding="utf-8")
    return Rtl(sources=(source,), top=DEFAULT_NAME)


def _coverage(job: BenchJob, outcomes: list[Outcome]) -> dict[str, int | None]:
    hits: Counter[str] = sum((Counter(outcome.hits) for outcome in outcomes), Counter())
    return {
        name: hits[name] if reachable or hits[name] else None
        for name, reachable in bins(job.element, setting_ports=job.setting_ports).items()
    }


def _judge_coverage(coverage: dict[str, int | None], outcomes: list[Outcome]) -> Outcome:
    if any(outcome.status != "passed" for outcome in outcomes):
        return Outcome(name=COVERAGE, status="skipped", message="not every test passed")
    if empty := [name for name, hits in coverage.items() if hits == 0]:
        return Outcome(name=COVERAGE, status="failed", message=f"never seen: {'; '.join(empty)}")
    filled = sum(map(bool, coverage.values()))
    return Outcome(
        name=COVERAGE, status="passed", message=f"all {filled} bins within reach are filled"
    )


def _write(result: Verification, folder: Path, out: Path) -> tuple[Path, ...]:
    options = result.options
    properties = {"simulator": options.simulator, "seed": options.seed}
    logs = (simulators.read_log(folder / name) for name in (BUILD_LOG, SIMULATION_LOG))
    contents: dict[Path, str | bytes] = {
        out / _JUNIT: junit_xml(result.top, result.outcomes, properties, result.replay),
        out / "coverage.json": json.dumps(result.coverage, indent=1) + "\n",
        out / SIMULATION_LOG: "".join(logs),
    }
    waveform = folder / WAVEFORM[options.simulator]
    if waveform.exists():
        contents[out / waveform.name] = waveform.read_bytes()
    write_files(contents)
    return tuple(contents)
