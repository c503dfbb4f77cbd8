import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.tables.loading import load, load_split
from adaline_model.tables.selection import Selection
from adaline_model.tables.split import Split


@pytest.mark.parametrize("real", [False, True])
def test_each_class_gives_its_share_and_the_rest_shapes_the_encoding(real):
    kind = {"multiclass": True, "real": real}
    training, held = load_split("iris", Selection(), 0.2, **kind)
    assert np.bincount(held.classes).tolist() == [10, 10, 10]
    assert sorted([*training.rows, *held.rows]) == list(range(1, 151))
    assert (np.diff(training.rows) > 0).all()
    whole = load("iris", multiclass=True, real=True)
    alone = load((whole.x[training.rows - 1], training.classes), **kind)
    assert [c.cuts for c in training.encoding.columns] == [c.cuts for c in alone.encoding.columns]
    assert (held.x == load("iris", encoding=training.encoding).x[held.rows - 1]).all()


def test_the_seed_decides():
    rows = [
        load_split("iris", Selection(positive="setosa"), 0.3, seed=seed)[1].patterns.rows.tolist()
        for seed in (0, 0, 1)
    ]
    assert rows[0] == rows[1] != rows[2]


@pytest.mark.parametrize(
    ("fraction", "message"),
    [(0, "between"), (1, "between"), (np.nan, "between"), (0.5, "no training"), (0.01, "none of")],
)
def test_fractions_that_cannot_serve(fraction, message):
    with pytest.raises(InputError, match=message):
        load_split("and", Selection(), fraction)


def test_the_rows_do_not_follow_a_column_drawn_with_the_same_seed():
    column = np.random.default_rng(0).uniform(size=2000)
    held = Split(0.25).held_out(np.arange(2000) % 2, ("a", "b"))
    assert column[held].mean() == pytest.approx(0.5, abs=0.05)
