"""Local workers, and sweeps that are stopped."""

import operator
import os
import shlex
import signal
import subprocess
from contextlib import closing
from functools import partial

import psutil
import pytest

from adaline_sim.engines.build import find_compiler
from adaline_sim.sweeps.outcomes import Failed
from adaline_sim.sweeps.workers import Processes
from tests.sim.sweeps.processes import ADALINE, has_ended, wait_until
from tests.support import adaline_json


def test_a_job_that_loses_its_worker_is_tried_again_and_harms_no_other(tmp_path):
    def dies_once(marker):
        if not marker.exists():
            marker.touch()
            signal.raise_signal(signal.SIGKILL)
        return "second try"

    jobs = {
        "once": partial(dies_once, tmp_path / "marker"),
        "always": partial(signal.raise_signal, signal.SIGKILL),
        "sound": partial(pow, 2, 5),
    }
    with closing(Processes(2)) as workers:
        results = dict(workers.each(operator.call, jobs))
    assert (results["once"], results["sound"]) == ("second try", 32)
    assert isinstance(results["always"], Failed)


@pytest.mark.parametrize(
    "how", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.long)]
)
def test_a_stopped_sweep_leaves_no_process_and_keeps_its_finished_points(how, store):
    # The lms points would take days, so the sweep is sure to be stopped in the middle.
    common = ("sweep", "and", "--engine=python", "--weight-bits=12", "--epochs=1000000000")
    command = [*ADALINE, *common, "--jobs=2", "--rule=gated,increment,lms", "--shift=3"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # Tests run in the background ignore Ctrl-C, and so would their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as sweep:
        try:
            wait_until(lambda: len(store()) == 2)
            children = psutil.Process(sweep.pid).children(recursive=True)
            # A terminal interrupts the whole group; a kill reaches only the command.
            (os.killpg if how == signal.SIGINT else os.kill)(sweep.pid, how)
            printed = sweep.communicate(timeout=60)[1]
        finally:
            sweep.kill()
    assert len(children) >= 2
    wait_until(lambda: all(map(has_ended, children)), 60)
    if how == signal.SIGINT:
        assert sweep.returncode == 130
        assert printed.endswith("Interrupted.\n") and "Traceback" not in printed
    again = adaline_json(*common, "--rule=gated,increment", "--shift=3")
    assert (again["reused"], again["ran"]) == (2, 0)


@pytest.mark.long
def test_workers_compile_a_core_once(tmp_path, monkeypatch):
    log, wrapper = tmp_path / "compiled", tmp_path / "counting"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *loop.cc*) echo >> "{log}";; esac\n'
        f'exec {shlex.join(find_compiler())} "$@"\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", str(wrapper))
    grid = ("--weight-bits", 8, "--dead-zone", "0-2")
    result = adaline_json("sweep", "and", *grid, "--jobs", 3, "--engine", "compiled")
    assert [point["engine"] for point in result["points"]] == ["compiled"] * 3
    assert log.read_text() == "\n"
