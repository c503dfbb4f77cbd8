"""Builds a job's design and simulates it, through cocotb's runner: `python -m THIS FOLDER`.

It is a process of its own because the runner prints, exits and obeys the environment.
"""

import codecs
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from adaline_sim.benches.job import FOLDER_VARIABLE, BenchJob

BUILD_LOG, SIMULATION_LOG = "build.log", "simulation.log"
WAVEFORM = {"icarus": "waves.fst", "verilator": "waves.vcd"}

_TIMESCALE = ("1ns", "1ps")
_BUILD_ARGUMENTS = {
    "icarus": [],
    # Style is not on trial, and delays such as `<= #1` mean nothing to a clocked bench.
    "verilator": ["-Wno-fatal", "-Wno-lint", "-Wno-style", "--no-timing"],
}
_ENVIRONMENT = {
    # cocotbext-axi still uses what cocotb 2 deprecates.
    "PYTHONWARNINGS": "ignore::DeprecationWarning",
    # Otherwise pytest recompiles every library that is imported, which takes seconds.
    "COCOTB_REWRITE_ASSERTION_FILES": "",
}
# Left over from someone's own bench, these would change what ours do.
_FOREIGN = ("COCOTB_", "PYTEST_", "WAVES", "GUI", "TESTCASE", "RANDOM_SEED", "COVERAGE")


def main(folder: Path) -> None:
    for variable in [name for name in os.environ if name.startswith(_FOREIGN)]:
        del os.environ[variable]
    from cocotb_tools.runner import Verilog, get_runner

    job = BenchJob.load(folder)
    rtl, simulator, top = job.rtl, job.options.simulator, str(job.rtl.top)
    runner = get_runner(simulator)
    runner.build(
        sources=[Verilog(_unmarked(source, folder)) for source in rtl.sources],
        includes=[*rtl.includes, *dict.fromkeys(source.parent for source in rtl.sources)],
        defines=rtl.defines,
        parameters=rtl.parameters,
        hdl_toplevel=top,
        build_args=_BUILD_ARGUMENTS[simulator],
        build_dir=folder / "build",
        timescale=_TIMESCALE,
        waves=job.options.waves,
        log_file=folder / BUILD_LOG,
    )
    with _waveform_name(job, folder) as waveform:
        runner.test(
            test_module=job.test_module,
            hdl_toplevel=top,
            hdl_toplevel_lang="verilog",
            seed=job.options.seed,
            # Without -n, `$stop` leaves Icarus waiting at its prompt. -i keeps the log current.
            test_args=["-n", "-i"] if simulator == "icarus" else ["--trace-file", waveform],
            plusargs=[f"+dumpfile_path={waveform}"],
            extra_env={FOLDER_VARIABLE: str(folder), **_ENVIRONMENT},
            test_dir=job.workplace,
            results_xml=str(folder / "cocotb.xml"),
            waves=job.options.waves,
            log_file=folder / SIMULATION_LOG,
        )


@contextmanager
def _waveform_name(job: BenchJob, folder: Path) -> Iterator[str]:
    """What the simulator is to call the waveform, which ends up in `folder`.

    Icarus takes only ASCII paths. Given another, it overwrites dump.fst in its working folder.
    """
    waveform = folder / WAVEFORM[job.options.simulator]
    if str(waveform).isascii():
        yield str(waveform)
        return
    stand_in = job.workplace / f".{uuid.uuid4().hex}-{waveform.name}"
    try:
        yield stand_in.name
    finally:
        if stand_in.exists():
            shutil.move(stand_in, waveform)


def _unmarked(source: Path, folder: Path) -> Path:
    """`source`, or a copy without its byte order mark, behind which Icarus sees nothing."""
    text = source.read_bytes()
    if not text.startswith(codecs.BOM_UTF8):
        return source
    copy = Path(tempfile.mkdtemp(dir=folder)) / source.name
    copy.write_bytes(text.removeprefix(codecs.BOM_UTF8))
    return copy


if __name__ == "__main__":
    main(Path(sys.argv[1]))
