"""`adaline sweep` on samples."""

import numpy as np

from adaline_sim import Selection, sweep
from adaline_sim.sweeps.grid import Grid
from tests.support import adaline_json


def test_a_sweep_of_filters_shows_how_many_taps_are_needed(tmp_path):
    x = np.random.default_rng(0).normal(size=300)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "d.npy", np.convolve(x, [0.5, 0.4])[:300] + np.sin(np.arange(300)) / 100)
    command = ("sweep", tmp_path / "x.npy", "--desired", tmp_path / "d.npy", "--taps", "1,2")
    files = ("--out", tmp_path / "out", "--report", tmp_path / "page.html", "--jobs", 1)
    result = adaline_json(*command, "--rule", "nlms", "--engine", "python", *files)
    short, enough = result["points"]
    assert (short["taps"], enough["rule"], result["agrees"]) == (1, "nlms", True)
    assert short["reduction_db"] < 5 < 35 < enough["reduction_db"]
    again = adaline_json(*command, "--rule", "nlms", "--engine", "python", *files)
    assert (again["reused"], again["points"]) == (2, result["points"])


def test_a_sweep_of_sample_widths_on_a_table():
    x = np.random.default_rng(0).uniform(size=(40, 2))
    options = dict(grid=Grid(input_bits="3,10"), epochs=6, jobs=1, engine="python", split=0.25)
    coarse, fine = sweep((x, x @ [3, -2]), Selection(regress=True), **options).summary()["points"]
    assert coarse["test_reduction_db"] + 15 < fine["test_reduction_db"]
    classes = sweep((x, x[:, 0] > 0.5), **options).summary()["points"]
    assert [point["input_bits"] for point in classes] == [3, 10]
    assert classes[1]["accuracy"] > 0.8
