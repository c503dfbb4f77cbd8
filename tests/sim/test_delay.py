"""`--delay`, from the command line to the exported Verilog."""

import numpy as np
import pytest

from adaline_model.parameters import Geometry, Settings
from adaline_model.patterns import PatternSet
from adaline_sim.bench import open_bench
from adaline_sim.traffic import Pattern, Traffic
from tests.hdl.export.verilog_tools import icarus, lint
from tests.support import adaline, adaline_json

SMALL = ("--inputs", 3, "--weight-bits", 6, "--rule", "increment")


def test_the_rtl_and_the_model_alone_end_with_the_same_weights():
    rtl, model, prompt = (
        adaline_json("run", "letters", "--rule", "increment", "--engine", engine, "--delay", delay)
        for engine, delay in (("python", 3), ("model", 3), ("model", 0))
    )
    assert (rtl["agrees"], rtl["parameters"]["delay"]) == (True, 3)
    assert (rtl["weights"], rtl["epochs"]) == (model["weights"], model["epochs"])
    assert rtl["weights"] != prompt["weights"]


def test_a_full_pipeline_updates_in_every_clock_and_stalls_change_no_value():
    geometry = Geometry(inputs=4, weight_bits=12, stages=4, delay=5)
    settings = Settings(rule="lms", dead_zone=0, target=1000, shift=6)
    rng = np.random.default_rng(0)
    patterns = [Pattern(rng.choice([-1, 1], 4), int(rng.choice([-1, 1]))) for _ in range(40)]
    with open_bench(geometry, settings, "python") as bench:
        steps = bench.run(Traffic(patterns=patterns)).steps
        assert all(step.delta for step in steps)
        assert bench.cycles == 40 + 6
        bench.reset()
        stalls = {"i": rng.random(23) < 0.7, "o": rng.random(19) < 0.5}
        assert bench.run(Traffic(patterns=patterns, stalls=stalls)).steps == steps
        bench.scoreboard.assert_clean()


def test_an_epoch_with_no_update_on_stale_weights_is_not_convergence():
    geometry = Geometry(inputs=1, weight_bits=6, delay=6)
    settings = Settings(rule="increment", dead_zone=0, target=1, shift=0)
    with open_bench(geometry, settings, "python") as bench:
        bench.load_weights((1, 1))
        bench.present([[1]] * 3, np.int8([-1] * 3))
        easy = PatternSet([[1]], [1])
        assert bench.train(easy, 1)[:3] == (1, 0, False)
        assert bench.train(easy, 100).converged
        assert bench.recognise(easy.x)["verdict"].tolist() == [1]
        bench.scoreboard.assert_clean()


def test_the_plain_bench_passes_the_export_and_fails_another_delay(tmp_path):
    adaline("export", *SMALL, "--delay", 8, "--out", tmp_path)
    assert icarus(tmp_path, "adaline_tb.v", "adaline.v").stdout.startswith("PASS")
    lint(tmp_path, "adaline")
    for delay in (7, 9):
        adaline("export", *SMALL, "--delay", delay, "--out", tmp_path / "other")
        assert icarus(tmp_path, "adaline_tb.v", "other/adaline.v").stdout.startswith("FAIL: vector")


def test_the_cocotb_benches_pass(tmp_path):
    assert adaline_json("verify", *SMALL, "--delay", 3, "--out", tmp_path)["failed"] == 0


@pytest.mark.parametrize(
    "command",
    [
        ("run", "letters", "--trace"),
        ("run", "four-letters", "--multiclass"),
        ("run", "xor", "--hidden", 2),
        ("export", "--taps", 3, "--entries", 2),
    ],
)
def test_what_cannot_keep_a_delay_is_refused(tmp_path, command):
    assert "--delay" in adaline(*command, "--delay", 2, "--out", tmp_path, status=2).stderr
