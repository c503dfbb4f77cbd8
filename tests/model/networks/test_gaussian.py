import json

import numpy as np
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from adaline_model.errors import InputError
from adaline_model.networks.answers import Contest
from adaline_model.networks.classifier import Classifier, SummerChoices
from adaline_model.networks.gaussian import GaussianRule
from adaline_model.networks.quadratic import QuadraticSummer
from adaline_model.tables.loading import load
from tests.support import CASES


def fitted(source, ridge=None, **choices):
    table = load(source, multiclass=True, real=True)
    return table, Classifier.fitted(table, SummerChoices(**choices), ridge)


def differing(table, classifier):
    answers = classifier.summer.answer(classifier.codes(table.x)[0]).classes
    return np.mean(answers != classifier.rule.classify(table.x))


def blobs(rows=60, features=3):
    classes = np.arange(rows) % 2
    return np.random.default_rng(0).normal(size=(rows, features)) + 3 * classes[:, None], classes


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer"])
def test_the_rule_is_scikit_learns_and_fixed_point_stays_close(name):
    table, classifier = fitted(name)
    peer = QuadraticDiscriminantAnalysis(tol=1e-12).fit(table.x, table.classes)
    for place, scalings in enumerate(peer.scalings_):
        # Releases divide by r or by r − 1; the total variance shows which, and ours is r.
        scalings *= table.x[table.classes == place].var(axis=0).sum() / scalings.sum()
    assert (classifier.rule.classify(table.x) == peer.predict(table.x)).all()
    posteriors = classifier.rule.posteriors(table.x)
    assert posteriors == pytest.approx(peer.predict_proba(table.x), abs=1e-7)
    assert classifier.rule.regularised == ()
    assert (classifier.summer.input_bits, classifier.summer.coefficient_bits) == (12, 18)
    assert differing(table, classifier) <= 0.01


def test_the_discriminants_are_the_scores_multiplied_out():
    table, classifier = fitted("wine")
    squares, linear, constant = classifier.rule.discriminants()
    u = classifier.rule.scaled(table.x)
    multiplied = np.einsum("rp,kpq,rq->rk", u, squares, u) + u @ linear.T + constant
    assert multiplied == pytest.approx(classifier.rule.scores(table.x))


@pytest.mark.parametrize("factor", [1e-200, 1e-9, 1e12, 1e300])
def test_units_do_not_matter(factor):
    x, classes = blobs()
    usual = GaussianRule.estimate(x, classes).posteriors(x)
    x[:, 0] *= factor
    assert GaussianRule.estimate(x, classes).posteriors(x) == pytest.approx(usual)


@pytest.mark.parametrize(
    ("spoil", "regularised"),
    [
        (lambda x, c: (np.c_[x, x[:, 0] + x[:, 1]], c), (0, 1)),
        (lambda x, c: (np.c_[x, np.where(c, 0.1, x[:, 0] ** 2)], c), (1,)),
        (lambda x, c: (np.c_[x, 0.1 + c / 3], c), (0, 1)),
        (lambda x, c: (np.r_[x, [[9, 9, -9]]], np.r_[c, 2]), (2,)),
        (lambda x, c: (x[:4], c[:4]), (0, 1)),
    ],
    ids=["dependent", "constant in one class", "constant in each", "one row", "too few rows"],
)
def test_a_singular_covariance_is_regularised_and_still_classifies(spoil, regularised):
    table, classifier = fitted(spoil(*blobs()))
    assert classifier.rule.regularised == regularised
    assert np.mean(classifier.rule.classify(table.x) == table.classes) > 0.95
    assert differing(table, classifier) == 0
    with pytest.raises(InputError, match="singular; raise --regularise"):
        fitted(spoil(*blobs()), ridge=0)


def test_widths_grow_when_the_usual_ones_change_too_many_rows():
    x, classes = blobs(200, 2)
    x[:, 1] = x[:, 0] = x[:, 0] - 3 * classes
    x[:, 1] += (np.random.default_rng(1).normal(size=200) + 2 * classes) * 2e-3
    assert differing(*fitted((x, classes), input_bits=12, coefficient_bits=18)) > 0.01
    assert differing(*fitted((x, classes))) <= 0.01


@pytest.mark.parametrize("far", [99999, -1e9])
def test_one_wild_value_does_not_cost_the_other_rows_their_resolution(far):
    x, classes = blobs(200, 2)
    x[:, 1] -= 3 * classes
    x[0, 0], x[1, 0] = far, 2 * far
    x[2, 1] = far
    x, classes = np.r_[x, blobs(100, 2)[0] / 2 - 3], np.r_[classes, [2] * 100]
    table, classifier = fitted((x, classes))
    assert differing(table, classifier) <= 0.01
    assert classifier.codes(x)[1][:3].all()
    usual = GaussianRule.estimate(x, classes)
    assert (classifier.rule.classify(x) == usual.classify(x)).all()


def spread_out(means, deviations, seed=0):
    """200 rows a class. The classes differ only in the first of two features."""
    classes = np.arange(200 * len(means)) % len(means)
    x = np.random.default_rng(seed).normal(size=(len(classes), 2))
    x[:, 0] = x[:, 0] * np.take(deviations, classes) + np.take(means, classes)
    return x, classes


@pytest.mark.parametrize(
    ("means", "deviations"),
    [
        ((60, 120, 5e7), (13, 22, 1e7)),
        ((60, 120, 5e11), (13, 22, 1e11)),
        ((0, 4, 0), (1, 1, 1e9)),
        ((-1e-6, 1e-6, 30), (1e-6, 1e-6, 5)),
        ((0, 3, 1e3, 1e9), (1, 1, 1e2, 1e8)),
    ],
)
def test_classes_of_very_different_spread_stay_close_to_floating_point(means, deviations):
    table, classifier = fitted(spread_out(means, deviations))
    assert differing(table, classifier) <= 0.01
    assert (
        differing(
            load(spread_out(means, deviations, seed=1), multiclass=True, real=True), classifier
        )
        <= 0.01
    )
    usual = GaussianRule.estimate(table.x, table.classes)
    assert classifier.rule.posteriors(table.x) == pytest.approx(usual.posteriors(table.x), abs=1e-4)


def test_two_narrow_classes_beside_a_wide_one_are_told_apart():
    table, classifier = fitted(CASES / "bayes-spreads.csv")
    answers = classifier.summer.answer(classifier.codes(table.x)[0]).classes
    assert (classifier.rule.classify(table.x) == table.classes).sum() == 290
    assert (answers == table.classes).sum() >= 288


@pytest.mark.parametrize("seed", range(4))
def test_heavy_tails_stay_close_to_floating_point(seed):
    x, classes = spread_out((-5, -2, 0, 3), (1, 1, 1.5, 2.5), seed)
    assert differing(*fitted((np.exp(x), classes))) <= 0.01


@pytest.mark.parametrize("choices", [{}, {"input_bits": 24}])
def test_classes_that_no_width_resolves_are_refused(choices):
    with pytest.raises(InputError, match="at every width, fixed point changes the class of 2"):
        fitted(spread_out((0, 5, 1e12, 1.5e12), (1, 1, 1e11, 1e11)), **choices)


def test_equal_classes_tie():
    x = np.tile(blobs()[0], (2, 1))
    table, classifier = fitted((x, np.arange(120) // 60))
    assert classifier.summer.answer(classifier.codes(table.x)[0]).tie.all()
    assert differing(table, classifier) == 0


def test_values_too_far_apart_for_floats_are_refused():
    with pytest.raises(InputError, match="more than 1e308 apart"):
        GaussianRule.estimate(np.array([[1e308], [-1.7e308]]), np.array([0, 1]))


def test_values_far_out_are_clamped_and_named():
    _, classifier = fitted(blobs())
    far = np.array([[0, 0, 0], [1e308, -1e308, 0]])
    codes, clipped = classifier.codes(far)
    assert codes[1, :2].tolist() == [2047, -2048]
    assert clipped.tolist() == [False, True]
    assert np.isfinite(classifier.rule.posteriors(far)).all()


def test_the_order_of_the_terms():
    row = (1, 10, 100, 1000, 10000)
    summer = QuadraticSummer(
        inputs=2, input_bits=4, coefficient_bits=16, coefficients=(row,), constants=(-7,)
    )
    assert summer.answer([[2, -3]]).sums.item() == -7 + 4 * (2 - 30) + 400 - 6000 + 90000


def test_largest_wins_names_the_first_of_a_tie():
    contest = Contest.of(np.array([[1, 5, 5], [1, 1, 5], [-2, -3, -4]]))
    assert (contest.winner.tolist(), contest.classes.tolist()) == ([1, 2, 0], [-1, 2, 0])
    assert Contest.of(np.array([[-1], [0], [1]])).classes.tolist() == [0, -1, 1]


def test_widths_whose_sum_could_overflow_are_refused():
    with pytest.raises(InputError, match="past the limit of 64; lower --input-bits"):
        fitted("iris", input_bits=24, coefficient_bits=40)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d["summer"]["coefficients"][1].pop(), "sum 2 needs .* 14 coefficients"),
        (lambda d: d["summer"].update(coefficient_bits=8), "coefficient 1 of sum 1"),
        (lambda d: d["rule"]["means"].pop(), "the means must be 3 × 4 numbers"),
        (lambda d: d["rule"].update(scales=[0, 1, 1, 1]), "must be positive"),
        (lambda d: d["rule"].update(regularised=[7]), "a regularised class"),
        (lambda d: d["encoding"]["label"]["classes"].pop(), "differ in their classes"),
        (lambda d: d.pop("summer"), "missing required field `summer`"),
    ],
)
def test_saving_loses_nothing_and_damage_is_named(tmp_path, damage, message):
    table, classifier = fitted("iris")
    path = classifier.save(tmp_path)
    again = Classifier.load(tmp_path)
    assert (again.summer, again.encoding) == (classifier.summer, classifier.encoding)
    assert (again.rule.scores(table.x) == classifier.rule.scores(table.x)).all()
    damage(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"gaussian.json is damaged.*{message}"):
        Classifier.load(path)
