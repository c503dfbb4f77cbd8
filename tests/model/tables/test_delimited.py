import pytest

from adaline_model.errors import InputError
from tests.model.tables.samples import EXPECTED, HEADER, ROWS, noted, shown, text

CLEAN = text()
SEMICOLONS = text(delimiter=";")
NUMBERED = [[f"r{number}", *row] for number, row in enumerate(ROWS)]

WITH_HEADER = {
    "commas": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": text(delimiter="\t"),
    "spaces": text(delimiter=" "),
    "aligned": "".join("".join(f"{cell:>9}" for cell in row) + " \n" for row in [HEADER, *ROWS]),
    "padded tabs": text(delimiter="\t "),
    "padded": text(delimiter=" , "),
    "quoted": text([[f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]], ", "),
    "markdown": "```\n"
    + text([["", *row, ""] for row in [HEADER, ["---"] * 4, *ROWS]], " | ")
    + "```\n",
    "sep line": "sep=;\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas and tabs": text(delimiter="\t").replace(".", ","),
    "decimal commas and spaces": text(delimiter=" ").replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "currency": CLEAN.replace("1.5", "$1.5").replace("-2.25", "-$2.25"),
    "per cent": CLEAN.replace("1.5", "150%"),
    "crlf": text(end="\r\n"),
    "cr": text(end="\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "end-of-file mark": CLEAN + "\x1a",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": text(delimiter="\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "code page": CLEAN.replace("green", "grün").encode("cp1252"),
    "code page minus": CLEAN.replace("-", "–").encode("cp1252"),
    "unicode minus": CLEAN.replace("-", "−"),
    "title": "Harvest of 2024, north field\n\n" + CLEAN,
    "title of four cells": "Apples, pears, plums, and more\n\n" + CLEAN,
    "title and decimal commas": "Harvest, 2024\n\n" + SEMICOLONS.replace(".", ","),
    "padded title": "Harvest,,,\nExported,today,,\n,,,\n" + CLEAN,
    "comments": "# harvest\n" + CLEAN + "# the end\n",
    "header in a comment": "# " + CLEAN,
    "empty rows": "\n" + CLEAN.replace("bad\n", "bad\n\n  \n,,,\n"),
    "trailing separators": text(end=",\n"),
    "trailing separators below the header": text([HEADER]) + text(ROWS, end=",\n"),
    "a remark": text(end=",\n").replace("bad,", "bad,check this", 1),
    "two files joined": text([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "letter case": CLEAN.replace("green", "GREEN").replace("good", "Good", 1),
    "wide letters": CLEAN.replace("good", "ｇｏｏｄ", 1),
    "a null": CLEAN.replace("red", "r\0ed", 1),
    "full stop": CLEAN.replace("good", "good.", 1),
    "1.0 and +1": CLEAN.replace(",1,", ",1.0,", 1).replace(",1,", ",+1,", 1),
    "yes and true": CLEAN.replace(",1,", ",Yes,", 1).replace(",0,", ",FALSE,"),
    "y and yes": CLEAN.replace(",1,", ",Y,", 1).replace(",1,", ",yes,").replace(",0,", ",n,"),
    "data frame index": text([["", *HEADER], *([str(7 * n), *row] for n, row in enumerate(ROWS))]),
    "row names of R": text([HEADER, *NUMBERED], " "),
    "totals": text([["id", *HEADER], *NUMBERED, ["Total", "2399.5", "", "3", ""]]),
}
WITHOUT_HEADER = {
    "commas": text(ROWS),
    "spaces": text(ROWS, " "),
    "decimal commas": text(ROWS, ";").replace(".", ","),
    "title": "Harvest\n" + text(ROWS),
    "identifiers": text(NUMBERED),
    "numbers for names": "0,1,2,3\n" + text(ROWS),
}


@pytest.mark.parametrize("way", WITH_HEADER)
def test_every_way_of_saving_gives_the_same_patterns_and_names(read, way):
    data = read(WITH_HEADER[way])
    assert shown(data) == EXPECTED
    assert data.patterns.rows.tolist() == [1, 2, 3, 4, 5, 6]
    assert [column.name for column in data.encoding.columns] == HEADER[:3]
    assert data.encoding.columns[0].cuts == (-0.375, 601)


@pytest.mark.parametrize("way", WITHOUT_HEADER)
def test_no_row_is_lost_without_a_header(read, way):
    assert shown(read(WITHOUT_HEADER[way])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "rows", "named"),
    [
        ("a,b,y\ny,n,y\nn,n,n\ny,y,y\nn,y,n\n", 4, True),
        ("y,y,y\ny,n,y\nn,n,n\ny,y,y\nn,y,n\n", 5, False),
        ("T,T,T\nT,F,F\nF,T,F\nF,F,F\n", 4, False),
        ("sky,wind,play\nsun,low,go\nsun,high,stay\nrain,low,go\nrain,high,stay\n", 4, True),
        ("fog,low,go\nsun,low,go\nsun,high,stay\nrain,low,go\nrain,high,stay\n", 5, False),
        ("?,1,0\n0,1,1\n1,0,0\n1,1,1\n", 4, False),
        ("NaN,1,0\n0.5,1,1\n1.5,0,0\n2.5,1,1\n", 4, False),
        ("0,1,2\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n", 4, True),
        ("2019,2020,class\n1.5,3,a\n2.5,4,b\n1.5,4,b\n", 3, True),
        ("# . T\n. # C\n# # T\n. . C\n. # C\n", 5, False),
        ("red,17,-1\nblue,82,1\nblue,48,-1\nblue,66,1\n", 4, False),
        ("1,2,3,0\n4,5,6,1\n7,8,9,0\n5,5,5,1\n", 4, False),
        ("fog,,,,go\nsun,a,b,c,go\nsun,a,b,d,stay\nrain,e,f,c,stay\nrain,e,f,d,go\n", 5, False),
        ("#,a,y\n1,0,1\n2,1,0\n3,1,1\n", 3, True),
    ],
)
def test_header_or_data(read, content, rows, named):
    data = read(content)
    assert (len(data.patterns), data.encoding.named) == (rows, named)


def test_a_header_that_looks_like_data_is_reported(read):
    content = "outcome 1 1 s5\n0 1 2 s1\n1 2 1 s2\n1 1 1 s5\n0 2 2 s7\n"
    data = read(content, label=1)
    assert shown(data) == ["01 0", "10 1", "00 1", "11 0"]
    assert noted(data, "--no-header")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "no data rows"),
        ("x1,x2,y\n", "no data rows"),
        (CLEAN + "1.5,red\n", "line 8 has 2 cells"),
        (CLEAN.replace("green", "green,pale"), "line 4 has 5 cells"),
        (text([ROWS[0][:3], *ROWS[1:]]), "line 1 has 3 cells"),
        (text([HEADER[:3], *ROWS]), "line 1 has 3 cells"),
        (text([[*HEADER, "more"], *ROWS]), "line 1 has 5 cells"),
        (CLEAN.replace("bad", '"bad', 1), "line 3: a quotation mark is not closed"),
        (text([HEADER, ["cm", "", "-", "kind"], *ROWS]), "line 2 .* second row of the header"),
        (text(ROWS).replace("1.5", "#DIV/0!", 1), "line 1 .* --header or --no-header"),
        ("x,0,1\n0,1,1\n1,0,1\n0,0,0\n", "line 1 .* --header or --no-header"),
        ("0,1,2,3,0\n0,0,1,1,0\n0,1,0,1,1\n1,1,1,0,0\n1,0,0,1,1\n", "--header or --no-header"),
        ("400,450,500,1\n0.1,0.2,0.3,0\n0.2,0.1,0.4,1\n0.5,0.3,0.1,0\n", "--header or --no-header"),
        ("0,1,2\n0.5,1.2,0\n-0.3,0.7,1\n1.5,0.1,2\n", "--header or --no-header"),
        ("1,2,3,kind\n1,2,3,a\n2,1,4,b\n5,3,1,a\n3,3,3,b\n", "--header or --no-header"),
        ("1,5 1\n0,5 0\n2,5 1\n0,5 0\n", "line 3 .* two ways; .*comma.space.* --decimal comma"),
        ("a;y\n1,234;0\n987;1\n", 'row 1, "a": "1,234" is 1234 .* 1.234 .* --decimal'),
        ("a;y\n1.234;0\n987;1\n", "--decimal"),
        ("0, 0 1\n0, 1 0\n1, 0 0\n1, 1 1\n", "--delimiter comma.space"),
        ("a\n1\n0\n", "only one column"),
        ('[\n {"a": 1}\n]', "JSON"),
        (b"\x1f\x8b\x08\x00", "gzip file is cut short"),
        (bytes(range(256)), "may not be text"),
    ],
)
def test_a_faulty_or_ambiguous_file_gets_its_cause(read, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    grouped = "a;y\n1,234;0\n987;1\n"
    assert shown(read(grouped, decimal="point")) == ["1 0", "0 1"]
    assert shown(read(grouped, decimal="comma")) == ["0 0", "1 1"]
    assert shown(read("sun,go\nrain,stay\n", header=False)) == ["1 0", "0 1"]
    assert shown(read("1,1\n0,1\n1,0\n", header=True)) == ["0 1", "1 0"]
    assert shown(read("plant,plant,fruit,fruit\n" + CLEAN, skip_rows=1)) == EXPECTED
    assert shown(read(text(delimiter=":"), delimiter=":")) == EXPECTED
    assert shown(read("0 1\t1\n1 1\t0\n", delimiter="space")) == ["01 1", "11 0"]
    czech = read(CLEAN.replace("ripe", "zralé").encode("cp852"), text_encoding="cp852")
    assert czech.encoding.input_names[-1] == "zralé"


def test_another_column_shows_the_decimal_mark(read):
    assert shown(read("a;b;y\n1.234;0,5;0\n987;1,5;1\n")) == ["10 0", "01 1"]
    assert shown(read("a;b;y\n1.234;0.5;0\n987;1.5;1\n")) == ["00 0", "11 1"]


def test_names_keep_their_letters_in_a_windows_code_page(read):
    content = "рост;цвет;класс\n1,5;красный;да\n2;синий;нет\n".encode("cp1251")
    encoding = read(content).encoding
    assert (encoding.label_name, encoding.class_names) == ("класс", ("нет", "да"))


def test_a_cell_may_hold_a_line_break(read):
    assert shown(read(CLEAN.replace("green", '"green,\nalmost"'))) == EXPECTED


def test_decimal_commas_between_spaces(read):
    rows = "1,0 1,0 no\n0,0 1,0 yes\n0,0 0,0 no\n0,0 1,0 yes\n"
    expected = ["11 0", "01 1", "00 0", "01 1"]
    assert shown(read("a b kind\n" + rows)) == shown(read(rows, decimal="comma")) == expected
