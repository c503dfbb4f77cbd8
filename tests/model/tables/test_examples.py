import shlex
import sys

import pytest
from sklearn.datasets import load_digits

from adaline_model.errors import ToolError
from adaline_model.separability.verdict import decide
from adaline_model.tables.examples import EXAMPLES, FAMILIES
from adaline_model.tables.loading import load
from adaline_model.tables.selection import Selection
from tests.model.tables.samples import shown
from tests.support import adaline, adaline_json, case


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("and", "0x8"),
        ("or", "0xE"),
        ("nand", "0x7"),
        ("nor3", "0x01"),
        ("XOR", "0x6"),
        ("xnor", "0x9"),
        ("majority", "0xE8"),
        ("parity5", "0x96696996"),
    ],
)
def test_functions(name, table):
    assert shown(load(name)) == shown(load(table))


def test_the_trap_is_the_known_case():
    assert (load("least-squares-trap").patterns.z == case("least-squares-trap.csv").z).all()


def test_letters_are_separable_images():
    data = load("letters")
    assert data.encoding.image_shape == (4, 4)
    assert decide(data.patterns).separable


def test_digits():
    data = load("digits", Selection(threshold=8, classes="3,8"))
    assert (data.patterns.x.shape, data.encoding.image_shape) == ((357, 64), (8, 8))


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_has_two_classes_with_its_options(name):
    answer = adaline_json("separability", name, *shlex.split(EXAMPLES[name].options))
    assert answer["patterns"] > 1


def test_the_command_lists_them_all():
    listed = {line.split()[0] for line in adaline("examples").stdout.splitlines() if line}
    assert listed >= {*EXAMPLES, *FAMILIES}


def test_a_file_wins_over_an_example_but_a_folder_does_not(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved("a,y\n0,1\n1,0\n", "xor")
    (tmp_path / "and").mkdir()
    assert (len(load("xor").patterns), len(load("and").patterns)) == (2, 4)


def test_the_digits_are_scikit_learns():
    digits = load_digits()
    dataset = load("digits", Selection(threshold=8, positive="8"))
    assert ((dataset.x > 0) == (digits.data >= 8)).all()
    assert ((dataset.labels > 0) == (digits.target == 8)).all()


def test_a_missing_extra_gets_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ToolError, match=r"pip install 'adaline-hdl\[datasets\]'"):
        load("iris")
