import numpy as np
import pytest

from adaline_model.errors import InputError
from adaline_model.tables.loading import load, load_held_out
from adaline_model.tables.selection import Selection
from tests.model.tables.samples import EXPECTED, HEADER, ROWS, bits, noted, shown, text, workbook


@pytest.fixture
def encoding(read):
    return read(text()).encoding


@pytest.mark.parametrize(
    "content",
    [
        text(row[::-1] for row in [HEADER, *ROWS]),
        text().upper(),
        text(delimiter=";").replace(".", ",").encode("utf-16"),
        text().replace(",1,", ",yes,").replace(",0,", ",no,"),
        text().replace(",1,", ",Y,").replace(",0,", ",N,"),
        text().replace(",1,", ",t,").replace(",0,", ",f,"),
        text().replace("label", "class"),
        text().replace("good", "good.").replace("bad", "bad."),
        text([["note", *HEADER], *(["fine", *row] for row in ROWS)]),
        text(ROWS),
        workbook(later=[HEADER, *ROWS]),
    ],
    ids=range(11),
)
def test_a_file_saved_differently_gives_the_same_patterns(read, encoding, content):
    assert shown(read(content, "later", encoding)) == EXPECTED


@pytest.mark.parametrize("header", [[HEADER], []])
def test_one_row_of_one_class_goes_through_the_saved_cuts(read, encoding, header):
    row = ["600", "green", "0", "bad"]
    assert shown(read(text([*header, row]), encoding=encoding)) == ["100100 0"]


def test_a_first_row_of_known_words_is_data(read):
    encoding = read("sun,go\nrain,stay\nsun,go\nfog,stay\n").encoding
    assert shown(read("sun,go\nrain,stay\nrain,stay\n", encoding=encoding))[0] == "001 0"


def test_unseen_values_are_reported(read, encoding):
    data = read(text([HEADER, ROWS[0], ["?", "pink", "1", "bad"]]), encoding=encoding)
    assert shown(data)[1] == "000001 0"
    assert noted(data, '"pink" in colour (row 2)')
    assert noted(data, "a missing value in height (row 2)")


def test_short_forms_of_bits_find_the_long_ones(read):
    encoding = read("a,label\ny,y\nn,n\n?,n\n", header=True).encoding
    assert shown(read("a,label\n1,yes\n0,no\n", encoding=encoding)) == ["010 1", "100 0"]


def test_the_choice_of_classes_is_saved(read):
    content = "a,kind\n0,cat\n1,dog\n1,eel\n"
    later = read(content, encoding=read(content, classes="eel,cat").encoding)
    assert (shown(later), later.patterns.rows.tolist()) == (["0 1", "1 0"], [1, 3])
    later = read(content + "0,fox\n", encoding=read(content, positive="dog").encoding)
    assert shown(later) == ["0 0", "1 1", "1 0", "0 0"]
    assert noted(later, "count as not dog: fox")


def test_the_options_of_training_may_be_repeated(read):
    options = {"label": 1, "ignore": "3", "threshold": 5, "positive": "b"}
    encoding = read("k,v,w\na,4,9\nb,6,9\n", **options).encoding
    assert shown(read("v,k\n5,b\n", encoding=encoding, **options)) == ["1 1"]


def test_the_label_may_have_another_name_or_place(read, encoding):
    assert shown(read(text().replace("label", "is"), encoding=encoding, label="is")) == EXPECTED
    moved = text([row[-1], *row[:-1]] for row in ROWS)
    assert shown(read(moved, encoding=encoding, label=1)) == EXPECTED


def test_a_truth_table_matches_by_the_names_of_its_inputs(read):
    encoding = load("0x2").encoding
    assert shown(read("x2,x1,y\n0,1,1\n", encoding=encoding)) == ["10 1"]


def test_a_pair_has_its_label_apart_wherever_training_had_it(read):
    encoding = read("0,1,5\n1,0,7\n", label=1).encoding
    assert shown(load((np.array([[1, 7]]), [0]), encoding=encoding)) == ["11 0"]


@pytest.mark.parametrize(
    "rows",
    [
        [row[:3] for row in [HEADER, *ROWS]],
        [row[:3] for row in ROWS],
        [HEADER, *([*row[:3], ""] for row in ROWS)],
        [HEADER, *([*row[:3], "?"] for row in ROWS)],
    ],
)
def test_a_file_with_no_labels(saved, encoding, rows):
    path = saved(text(rows))
    with pytest.raises(InputError, match="there are no labels"):
        load(path, encoding=encoding)
    later = load_held_out(path, Selection(), encoding)
    assert later.classes is None
    assert list(map(bits, later.x)) == [row[:6] for row in EXPECTED]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (text().replace("colour", "color"), {}, 'lacks: "colour". The file has height, color'),
        (text([*row, "1"] for row in ROWS), {}, "5 columns, and the training file had 4"),
        (text().replace("bad", "poor"), {}, 'row 2 has the label "poor"'),
        (text().replace("1200.5", "tall"), {}, 'row 3, "height": "tall" is not a number'),
        (text([HEADER, ["1", "rot", "1", "bad"], ["1", "blau", "1", "bad"]]), {}, "in training"),
        (text(), {"threshold": 3}, "leave out --threshold"),
        (text(), {"positive": "bad"}, "leave out --positive"),
        (text(), {"label": "ripe"}, "is an input"),
    ],
)
def test_a_file_that_does_not_fit(read, encoding, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, encoding=encoding, **options)


def test_a_dataset_is_never_encoded_twice(read, encoding):
    data = read(text())
    assert load(data, encoding=encoding) is data
    assert shown(load(data.patterns, encoding=encoding)) == EXPECTED
    with pytest.raises(InputError, match="another encoding"):
        load(load("xor"), encoding=encoding)


def test_a_column_that_training_left_out_is_not_taken_for_the_label(read, saved):
    encoding = read("a,class,kind\n0,1,0\n1,0,1\n", label="kind", ignore="class").encoding
    later = load_held_out(saved("a,class\n0,1\n"), Selection(), encoding)
    assert later.classes is None
    assert noted(later, "give --label if the labels are in another (class)")


def test_without_a_header_the_values_show_which_column_is_absent(read, saved):
    numbered = [[str(number), *row] for number, row in enumerate(ROWS, 1)]
    encoding = read(text([["id", *HEADER], *numbered])).encoding
    assert shown(read(text(ROWS), encoding=encoding)) == EXPECTED
    for rows in (numbered, ROWS):
        later = load_held_out(saved(text(row[:-1] for row in rows)), Selection(), encoding)
        assert list(map(bits, later.x)) == [row[:6] for row in EXPECTED]


def test_bits_are_not_shifted_by_an_absent_identifier(read):
    encoding = read("1,0,0,0\n2,0,1,1\n3,1,1,1\n", ignore=1).encoding
    with pytest.raises(InputError, match="may be the label or the one that training left out"):
        read("0,0,0\n0,1,1\n", encoding=encoding)


def test_y_is_the_label_after_training_with_no_names_unless_it_is_beside_x(read):
    encoding = read("0,0,0\n0,1,1\n1,1,1\n").encoding
    assert shown(read("y,a,b\n1,0,0\n", encoding=encoding)) == ["00 1"]
    assert shown(read("x,y,inside\n1,0,0\n", encoding=encoding)) == ["10 0"]


def test_a_header_with_other_names_is_no_pattern(read, saved):
    encoding = read("s,t,y\nsun,hot,0\nsun,cold,1\nrain,hot,1\nrain,cold,0\n").encoding
    with pytest.raises(InputError, match='lacks: "s", "t"'):
        load_held_out(saved("sky,air\nsun,hot\n"), Selection(), encoding)
