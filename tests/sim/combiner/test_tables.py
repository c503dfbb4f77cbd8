"""`adaline run` on samples: two classes, a numeric label, and textbook units."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaline_sim import AdalineRegressor, Choices, Selection, load_circuit, recognise, run
from tests.sim.reports.pages import Page
from tests.support import adaline, adaline_json

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 3)) * [1, 1000, 0.01] + [5, -3000, 0]
Y = X @ [2, 0.004, -300] + 7 + RNG.normal(size=80) / 10
REGRESS = Selection(regress=True)


def test_iris_has_five_weights_and_learns_within_the_proved_bound(tmp_path):
    result = adaline_json(
        "run", "iris", "--positive", "setosa", "--input-bits", 8, "--out", tmp_path
    )
    assert (len(result["weights"]), result["prediction"], result["right"]) == (5, "learns", 150)
    assert 0 < result["updates"] <= result["update_bound"]
    x = load_circuit(tmp_path).task.read("iris", Selection()).x
    sums = x @ result["real_weights"][1:] + result["real_weights"][0]
    assert (sums > 0).tolist() == [True] * 50 + [False] * 100
    assert adaline_json("run", "iris", "--from", tmp_path)["updates"] == 0


def test_the_verdict_is_on_the_samples():
    close = ([[0.0], [0.501], [0.502], [1.0]], [0, 0, 1, 1])
    coarse, fine = (
        run(close, choices=Choices(input_bits=bits), epochs=2, engine="model").summary()
        for bits in (4, 16)
    )
    assert (coarse["prediction"], coarse["parameters"]["rule"]) == ("cannot-learn", "lms")
    assert (fine["prediction"], fine["parameters"]["rule"]) == ("learns", "gated")


@pytest.mark.parametrize("seed", range(12))
def test_a_gated_rule_keeps_to_what_was_proved(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 3))
    sums = x @ rng.normal(size=3) + 0.2
    choices = Choices(
        input_bits=(3, 8, 16, 24)[seed % 4], rule=("gated", "gated", "increment")[seed % 3]
    )
    clear = np.abs(sums) > 0.4
    result = run((x[clear], sums[clear] > 0), choices=choices, engine="model").agreed()
    assert result.score.learned == result.summary()["separable"]
    assert result.summary()["prediction"] in ("learns", "cannot-learn")


def test_the_quadratic_summer_learns_a_ring_in_the_rtl():
    x = np.random.default_rng(1).uniform(-2, 4, (60, 2))
    radius = np.hypot(*(x - 1).T)
    ring = (x[abs(radius - 2) > 0.5], radius[abs(radius - 2) > 0.5] < 2)
    result = run(ring, choices=Choices(input_bits=6, quadratic=True)).agreed()
    assert result.score.learned
    assert len(result.weights) == 6


def test_regression_ends_at_least_squares_in_the_datas_units(tmp_path):
    result = run((X, Y), REGRESS, out=tmp_path, report=tmp_path / "page.html").agreed()
    fitted, summary = LinearRegression().fit(X, Y), result.summary()
    assert summary["real_weights"] == pytest.approx([fitted.intercept_, *fitted.coef_], rel=5e-3)
    assert summary["mean_square_error"] < 1.01 * np.mean((fitted.predict(X) - Y) ** 2)
    assert "least squares reaches" in Page((tmp_path / "page.html").read_text("utf-8")).text
    # Twice as far out as any row of training.
    later = X.mean(axis=0) + 2 * (X - X.mean(axis=0))
    answers = recognise(tmp_path, later, engine="model").recognition.answers
    assert answers == pytest.approx(fitted.predict(later), abs=0.1)


def test_quadratic_weights_are_in_the_datas_units():
    x = np.random.default_rng(2).uniform(1, 3, (50, 2))
    y = 1 - 2 * x[:, 0] + 3 * x[:, 0] ** 2 + 0.5 * x[:, 0] * x[:, 1]
    result = run((x, y), REGRESS, choices=Choices(quadratic=True), engine="model")
    assert result.summary()["real_weights"] == pytest.approx([1, -2, 0, 3, 0.5, 0], abs=0.06)


def test_categories_stay_signs_and_need_no_multiplier(tmp_path):
    rows = [(town, lift) for town in "abc" for lift in ("no", "yes")] * 3
    lines = (f"{t},{lift},{100 + 30 * (t == 'b') + 7 * (lift == 'yes')}\n" for t, lift in rows)
    (path := tmp_path / "rent.csv").write_text("town,lift,rent\n" + "".join(lines))
    assert "--regress" in adaline("run", path, status=2).output
    result = run(path, REGRESS, split=0.25, engine="model")
    assert result.held_out.figures["mean_square_error"] < 1e-3
    assert " * " not in result.circuit.verilog()


def test_the_trace_is_the_hand_calculation(tmp_path):
    (path := tmp_path / "or.csv").write_text("a,b,t\n1,1,1\n1,-1,1\n-1,1,1\n-1,-1,-1\n")
    options = ("--learning-rate", 0.1, "--weights", "0.1,0.1,0.1", "--trace", "--epochs", 5)
    lines = adaline("run", path, *options).output.splitlines()
    assert lines[0].split() == [
        "epoch",
        "row",
        "inputs",
        "target",
        "sum",
        "error",
        "error²",
        "weights",
    ]
    w = np.full(3, 0.1)
    for line, (*x, t) in zip(
        lines[1:21], np.loadtxt(path, skiprows=1, delimiter=",").tolist() * 5, strict=True
    ):
        total = w @ [1, *x]
        w += 0.1 * (t - total) * np.array([1, *x])
        wanted = [*x, t, total, t - total, (t - total) ** 2, *w]
        assert line.split()[2:] == [f"{value:.3f}" for value in wanted]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--regress --positive setosa", "leave out --positive"),
        ("--regress", "is not a number"),
        ("--positive setosa --rule nlms", "adaline filter"),
        ("--positive setosa --learning-rate 0.1 --weights 1,2", "needs 5 numbers"),
        ("--positive setosa --weights 0.1,0.2", "--learning-rate"),
        ("--positive setosa --input-bits 25", "2 to 24"),
    ],
)
def test_what_does_not_go_together_is_named(options, message):
    assert message in adaline("run", "iris", *options.split(), status=2).output


def test_a_learning_rate_that_is_too_high_is_named():
    options = ("--positive", "setosa", "--learning-rate", 0.5, "--epochs", 1)
    assert "unstable" in adaline("run", "iris", *options).output


def test_the_regressor_answers_from_the_rtl():
    regressor = AdalineRegressor(epochs=20).fit(X, Y)
    assert regressor.run_.engine != "model"
    assert regressor.predict(X) == pytest.approx(
        X @ regressor.coef_ + regressor.intercept_, abs=0.01
    )
    assert regressor.score(X, Y) > 0.999


@pytest.mark.long
@parametrize_with_checks([AdalineRegressor(engine="model", epochs=20)])
def test_the_regressor_keeps_scikit_learns_rules(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)
