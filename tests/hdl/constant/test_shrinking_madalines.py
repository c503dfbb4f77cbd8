"""A MADALINE in ROM with narrower weights, which must name the same classes."""

import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.sizing.narrow_madaline import narrowest_madaline
from adaline_sim import Selection, load_circuit, open_bench
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.madaline import MadalineCircuit
from tests.sim.networks.samples import small_madaline
from tests.support import adaline


@pytest.fixture(scope="module")
def strokes(tmp_path_factory):
    """Noisy images of a bar, which lies or stands. Enough of them for some to need mending."""
    rng, file = np.random.default_rng(0), tmp_path_factory.mktemp("data") / "strokes.npz"
    images, stands = rng.normal(size=(600, 4, 4)), np.arange(600) % 2
    for image, turned in zip(images, stands, strict=True):
        (image.T if turned else image)[rng.integers(4)] += 3
    np.savez(file, x=images.reshape(600, -1), y=stands)
    return file


@pytest.mark.parametrize(
    "options",
    [
        "--threshold 1.5",
        "--input-bits 4",
        "--threshold 1.5 --shape 4x4 --kernel 2",
        "--input-bits 4 --shape 4x4 --kernel 2",
    ],
)
def test_the_narrower_gates_answer_as_the_saved_madaline(strokes, options, tmp_path):
    training = "--hidden", 12, "--epochs", 20, "--engine", "model", *options.split()
    adaline("run", strokes, *training, "--out", tmp_path)
    saved, shrunk = load_circuit(tmp_path), Build(shrink=strokes).circuit(tmp_path)
    x, _ = saved.task.inputs(saved.task.read(strokes, Selection()))
    wanted, got = (each.follow(each.model(), x, None, None) for each in (saved, shrunk))
    decided = wanted["tie"] == 0
    assert np.array_equal(got["winner"][decided], wanted["winner"][decided])
    assert not got["tie"][decided].any()
    with open_bench(shrunk, None, "python") as bench:
        assert np.array_equal(bench.recognise(x[:3])["winner"], got["winner"][:3])
    bench.scoreboard.assert_clean()
    assert shrunk.madaline.geometry.weight_bits < saved.madaline.geometry.weight_bits
    assert f"the {decided.sum()} patterns given" in shrunk.sheet.sections()["Operation"]


def test_a_madaline_that_names_no_class_is_refused():
    circuit = MadalineCircuit(small_madaline())
    blank = circuit.with_weights([[0] * len(row) for row in circuit.weight_rows])
    with pytest.raises(InputError, match="names no class"):
        narrowest_madaline(blank.madaline, np.ones((3, 5), np.int8))
