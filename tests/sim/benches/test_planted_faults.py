"""A test of the checks: both benches must fail every planted fault that changes behaviour."""

import random

import pytest

from adaline_sim.benches.job import BenchJob, Options, Rtl
from adaline_sim.benches.mutants import first_failures
from tests.hdl.export.verilog_tools import icarus
from tests.sim.benches import planted
from tests.sim.benches.kinds import KINDS
from tests.sim.families import of_every_family


def levels_of(owner, *names):
    return [f"{owner}.{name}" for name in names]


RIGHT = "no fault"
ELEMENT = ("dead_zone", "target", "shift")
SAMPLES = (*ELEMENT, "gain", "floor", "reject_band")
OF_ELEMENTS = planted.WEIGHT_CLAMPS + planted.STEP_CLAMP
OF_SAMPLES = planted.WEIGHT_CLAMPS + planted.SAMPLE_CLAMPS + planted.ROUNDINGS
# Under nlms a loud sample makes a short step, so only the rows' moves meet their clamp.
OF_ROWS = OF_SAMPLES + planted.TERM_CLAMPS
UNITS = ("0.0", "0.1", "0.2", "1.0", "1.1")
# For each kind: its levels, and the mistakes that its gates could make.
FAULTS = {
    **dict.fromkeys(
        ("parallel", "pipelined", "delayed", "folded"),
        (levels_of("element.settings", *ELEMENT), OF_ELEMENTS),
    ),
    "bank": (
        levels_of("bank.settings", *ELEMENT),
        planted.WEIGHT_CLAMPS + planted.BANK_STEP_CLAMP + planted.TIES,
    ),
    "table": (levels_of("table.settings", *ELEMENT), OF_ELEMENTS),
    **dict.fromkeys(
        ("madaline", "sample_madaline"),
        (
            levels_of("madaline.rule", "dead_zone", "window", "margin"),
            planted.WEIGHT_CLAMPS + planted.TIES + planted.SAMPLE_SIGNS,
        ),
    ),
    "sample_bank": (
        ["bank.settings.target"],
        planted.WEIGHT_CLAMPS + planted.TIES + planted.SAMPLE_SIGNS,
    ),
    **dict.fromkeys(
        ("filter", "delayed_filter"), (levels_of("combiner.settings", *SAMPLES, "leak"), OF_SAMPLES)
    ),
    **dict.fromkeys(("row", "quadratic_row"), (levels_of("combiner.settings", *SAMPLES), OF_ROWS)),
    "network": ([f"network.layers.{unit}.dead_zone" for unit in UNITS], []),
    "gaussian": (levels_of("classifier.summer.constants", 0, 1, 2), planted.TIES),
    "constant": (["element.settings.dead_zone"], []),
    "constant_bank": ([], planted.TIES),
    **dict.fromkeys(
        ("constant_madaline", "constant_sample_madaline"),
        (["madaline.rule.dead_zone"], planted.TIES),
    ),
    "raw": (["inner.element.settings.dead_zone"], planted.CUTS + planted.WEIGHT_CLAMPS),
    "raw_constant": (["inner.element.settings.dead_zone"], planted.CUTS),
    **of_every_family("FAULTS"),
}
HARMLESS = {
    # The threshold input is 1, and no step is longer than a weight's range.
    "row": [f"terms.samples.saturated wraps_{way} at use 0" for way in ("upwards", "downwards")],
}


def survivors(circuit, files, faults, folder):
    """The faults that the exported bench passes, and those that the cocotb benches do."""
    (folder / "bench.v").write_text(files["adaline_tb.v"])
    versions = {RIGHT: files["adaline.v"]} | faults

    def passes(text):
        (folder / "version.v").write_text(text)
        return "PASS" in icarus(folder, "version.v", "bench.v").stdout

    (source := folder / "versions.v").write_text(planted.side_by_side(circuit, versions.values()))
    job = BenchJob(
        circuit=circuit,
        rtl=Rtl(sources=(source,), top="adaline"),
        options=Options(patterns=2),
        tests=(),
        workplace=folder,
    )
    # Only the directed tests, and on values alone: no fault is left to luck or to timing.
    directed = tuple(circuit.exercises.stimulus(random.Random(0)).directed())
    tests = dict.fromkeys(range(len(versions)), directed) | {0: directed[:2]}
    failures = first_failures(job, tests, folder / "run")
    return (
        [name for name, text in versions.items() if passes(text)],
        [name for number, name in enumerate(versions) if not failures[number]],
    )


def check(kind, folder, *, one_at_a_time):
    circuit, (levels, mistakes) = KINDS[kind](), FAULTS[kind]
    files = circuit.files()
    faults = {} if one_at_a_time else dict(planted.moved_levels(circuit, *levels))
    faults |= planted.wrong_gates(circuit, mistakes, one_at_a_time=one_at_a_time)
    for name in HARMLESS.get(kind, ()) if one_at_a_time else ():
        del faults[name]
    assert faults
    assert survivors(circuit, files, faults, folder) == ([RIGHT], [RIGHT])


# These share their rule and their stimulus with a kind that the quick tests have.
SECOND = ("pipelined", "delayed_filter", "quadratic_row", "raw_constant", "parallel")
SECOND += ("sample_madaline", "constant_sample_madaline", *of_every_family("LONG"))


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=pytest.mark.long if kind in SECOND else ()) for kind in KINDS]
)
def test_both_benches_fail_a_level_moved_by_one_and_a_clamp_that_wraps(kind, tmp_path):
    check(kind, tmp_path, one_at_a_time=False)


@pytest.mark.long
@pytest.mark.parametrize(
    "kind", ["folded", "madaline", "row", "gaussian", "constant_madaline", "raw_constant"]
)
def test_both_benches_fail_a_fault_in_a_single_lane_or_comparator(kind, tmp_path):
    check(kind, tmp_path, one_at_a_time=True)
