import json
from dataclasses import replace

import pytest

from adaline_model.separability.verdict import Verdict
from adaline_sim.commands import separability as command
from adaline_sim.commands.separability import separability
from adaline_sim.commands.separability_questions import Questions
from tests.support import CASES, adaline, adaline_json, public_data

AND3, XOR = CASES / "and3.csv", CASES / "xor.csv"


def said(*arguments, **options):
    return " ".join(adaline("separability", *arguments, **options).output.split())


def test_json_holds_weights_or_multipliers():
    yes, no = adaline_json("separability", AND3), adaline_json("separability", XOR)
    assert (yes["inputs"], yes["patterns"], yes["separable"]) == (3, 8, True)
    assert yes["weights"] == [-2, 1, 1, 1]
    assert (no["separable"], no["multipliers"]) == (False, {"1": 1, "2": 1, "3": 1, "4": 1})
    assert "multipliers" not in yes
    assert "weights" not in no


def test_the_api_takes_arrays():
    result = separability(
        ([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]), questions=Questions(minimal=True)
    )
    assert result.separable
    assert result.answers[0].weights == (-1, 1, 1)


def test_a_conflict_is_put_in_words_with_the_ways_on():
    text = said(XOR)
    assert "rows 2 and 3" in text
    assert all(way in text for way in ("--quadratic", "adaline network", "adaline bayes"))


def test_rows_keep_their_numbers_when_classes_are_picked():
    table = "a,b,y\n0,0,p\n1,1,skip\n0,1,q\n0,0,q\n"
    options = ("separability", "-", "--classes", "p,q")
    assert adaline_json(*options, stdin=table)["multipliers"] == {"1": 1, "4": 1}
    assert "rows 1 and 4 have the same pattern" in said(*options[1:], stdin=table)


def test_quadratic_terms_separate_xor():
    result = adaline_json("separability", XOR, "--quadratic", "--minimal")
    assert (result["inputs"], result["terms"]) == (2, ["x1", "x2", "x1·x2"])
    assert result["weights"] == [0, 0, 0, -1]


@pytest.mark.parametrize(("weight_bits", "dead_zone"), [(2, 0), (3, 1), (4, 3), (8, 63)])
def test_largest_dead_zone(weight_bits, dead_zone):
    result = adaline_json("separability", AND3, "--weight-bits", weight_bits)
    assert result["max_dead_zone"] == {"at_least": dead_zone, "at_most": dead_zone}


def test_the_weights_clear_a_given_dead_zone_in_the_least_width():
    result = adaline_json("separability", AND3, "--dead-zone", 3)
    assert (result["weights"], result["least_weight_bits"]["at_most"]) == ([-8, 4, 4, 4], 4)


def test_every_question_at_once():
    options = (
        *(AND3, "--weight-bits", 4, "--dead-zone", 1, "--minimal", "--essential", "--ranges"),
        *("--draw", 3, "--explain", "--weights", "−2, 1, 1, 1"),
    )
    result = adaline_json("separability", *options)
    assert result["weights"] == [-4, 2, 2, 2]
    assert result["least_weight_sum"] == {"at_least": 10, "at_most": 10}
    assert result["least_weight_bits"] == {"at_least": 3, "at_most": 3}
    assert result["essential"] == {"rows": [4, 6, 7, 8], "undecided": []}
    assert result["ranges"][0]["highest"] == {"at_least": -4, "at_most": -4}
    assert len(result["solutions"]) == 3
    assert (result["is_solution"], result["violated_rows"]) == (False, [4, 6, 7, 8])
    assert result["elimination"]["separable"]
    text = said(*options)
    for part in (
        "(16)",
        "(23)",
        "proved the least",
        "clear is 3",
        "is 3 bits",
        "lowest -8, highest -4",
    ):
        assert part in text


def test_questions_about_a_set_with_no_solution_in_the_width():
    options = (AND3, "--weight-bits", 4, "--dead-zone", 4, "--ranges", "--draw", 2)
    result = adaline_json("separability", *options)
    assert (result["ranges"], result["solutions"]) == ([], [])
    assert "No solution in 4 bits that clears a dead zone of 4 exists" in said(*options)
    assert "No weights of 4 bits separate" in said(XOR, *options[1:], "--minimal", "--essential")


def test_bounds_are_given_when_time_runs_out():
    options = (CASES / "ill-conditioned-31.csv", "--minimal", "--essential", "--seconds", 0)
    result = adaline_json("separability", *options)
    bounds = result["least_weight_sum"]
    assert bounds["at_least"] < bounds["at_most"] == sum(map(abs, result["weights"]))
    assert "not proved the least" in said(*options)
    assert "33 untested" in said(*options)


def test_a_set_too_large_to_explain_still_gets_its_verdict():
    text = said(CASES / "majority9.csv", "--explain")
    assert "takes up to 256 rows" in text
    assert "The set is linearly separable" in text


def test_two_opinions_that_differ_exit_with_1(monkeypatch):
    monkeypatch.setattr(
        command, "decide", lambda _, progress: Verdict(separable=True, weights=(1, 1, 1))
    )
    assert "DISAGREES" in said(XOR, "--explain", status=1)


def test_multipliers_of_thousands_of_digits_reach_the_json(monkeypatch):
    decide = command.decide
    huge = dict.fromkeys((1, 2, 3, 4), 10**5000)
    monkeypatch.setattr(
        command, "decide", lambda rows, progress: replace(decide(rows), multipliers=huge)
    )
    printed = json.loads(adaline("separability", XOR, "--json").stdout, parse_int=str)
    assert printed["multipliers"]["1"] == "1" + "0" * 5000


def test_each_output_of_a_logic_file_is_answered(tmp_path):
    path = tmp_path / "half-adder.pla"
    path.write_text(".i 2\n.o 2\n.ob sum carry\n01 10\n10 10\n11 01\n.e\n")
    result = adaline_json("separability", path)
    assert [(each["label"], each["separable"]) for each in result["outputs"]] == [
        ("sum", False),
        ("carry", True),
    ]
    assert not result["separable"]
    assert "1 of 2 outputs are separable: carry" in said(path)
    assert adaline_json("separability", path, "--label", "carry")["weights"] == [-1, 1, 1]


@pytest.mark.parametrize(
    ("name", "separable"),
    [
        ("espresso/xor5.pla", []),
        ("espresso/con1.pla", []),
        ("espresso/9sym.pla", []),
        ("espresso/rd53.pla", [1]),
        ("espresso/inc.pla", [7, 9]),
        ("espresso/dekoder", [3, 5, 6]),
        ("espresso/mytest", [1, 2]),
        ("espresso/newtag", [1]),
        ("iwls2022/ex00.truth", []),
        ("iwls2022/ex10.truth", [1]),
        ("iwls2022/ex13.truth", [1]),
        ("iwls2022/ex16.truth", [1, 2, 3, 4, 5]),
    ],
)
def test_public_logic_files(name, separable):
    answers = separability(public_data(name)).answers
    assert [n for n, answer in enumerate(answers, 1) if answer.verdict.separable] == separable


@pytest.mark.parametrize(
    ("name", "options", "separable"),
    [
        ("monks-3.test", ("--label", 1), True),
        ("monks-3.train", ("--label", 1), False),
        ("spect.train.arff", ("--label", 1), False),
        ("tic-tac-toe.arff", (), False),
        ("sonar.csv", ("--real",), True),
    ],
)
def test_public_tables(name, options, separable):
    result = adaline_json("separability", public_data(f"uci/{name}"), *options)
    assert result["separable"] == separable


def test_real_values_are_not_encoded():
    table = "a,b,y\n0.1,0.3,p\n0.2,0.6,q\n0.3,0.9,p\n"
    assert adaline_json("separability", "-", stdin=table)["separable"]
    real = adaline_json("separability", "-", "--real", "--explain", stdin=table)
    assert real["multipliers"] == {"1": 1, "2": 2, "3": 1}
    assert adaline_json("separability", "-", "--real", "--quadratic", stdin=table)["separable"]


def test_names_from_a_file_cannot_drive_the_terminal():
    table = "a\x1b[2J,b,y\n0,0,n\x1b[31m\n0,1,p\n1,0,p\n1,1,p\n"
    text = said("-", "--text-encoding", "utf-8", "--weight-bits", 3, "--ranges", stdin=table)
    assert "\x1b" not in text
    assert "[2J" in text


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--weight-bits", 49), "--weight-bits must be"),
        (("--dead-zone", -1), "--dead-zone must be"),
        (("--ranges",), "give --weight-bits"),
        (("--real", "--minimal"), "--minimal is about"),
        (("--seconds", "nan"), "--seconds must be"),
        (("--draw", 10**9), "--draw must be"),
        (("--draw", 1, "--seed", -1), "--seed must be"),
        (("--weights", "1,2"), "4 weights are needed"),
        (("--weights", "1,2,3,1/0"), "'1/0' is not a number"),
        (("--weights", "1,2,3,1e999999999"), "is not a number"),
    ],
)
def test_bad_options_exit_with_2(options, complaint):
    assert complaint in said(AND3, *options, status=2)
