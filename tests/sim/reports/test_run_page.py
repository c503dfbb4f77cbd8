"""What the page of a run says."""

from dataclasses import replace

import numpy as np
import pytest

from adaline_sim.commands import run as run_command
from adaline_sim.commands import run_files
from adaline_sim.reports.charts import grouped
from adaline_sim.reports.run_page import run_page
from tests.sim import faults
from tests.sim.reports.pages import CLASSES, NAMES, Page, awkward_table, made_up_run
from tests.support import CASES, adaline, adaline_json


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reported(tmp_path):
    def report(*arguments, status=0):
        options = ("--engine", "python", "--report", "deep/run.html")
        result = adaline_json("run", *arguments, *options, status=status)
        return result, Page((tmp_path / "deep/run.html").read_text("utf-8"))

    return report


def test_a_page_has_the_figures_of_its_run_and_needs_nothing_else(reported):
    result, page = reported("letters")
    assert list(page.charts) == [
        "Errors by epoch",
        "Weights over time",
        "Margins",
        "Weights as an image",
    ]
    assert "The set is linearly separable. Proof" in page.text
    assert "Outcome learns learned" in page.text
    assert f"Updates at most {result['update_bound']:,} {result['updates']} " in page.text
    assert f"8 right dead zone ±{result['parameters']['dead_zone']} " in page.text
    assert "Every check agrees" in page.text
    assert page.by_id["all-weights"] == ", ".join(map(str, result["weights"]))
    half = 1 << result["parameters"]["weight_bits"] - 1
    assert {f"−{half}", f"{half - 1}"} <= set(page.labels("Weights over time"))
    assert all(address.startswith("data:") for address in page.addresses)


def test_names_stay_text_in_the_page_of_a_set_that_is_not_separable(reported, tmp_path):
    table = awkward_table(tmp_path / "<b>$a$&amp;.csv")
    result, page = reported(table.name, "--epochs", 5, "--positive", CLASSES[0])
    assert "The set is not linearly separable. Proof" in page.text
    error = result["mean_square_error"] / result["parameters"]["target"] ** 2
    assert f"at least 1.0000 T² {error:.4f} T²" in page.text
    assert "Weights as an image" not in page.charts
    assert not page.tags & {"script", "b", "svg"}
    assert all(address.startswith("data:") for address in page.addresses)
    assert all(name in page.text for name in (table.name, *NAMES, CLASSES[0]))
    assert "\u202e" not in page.text


def test_a_quadratic_core_with_no_training_and_a_file_with_no_labels(reported, tmp_path):
    (tmp_path / "new.csv").write_text("x1,x2\n0,1\n1,1\n1,0\n")
    _, page = reported("xor", "--quadratic", "--init", "test", "--test", "new.csv")
    assert list(page.charts) == ["Margins", "Held-out sums", "Weights of the products"]
    assert "Errors by epoch There was no training." in page.text
    assert "w3 (x1) × (x2) −" in page.text
    assert "1 answered −1 2 answered +1" in page.text


def test_held_out_rows_that_are_not_right_are_named(reported, tmp_path):
    (tmp_path / "held.csv").write_text("x1,x2,y\n0,0,0\n0,1,1\n1,1,1\n")
    _, page = reported("and", "--epochs", 0, "--weights=-9,9,9", "--test", "held.csv")
    assert "right of 3 held out 2" in page.text
    assert "1 wrong 2 right" in page.text
    assert "Rows not right: 2." in page.text


@pytest.mark.parametrize(
    "fault", [faults.one_wrong_sum, pytest.param(faults.never_answers, marks=pytest.mark.long)]
)
def test_a_mismatch_comes_first(reported, monkeypatch, fault):
    faults.plant(monkeypatch, fault)
    result, page = reported(CASES / "and3.csv", "--weight-bits", 8, status=1)
    assert page.text.index(result["earliest_mismatches"][0]) < page.text.index("Result")
    assert "A check disagrees" in page.text
    assert "Learned" not in page.text
    command = page.by_id["command"].split()[1:]
    assert adaline_json(*command, status=1)["earliest_mismatches"] == result["earliest_mismatches"]


def test_hardware_that_counts_no_errors():
    result = run_command.run("and", engine="python")
    totals = replace(result, history=replace(result.history, errors=np.zeros(0, int)))
    assert "This hardware reports only totals." in run_page(totals)


@pytest.mark.parametrize(("inputs", "rows"), [(4096, 64), (4, 2**20)])
def test_the_page_of_a_large_run_is_small(inputs, rows):
    html = run_page(made_up_run(inputs=inputs, rows=rows, epochs=2_000_000))
    assert len(Page(html).charts) == 4
    assert len(html.encode()) < 300_000


def test_grouping_epochs_loses_no_peak_and_keeps_both_ends():
    errors = np.full(100_000, 3)
    errors[[0, 77_777, -1]] = 9, 50, 0
    first, mean, least, most = grouped(errors)
    assert len(first) <= 200
    assert (first[-1], mean[0], mean[-1], least.min(), most.max()) == (100_000, 9, 0, 0, 50)
    assert mean @ np.diff(first, append=100_001) == pytest.approx(errors.sum())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--report data.csv/run.html", "cannot write"),
        ("--report .", "is a directory"),
        ("--report ./data.csv", "also reads or writes it"),
        ("--report link.csv", "also reads or writes it"),
        ("--report kept/element.json --out kept", "also reads or writes it"),
        ("--report a.vcd --vcd a.vcd", "also reads or writes it"),
    ],
)
def test_a_report_that_cannot_be_made_is_refused_first(arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.delattr(run_files, "load")
    (tmp_path / "data.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("data.csv")
    assert complaint in adaline("run", "data.csv", *arguments.split(), status=2).stderr
    assert (tmp_path / "data.csv").read_text() == "mine"
