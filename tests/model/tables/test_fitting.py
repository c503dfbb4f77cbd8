import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.tables.loading import load
from adaline_model.tables.selection import Selection
from tests.model.tables.samples import bits, noted, shown


def table(values, name="a"):
    """One column of `values` beside a bit, with labels that alternate."""
    rows = (f"{value},1,{row % 2}\n" for row, value in enumerate(values))
    return f"{name},other,y\n" + "".join(rows)


@pytest.mark.parametrize(
    ("values", "names", "inputs"),
    [
        ("0 1 1", ["a"], "0 1 1"),
        ("-1 +1 1.0", ["a"], "0 1 1"),
        ("No YES true", ["a"], "0 1 1"),
        ("0 0 0", ["a"], "0 0 0"),
        ("yes yes", ["a"], "1 1"),
        ("7 7 7", [], ""),
        ("red red", [], ""),
        ("? ?", [], ""),
        ("red blue red", ["a = red"], "1 0 1"),
        ("high low low", ["a = high"], "1 0 0"),
        ("x ? x", ["a = x"], "1 0 1"),
        ("5 2 5", ["a >= 3.5"], "1 0 1"),
        ("0 -1 0", ["a >= -0.5"], "1 0 1"),
        ("0 -1 1 1", ["a >= -0.5", "a >= 0.5"], "10 00 11 11"),
        ("y n ? n", ["a = n", "a = y", "a = ?"], "010 100 001 100"),
        ("1 0 ? no", ["a = 0", "a = 1", "a = ?"], "010 100 001 100"),
        ("2 4 NA 2 ?", ["a >= 3", "a = ?"], "00 10 01 00 01"),
        ("2 4 more more", ["a = 2", "a = 4", "a = more"], "100 010 001 001"),
        ("1_1 1_2 1_1", ["a = 1_2"], "0 1 0"),
        ("none some none", ["a = some"], "0 1 0"),
    ],
)
def test_inputs_of_a_column(read, values, names, inputs):
    data = read(table(values.split()))
    assert list(data.encoding.input_names) == [*names, "other"]
    assert " ".join(map(bits, data.patterns.x[:, :-1])).strip() == inputs
    assert noted(data, "Left out") == (not names)


def test_an_empty_cell_is_the_same_as_a_question_mark(read):
    assert shown(read(table(["y", "", "?", "n"]))) == shown(read(table("y??n")))


def test_many_numbers_are_cut_at_their_octiles(read):
    data = read(table(np.arange(16)[::-1] / 2))
    assert data.encoding.columns[0].cuts == (0.75, 1.75, 2.75, 3.75, 4.75, 5.75, 6.75)


def test_equal_octiles_give_one_cut_and_it_divides_the_rows(read):
    assert read(table([0] * 90 + [*range(1, 11)])).encoding.columns[0].cuts == (0.5,)


def test_neighbouring_floats_are_still_told_apart(read):
    assert shown(read(table(["0.1", "0.10000000000000002"]))) == ["01 0", "11 1"]


def test_a_threshold_makes_one_input_of_each_numeric_column(read):
    data = read("a,b,flag,c,y\n8,3,0,u,0\n7.9,3,1,v,1\n16,3,1,u,1\n", threshold=8)
    assert data.encoding.input_names == ("a >= 8", "b >= 8", "flag", "c = v")
    assert shown(data) == ["1000 0", "0011 1", "1010 1"]


def test_a_threshold_for_one_column_leaves_many_flags_as_they_are():
    flags, ages = np.eye(70, dtype=int), np.arange(70) % 35 + 20
    data = load((np.c_[flags, ages], np.arange(70) % 2), Selection(threshold=40))
    assert ((data.patterns.x > 0) == np.c_[flags, ages >= 40]).all()


def test_in_an_image_a_pixel_of_zeros_and_ones_is_dim():
    pixels = np.random.default_rng(0).integers(0, 17, (30, 64))
    pixels[:, 1] = labels = np.arange(30) % 2

    def inputs(x):
        return load((x, labels), Selection(threshold=8)).x > 0

    assert (inputs(pixels)[:, 1] == labels).all()
    assert (inputs(pixels.reshape(30, 8, 8)) == (pixels >= 8)).all()
    pixels[:, 0] = 0
    assert (inputs(pixels) == (pixels >= 8)).all()


@pytest.mark.parametrize(
    ("name", "values", "left_out"),
    [
        ("row", [1, 2, 3, 4], True),
        ("a", ["ann", "bo", "cy"], True),
        ("a", [*(f"name {n}" for n in range(19)), "name 0"], True),
        ("a", [10**18 + 3, 10**18, 10**18 + 1], True),
        ("patient_id", [17, 4, 230], True),
        ("PassengerId", [17, 4, 230], True),
        ("id", [17, 4], True),
        ("a", [1, 2, 4, 8, 16, 32, 64, 128, 256, 512], False),
        ("acid", [17, 4, 230], False),
        ("a", [3, 1, 2], False),
        ("a", [0.5, 1.5, 2.5], False),
        ("group_id", [4, 4, 7, 7], False),
    ],
)
def test_identifiers_and_row_numbers_are_left_out(read, name, values, left_out):
    data = read(table(values, name))
    assert (data.encoding.input_names == ("other",)) == left_out == noted(data, "Left out as row")
    assert len(read(table(values, name), keep=name).encoding.input_names) > 1


@pytest.mark.parametrize(
    "values", [[1001, 1002, 1003], [3, 9, 0, 5, 1, 8, 2, 7, 4, 6], [1, 2, 3, 5, 6, 7, 8, 11, 12]]
)
def test_numbers_that_count_up_may_be_amounts(read, values):
    with pytest.raises(InputError, match=r"--ignore 1 .* --keep 1"):
        read(table(values))
    assert read(table(values), ignore=1).encoding.input_names == ("other",)
    assert read(table(values), keep=1).encoding.columns[0].cuts


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1.5, 2.5, "2.5.", 1.5], 'row 3, "a": "2.5." stands among numbers'),
        ([0, 1, "l", 1], 'row 3, "a": "l" stands among numbers'),
        ([*range(10, 30, 2), "low", "low"], 'row 11, "a": "low" stands among numbers'),
        ([0, "-", "-", 1], "don't-care"),
        (["0 0", "0 1", "1 1", "0 1"], "several numbers in a cell"),
        (["000", "001", "010"], "strings of bits"),
        ([f"{n} kg" for n in range(12)], 'numbers with "kg"'),
    ],
)
def test_spoiled_numbers_are_refused_unless_they_are_called_categories(read, values, message):
    with pytest.raises(InputError, match=message):
        read(table(values))
    assert read(table(values), categorical="a").patterns.inputs == len(set(values)) + 1


@pytest.mark.parametrize(
    ("header", "options", "label"),
    [
        ("a,b,c", {}, "c"),
        ("Class,b,c", {}, "Class"),
        ("x,y,label", {}, "label"),
        ("a,b,c", {"label": "B"}, "b"),
        ("a,b,c", {"label": 1}, "a"),
        ("a,b,c", {"ignore": "c"}, "b"),
        ("a,3,c", {"label": "=3"}, "3"),
        ("a,3,c", {"label": "#3"}, "c"),
        ("a,a,c", {"label": "a (2)"}, "a (2)"),
    ],
)
def test_which_column_is_the_label(read, header, options, label):
    data = read(f"{header}\n0,0,1\n0,1,0\n1,0,0\n", header=True, **options)
    assert data.encoding.label_name == label


@pytest.mark.parametrize(
    "classes",
    [
        *("0 1", "-1 1", "-1 0", "no YES", "false true", "2 10", "ham spam", "- +"),
        *("unsafe safe", "inactive active"),
    ],
)
def test_the_positive_class_does_not_depend_on_the_order_of_rows(read, classes):
    low, high = classes.split()
    assert shown(read(f"a,y\n0,{low}\n1,{high}\n")) == ["0 0", "1 1"]
    assert shown(read(f"a,y\n1,{high}\n0,{low}\n")) == ["1 1", "0 0"]
    assert shown(read(f"a,y\n0,{low}\n1,{high}\n", positive=low)) == ["0 1", "1 0"]


THREE = "a,b,kind\n0,1,cat\n1,1,dog\n1,0,eel\n0,0,dog\n"


def test_one_class_against_the_rest(read):
    data = read(THREE, positive="DOG")
    assert shown(data) == ["01 0", "11 1", "10 0", "00 1"]
    assert data.encoding.class_names == ("not dog", "dog")


def test_two_classes_keep_their_row_numbers(read):
    data = read(THREE, classes="eel,dog")
    assert shown(data) == ["11 1", "10 0", "00 1"]
    assert data.patterns.rows.tolist() == [2, 3, 4]
    assert read(THREE, classes="eel,dog", positive="eel").encoding.class_names == ("dog", "eel")


def test_many_classes(saved):
    data = load(saved(THREE), multiclass=True)
    assert (data.encoding.class_names, data.classes.tolist()) == (
        ("cat", "dog", "eel"),
        [0, 1, 2, 1],
    )


def test_a_whole_truth_table_may_be_constant(read):
    assert shown(read("a,y\n0,1\n1,1\n")) == ["0 1", "1 1"]
    assert shown(read("minterm,a,b,y\n0,0,0,0\n1,1,0,0\n2,0,1,0\n3,1,1,0\n"))[1:3] == [
        "10 0",
        "01 0",
    ]


def test_ranges_of_columns(read):
    data = read("a,b,c,d,e,y\n0,0,0,0,0,0\n1,1,1,1,1,1\n", ignore="2-3,E")
    assert data.encoding.input_names == ("a", "d")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (THREE, {}, r"3 values \(cat, dog, eel\).*--positive.*--label: a \(1\), b \(2\)"),
        (THREE, {"positive": "fox"}, 'no value "fox"; its values are cat, dog, eel'),
        (THREE, {"classes": "cat"}, "needs two"),
        (THREE, {"classes": "cat,CAT"}, "needs two"),
        (THREE, {"classes": "cat,dog", "positive": "eel"}, "one of two --classes"),
        (THREE, {"label": "4"}, 'no column "4"; give a number from 1 to 3, or one of a, b, kind'),
        (THREE, {"label": "a", "ignore": "1"}, "both --label and --ignore"),
        (THREE, {"positive": "cat", "ignore": "1-2"}, "no column is left"),
        (THREE + "1,1,\n", {"positive": "cat"}, "row 5 has no label"),
        ("a,y\n0,1\n1,0\n1,?\n", {}, "row 3 has no label"),
        ("a,y\n0,1\n1,1\n1,1\n", {}, "has 1 value"),
        ("y,a,y\n0,1,1\n1,1,0\n", {}, "two columns are named y"),
        ("a,3,c\n0,0,1\n0,1,0\n", {"label": 3}, "'#3' for the number or '=3' for the name"),
        (THREE, {"threshold": float("nan")}, "finite"),
    ],
)
def test_a_label_that_will_not_do(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)
