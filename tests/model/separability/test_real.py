from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.separability.real import RealPatterns, check_real_size, decide_real
from adaline_model.separability.verdict import decide
from adaline_model.terms import PRODUCTS
from tests.model.separability.sets import partial_table, proves


def separates(weights, x, labels):
    sums = (
        weights[0] + sum(w * Fraction(v) for w, v in zip(weights[1:], row, strict=True))
        for row in x
    )
    return all(total * label > 0 for total, label in zip(sums, labels, strict=True))


@pytest.mark.parametrize("number", [str, float, Decimal, Fraction])
def test_decimals_are_taken_as_written(number):
    """The middle point is on the line between the others, though not in binary floats."""
    x = [[number(a), number(b)] for a, b in [("0.1", "0.3"), ("0.2", "0.6"), ("0.3", "0.9")]]
    assert decide_real(RealPatterns(x, [1, -1, 1])).multipliers == {1: 1, 2: 2, 3: 1}


def test_a_difference_in_the_fortieth_digit_separates():
    x, labels = [["0.1", "0.3"], ["0.2", "0.6" + "0" * 38 + "1"], ["0.3", "0.9"]], [1, -1, 1]
    assert separates(decide_real(RealPatterns(x, labels)).weights, x, labels)


def test_columns_of_any_size_and_offset():
    random = np.random.default_rng(0)
    plain = random.integers(-99, 99, (80, 3))
    labels = np.where(plain @ [3, -2, 5] > 0, 1, -1).tolist()
    x = [[f"{a}e-300", f"{b + 10**15}", f"{c}e300", "7"] for a, b, c in plain.tolist()]
    assert separates(decide_real(RealPatterns(x, labels)).weights, x, labels)


def test_moving_and_scaling_bits_keeps_the_verdict():
    for seed in range(60):
        bits = partial_table(seed)
        real = RealPatterns(bits.x * 0.25 + 3, bits.labels)
        verdict = decide_real(real)
        assert verdict.separable == decide(bits).separable
        assert proves(real, verdict)


def test_equal_rows_with_opposite_labels_are_named():
    patterns = RealPatterns([["1"], ["2.5"], ["3"], ["2.50"]], [1, -1, 1, 1], rows=[2, 4, 6, 8])
    assert decide_real(patterns).multipliers == {4: 1, 8: 1}


def test_quadratic_terms_include_the_squares():
    patterns = RealPatterns([["0.1"], ["0.2"], ["0.3"]], [1, -1, 1])
    assert not decide_real(patterns).separable
    weights = decide_real(patterns.terms(PRODUCTS)).weights
    assert separates(weights, [["0.1", "0.01"], ["0.2", "0.04"], ["0.3", "0.09"]], [1, -1, 1])


@pytest.mark.parametrize(
    ("x", "complaint"),
    [
        ([["1"], ["abc"]], "not a number"),
        ([[1], [float("nan")]], "not a finite number"),
        ([["1"], ["1e999999999"]], "400 digits"),
        ([["1"], ["1", "2"]], "one length"),
        ([["1"]], "1 patterns need 1 labels"),
        ([], "no patterns"),
    ],
)
def test_bad_values_are_refused(x, complaint):
    with pytest.raises(InputError, match=complaint):
        RealPatterns(x, [1, -1])


def test_too_many_values_are_refused():
    with pytest.raises(InputError, match=r"2\^23"):
        check_real_size(2**20, 9)
