from fractions import Fraction

import pytest

from adaline_model.errors import InputError
from adaline_model.tables.loading import load, load_held_out
from adaline_model.tables.selection import Selection

TABLE = "id;a;b;kind\n1;0,1;yes;cat\n2;−2,50;no;dog\n3;0,30000000000000000001;no;eel\n"


def test_values_are_kept_exactly_as_written(saved):
    data = load(saved(TABLE), multiclass=True, real=True)
    assert (data.encoding.input_names, data.encoding.class_names) == (
        ("a", "b"),
        ("cat", "dog", "eel"),
    )
    assert data.x.tolist() == [[0.1, 1], [-2.5, 0], [0.3, 0]]
    third = Fraction(3, 10) + Fraction(1, 10**20)
    assert data.exact == [(Fraction(1, 10), 1), (Fraction(-5, 2), 0), (third, 0)]
    with pytest.raises(InputError, match="3 classes"):
        data.labels  # noqa: B018


def test_two_classes_of_three(saved):
    data = load(saved(TABLE), Selection(classes="dog,cat"), multiclass=True, real=True)
    assert (data.labels.tolist(), data.rows.tolist()) == ([1, -1], [1, 2])


def test_a_later_file_is_matched_by_name(saved):
    encoding = load(saved(TABLE), multiclass=True, real=True).encoding
    later = load_held_out(saved("kind,B,A\neel,1,7.5\n"), Selection(), encoding)
    assert (later.x.tolist(), later.classes.tolist()) == ([[7.5, 1]], [2])
    unlabelled = load_held_out(saved("b,a\n0,2\n"), Selection(), encoding)
    assert unlabelled.x.tolist() == [[2, 0]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("?", "row 2, .* missing"), ("red", "row 2, .* not a number"), ("1e-99999999", "exponent")],
)
def test_what_is_no_real_value(saved, cell, message):
    with pytest.raises(InputError, match=message):
        load(saved(f"a,y\n1.5,0\n{cell},1\n1.5,1\n"), multiclass=True, real=True).exact  # noqa: B018
