"""Files that can be read as another problem. Each gets its own answer, or the option that does."""

from dataclasses import replace

import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.separability.verdict import decide
from adaline_model.tables.loading import load, load_held_out, load_split
from adaline_model.tables.selection import Selection
from tests.model.tables.samples import bits, noted, shown
from tests.support import CASES, adaline, adaline_json

MISREAD = CASES / "misread"


@pytest.fixture(autouse=True)
def _among_the_cases(monkeypatch):
    monkeypatch.chdir(MISREAD)


@pytest.mark.parametrize(
    ("command", "patterns", "inputs", "separable"),
    [
        ("input-named-y.csv", 4, 2, True),
        ("input-named-class.csv --label survived", 4, 2, True),
        ("dose.csv --keep 1", 6, 6, True),
        ("genotype.csv", 6, 4, True),
        ("codes.csv --categorical python", 5, 4, True),
        ("flag-among-64.csv --threshold 50", 300, 64, True),
        ("two-target-columns.txt --label 4-5", 8, 3, False),
        ("two-separators.txt --delimiter comma+space", 4, 2, False),
        ("count-line.txt --skip-rows 1", 4, 2, True),
        ("patterns.txt --labels targets.txt", 8, 3, True),
        ("matlab.mat", 4, 2, True),
        ("calc.ods", 4, 2, True),
    ],
)
def test_the_right_answer(command, patterns, inputs, separable):
    answer = adaline_json("separability", *command.split())
    assert (answer["patterns"], answer["inputs"]) == (patterns, inputs)
    assert answer["separable"] == separable


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("input-named-class.csv", '"survived", as the last column; choose one with --label'),
        ("dose.csv", "--keep 1"),
        ("codes.csv", "--categorical"),
        ("two-target-columns.txt", "--label 4-5"),
        ("two-target-columns.txt --label 4", "--label 4-5"),
        ("two-separators.txt", "--delimiter comma+space"),
        ("two-separators.txt --delimiter space", "--delimiter comma+space"),
        ("count-line.txt", "--skip-rows 1"),
        ("libsvm.txt", "LIBSVM"),
        ("target-on-next-line.data", "one whole pattern on each line"),
        ("bitmaps.txt", "one whole pattern on each line"),
    ],
)
def test_the_refusal_names_the_way_on(command, words):
    assert words in " ".join(adaline("separability", *command.split(), status=2).output.split())


@pytest.mark.parametrize("name", ["fever.csv", "diagonal.csv"])
def test_separable_values_are_cut_finely_enough_to_be_learned(name):
    run = adaline_json("run", name, "--engine", "python")
    assert run["separable"] is run["values_separable"] is True
    assert run["right"] == run["patterns"]


def test_one_boundary_among_many_values_takes_one_more_cut():
    x = np.arange(10_000) / 7
    data = load((x, x > 500))
    assert (data.patterns.inputs, decide(data.patterns).separable) == (8, True)


def test_finer_cuts_take_in_categories_and_missing_values_but_no_held_out_row():
    generator = np.random.default_rng(0)
    amount, kind = generator.normal(size=200).round(3), generator.integers(0, 3, 200)
    labels = np.where(np.arange(200) % 20, amount + kind > 1, True)
    rows = [
        [a if r % 20 else None, "pqr"[k]] for r, (a, k) in enumerate(zip(amount, kind, strict=True))
    ]
    training, _ = load_split((rows, labels), Selection(), 0.25)
    assert noted(training, "there are more")
    assert decide(training.patterns).separable
    alone = load(([rows[row - 1] for row in training.rows], training.classes))
    assert alone.encoding.columns == training.encoding.columns


@pytest.mark.parametrize(
    ("options", "labels", "on_cuts", "on_values"),
    [([], "010", True, False), (["--threshold", 9], "011", False, True)],
)
def test_a_verdict_on_cuts_stands_beside_that_on_the_values(options, labels, on_cuts, on_values):
    table = "a,y\n" + "".join(f"{a},{y}\n" for a, y in zip((2, 5, 11), labels, strict=True))
    answer = adaline_json("separability", "-", *options, stdin=table)
    assert (answer["separable"], answer["values_separable"]) == (on_cuts, on_values)
    text = " ".join(adaline("separability", "-", *options, stdin=table).output.split())
    assert "verdict is on the cuts" in text
    assert ("values as written are linearly separable" in text) == on_values


def test_later_numbers_keep_their_order_in_a_column_of_bits():
    run = adaline_json("run", "count-train.csv", "--test", "count-later.csv", "--engine", "python")
    assert list(run["test"]["answers"].values()) == ["yes"] * 3


def test_an_encoding_of_version_1_still_takes_them_as_unseen():
    encoding = replace(load("count-train.csv").encoding, ordered_bits=False)
    later = load_held_out("count-later.csv", Selection(), encoding)
    assert list(map(bits, later.x)) == ["10", "00", "01"]


def test_a_held_out_file_has_labels_of_its_own():
    files = ["patterns.txt", "--labels", "targets.txt", "--test", "patterns.txt", "--engine=python"]
    assert adaline_json("run", *files)["test"]["right"] is None
    assert adaline_json("run", *files, "--test-labels", "targets.txt")["test"]["right"] == 8


@pytest.mark.parametrize(
    ("header", "label"),
    [
        *(("X,Y,Z", "Z"), ("y,x,out", "out"), ("a,x,y", "y"), ("label,x,y", "label")),
        *(("y,age,sex", "y"), ("class,f1,f2", "class"), ("a,label,flag", "label")),
        *(("a,y,out", None), ("target,armed,hit", None), ("class,a,y", None), ("y,a,x", None)),
    ],
)
def test_a_usual_name_of_the_label_on_another_column(read, header, label):
    content = f"{header}\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n"
    if label:
        assert read(content).encoding.label_name == label
    else:
        with pytest.raises(InputError, match="choose one with --label"):
            read(content)


def test_careless_letter_case_is_ignored_unless_it_decides_the_verdict(read):
    content = "sky,wind,y\nsun,0,0\nSun,1,1\nfog,0,{}\nfog,1,{}\nsun,0,0\n"
    assert shown(read(content.format(0, 1))) == ["10 0", "11 1", "00 0", "01 1", "10 0"]
    with pytest.raises(InputError, match=r'"sun" and "Sun" may be one value or two'):
        read(content.format(1, 0))
    assert decide(read(content.format(1, 0), categorical="sky").patterns).separable


@pytest.mark.parametrize("values", ["AA Aa aa", "T t x", "3.1 3.10 3.9", "007 7 8"])
def test_what_was_apart_in_training_is_apart_later(read, values):
    first, second, third = values.split()
    content = f"a,y\n{first},0\n{second},1\n{third},1\n{first},0\n"
    data = read(content, categorical="a")
    assert len(set(shown(data))) == 3
    assert shown(read(f"a,y\n{second},1\n", encoding=data.encoding)) == shown(data)[1:2]


def test_classes_that_differ_in_letter_case(read, saved):
    content = "a,y\n0,hid\n1,hId\n0,had\n"
    assert load(saved(content), multiclass=True).encoding.class_names == ("had", "hId", "hid")
    assert shown(read(content, positive="hid")) == ["0 1", "1 0", "0 0"]
    assert read(content, classes="had,hid").rows.tolist() == [1, 3]
    with pytest.raises(InputError, match="may be one value or two"):
        read("a,y\n0,cat\n1,Cat\n0,dog\n1,eel\n", positive="cat")


def test_one_hot_columns_are_found_again_in_a_later_file(saved):
    training = saved("a,b,cat,dog,eel\n0,0,1,0,0\n0,1,0,1,0\n1,1,0,0,1\n")
    encoding = load(training, Selection(label="cat,dog,eel"), multiclass=True).encoding
    assert (encoding.input_names, encoding.class_names) == (("a", "b"), ("cat", "dog", "eel"))
    for later, classes in [
        ("eel,dog,cat,b,a\n1,0,0,1,0\n", [2]),
        ("0,1,0,0,1\n", [2]),
        ("0,1\n", None),
    ]:
        data = load_held_out(saved(later), Selection(), encoding)
        assert (data.x.tolist(), data.classes is not None and data.classes.tolist()) == (
            [[-1, 1]],
            classes or False,
        )


def test_a_whole_truth_table_is_no_one_hot_label(read):
    assert shown(read("0 0 1\n0 1 0\n1 0 1\n1 1 0\n")) == ["00 1", "01 0", "10 1", "11 0"]


def test_one_hot_columns_named_as_a_label_are_not_taken_for_inputs(read):
    content = "label_a,label_b,p,q\n1,0,0,0\n0,1,0,1\n0,1,1,0\n1,0,1,1\n"
    with pytest.raises(InputError, match="may be the columns 1-2"):
        read(content)
    assert read(content, label="1-2").encoding.input_names == ("p", "q")
