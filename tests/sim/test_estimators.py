import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

import adaline_hdl
import adaline_model
import adaline_sim
from adaline_sim import AdalineClassifier, Disagreement, MadalineClassifier, recognise
from tests.hdl.export.verilog_tools import icarus
from tests.sim import faults

PLAY = pd.DataFrame(
    {"sky": ["sun", "sun", "rain", "rain", "fog", "fog"], "y": [1, 0, 1, 0, 0, 1], "id": range(6)}
)
PLAYED = np.array(["out", "out", "in", "in", "out", "in"])


@parametrize_with_checks(
    [
        AdalineClassifier(engine="model", epochs=20),
        MadalineClassifier(32, engine="model", epochs=10),
    ]
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("labels", [PLAYED, PLAYED == "in", [7, 7, -2, -2, 30, 30]])
def test_the_rtl_answers_in_the_callers_labels_and_as_the_model_does(labels):
    fitted = AdalineClassifier(epochs=30).fit(PLAY, labels)
    modelled = AdalineClassifier(epochs=30, engine="model").fit(PLAY, labels)
    assert fitted.run_.scoreboard.comparisons > 100
    assert fitted.predict(PLAY).tolist() == list(labels)
    assert fitted.decision_function(PLAY).tolist() == modelled.decision_function(PLAY).tolist()
    assert fitted.errors_.tolist() == modelled.errors_.tolist()


def test_a_fitted_one_becomes_verilog_and_a_saved_file_with_the_same_answers(tmp_path):
    fitted = AdalineClassifier(dead_zone=9).fit(PLAY, PLAYED)
    later = pd.DataFrame({"sky": ["fog", "rain", "sun"], "y": [1, 0, 1], "id": [0.5, 3, 9]})
    saved = recognise(fitted.save(tmp_path), later)
    assert saved.recognition.answers == fitted.predict(later).tolist()
    module, _, bench, _ = fitted.export(tmp_path)
    assert icarus(tmp_path, module.name, bench.name).returncode == 0


def test_partial_fit_learns_a_row_at_a_time():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["no", "no", "no", "yes"]
    online = AdalineClassifier(engine="model")
    for row in range(40):
        online.partial_fit([x[row % 4]], [y[row % 4]], classes=["yes", "no"])
    assert online.predict(x).tolist() == y
    with pytest.raises(ValueError, match="not among the classes"):
        online.partial_fit([[0, 0]], ["maybe"])


@pytest.mark.parametrize("framed", [False, True])
@pytest.mark.parametrize(("batch", "order"), [(1, np.arange(150) * 49 % 150), (25, np.arange(150))])
def test_a_small_or_one_sided_first_batch_does_not_fix_the_encoding(batch, order, framed):
    x, y = load_iris(return_X_y=True, as_frame=framed)
    online = AdalineClassifier(engine="model")
    for rows in [*order.reshape(-1, batch), *[np.arange(150) * 49 % 150] * 3]:
        online.partial_fit(x.iloc[rows] if framed else x[rows], y[rows], classes=[0, 1, 2])
    assert online.score(x, y) > 0.9


def test_a_stream_of_categories_may_begin_with_one_row():
    sky, online = PLAY[["sky"]], AdalineClassifier(engine="model")
    wet = (PLAY["sky"] == "rain").to_numpy()
    for row in [*range(6)] * 4:
        online.partial_fit(sky[row : row + 1], wet[row : row + 1], classes=[False, True])
    assert online.predict(sky).tolist() == wet.tolist()


def test_the_sparse_output_of_a_pipeline_is_taken():
    steps = make_pipeline(OneHotEncoder(), AdalineClassifier(engine="model"))
    assert steps.fit(PLAY, PLAYED).score(PLAY, PLAYED) == 1


def test_held_out_iris():
    scores = cross_val_score(AdalineClassifier(engine="model"), *load_iris(return_X_y=True), cv=3)
    assert scores.mean() > 0.9


def test_the_madaline_learns_xor_in_the_rtl_and_a_row_at_a_time():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    fitted = MadalineClassifier(4).fit(x, y)
    assert fitted.run_.scoreboard.comparisons > 100
    assert fitted.predict(x).tolist() == y
    online = MadalineClassifier(32, engine="model")
    for row in range(100):
        online.partial_fit([x[row % 4]], [y[row % 4]], classes=["even", "odd"])
    assert online.predict(x).tolist() == y


def test_a_mismatch_is_raised(monkeypatch):
    faults.plant(monkeypatch, faults.extra_register)
    with pytest.raises(Disagreement, match="the cycle"):
        AdalineClassifier(engine="python").fit(PLAY, PLAYED)


@pytest.mark.parametrize("package", [adaline_model, adaline_hdl, adaline_sim])
def test_each_name_at_the_top_of_a_package_is_the_thing_of_that_name(package):
    assert [getattr(package, name).__name__ for name in package.__all__] == dir(package)
