"""Public files, unedited, against answers that were worked out apart from this code."""

import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.separability.verdict import decide
from adaline_model.tables.loading import load, load_outputs
from adaline_model.tables.selection import Selection
from tests.support import public_data


def least_squares_errors(z):
    weights = np.linalg.lstsq(z.astype(float), np.ones(len(z)))[0]
    return int((z @ weights <= 0).sum())


@pytest.mark.parametrize(
    ("name", "options", "shape", "separable", "errors"),
    [
        ("house-votes-84.data", {"label": 1}, (435, 48), True, 17),
        ("vote.arff", {}, (435, 48), True, 17),
        ("agaricus-lepiota.data", {"label": 1}, (8124, 111), True, 0),
        ("optdigits.tes", {"threshold": 8, "classes": "3,8"}, (357, 64), True, 5),
        ("optdigits.tes", {"threshold": 8, "positive": 0}, (1797, 64), True, 9),
        ("optdigits.tes", {"threshold": 8, "positive": 8}, (1797, 64), False, 90),
        ("semeion.data", {"label": 257, "ignore": "258-266"}, (1593, 256), True, 11),
        ("monks-3.test", {"label": 1}, (432, 11), True, 12),
        ("monks-3.train", {"label": 1}, (122, 11), False, 8),
        ("spect.train.arff", {"label": 1}, (80, 22), False, 14),
        ("tic-tac-toe.arff", {}, (958, 27), False, 16),
    ],
)
def test_tables(name, options, shape, separable, errors):
    patterns = load(public_data(f"uci/{name}"), Selection(**options)).patterns
    assert patterns.x.shape == shape
    assert decide(patterns).separable == separable
    assert least_squares_errors(patterns.z) == errors


def test_arff_files_as_weka_reads_them():
    assert len(load(public_data("uci/breast.w.arff")).rows) == 699
    vowels = public_data("uci/vowel.arff")
    assert np.bincount(load(vowels, multiclass=True).classes).tolist() == [90] * 11
    assert len(load(vowels, Selection(classes="hid,had")).rows) == 180


def test_mnist_as_published():
    files = tuple(public_data(f"mnist/t10k-{n}-ubyte.gz") for n in ("images-idx3", "labels-idx1"))
    data, known = (
        load(files, Selection(threshold=77), multiclass=True),
        np.load(public_data("mnist/test.npz")),
    )
    assert ((data.x > 0) == known["x"].reshape(10_000, 784)).all()
    assert (data.classes == known["y"]).all()
    assert data.encoding.image_shape == (28, 28)


def test_semeion_has_a_one_hot_label():
    path = public_data("uci/semeion.data")
    with pytest.raises(InputError, match="--label 257-266"):
        load(path, Selection(label=260))
    data = load(path, Selection(label="257-266", positive=0))
    assert (data.x.shape, least_squares_errors(data.patterns.z)) == ((1593, 256), 11)


def test_sonar_as_real_values():
    data = load(public_data("uci/sonar.csv"), multiclass=True, real=True)
    assert data.x.shape == (208, 60)
    assert least_squares_errors(np.c_[np.ones(208), data.x] * data.labels[:, None]) == 20


@pytest.mark.parametrize(
    ("training", "later", "options", "rows"),
    [
        ("monks-3.train", "monks-3.test", {"label": 1}, 432),
        ("spect.train.arff", "spect.test.arff", {"label": 1}, 187),
        ("optdigits.tra", "optdigits.tes", {"threshold": 8, "classes": "3,8"}, 357),
        ("house-votes-84.data", "vote.arff", {"label": 1}, 435),
    ],
)
def test_held_out_files_need_no_options(training, later, options, rows):
    encoding = load(public_data(f"uci/{training}"), Selection(**options)).encoding
    held_out = load(public_data(f"uci/{later}"), encoding=encoding).patterns
    alone = load(public_data(f"uci/{later}"), Selection(**({} if "vote" in later else options)))
    assert len(held_out) == rows
    assert (held_out.z == alone.patterns.z).all()


@pytest.mark.parametrize(
    ("name", "separable", "cared_for"),
    [
        ("espresso/xor5.pla", [], []),
        ("espresso/con1.pla", [], []),
        ("espresso/9sym.pla", [], []),
        ("espresso/rd53.pla", [1], [32]),
        ("espresso/inc.pla", [7, 9], [112, 128]),
        ("espresso/dekoder", [3, 5, 6], [10, 10, 10]),
        ("espresso/mytest", [1, 2], [3, 3]),
        ("espresso/newtag", [1], [256]),
        ("iwls2022/ex00.truth", [], []),
        ("iwls2022/ex10.truth", [1], [32]),
        ("iwls2022/ex13.truth", [1], [2048]),
        ("iwls2022/ex16.truth", [1, 2, 3, 4, 5], [32] * 5),
    ],
)
def test_logic_files(name, separable, cared_for):
    outputs = [data.patterns for data in load_outputs(public_data(name))]
    assert [n for n, patterns in enumerate(outputs, 1) if decide(patterns).separable] == separable
    assert [len(outputs[number - 1]) for number in separable] == cared_for


def test_o64_is_refused():
    with pytest.raises(InputError, match="130 inputs"):
        load(public_data("espresso/o64.pla"))
