"""A filter does on its live signal what it did on its recording, or says that it is of no use."""

import subprocess

import numpy as np
import pytest
import scipy.signal
import soundfile

from adaline_model.combiner.parameters import Towards
from adaline_sim import (
    AdaptiveFilter,
    Choices,
    InputError,
    UselessResult,
    export,
    load_circuit,
    open_bench,
    run_filter,
)
from tests.sim.combiner.test_filter import MODEL, level, noise, through
from tests.support import CASES, adaline, adaline_json

SIGNALS = CASES / "signals"
LINK = dict(input_column="rx", desired_column="tx", taps=9, known=400)
LATE = SIGNALS / "late-far.wav", SIGNALS / "late-mic.wav"


def in_model(x, desired=None, taps=None, **options):
    choices = {name: options.pop(name) for name in options.keys() & vars(Choices()).keys()}
    return run_filter(x, desired, taps=taps, choices=Choices(**choices), engine="model", **options)


def removed(result, x, unwanted, kept):
    """In dB, by the same gates from reset, on other signals."""
    with AdaptiveFilter(result.plan.circuit, engine="model") as live:
        return level(unwanted, live.process(x, unwanted + kept).error - kept)


def test_an_equaliser_finds_its_lag():
    result = in_model(SIGNALS / "link.csv", SIGNALS / "link.csv", **LINK).summary()
    assert (result["failure"], result["symbols"]["wrong"]) == (None, 0)
    assert result["reduction_db"] > 27


@pytest.mark.parametrize("given", [2400, 400])
def test_a_lock_on_wrong_symbols_is_a_failure_that_names_the_lag(given):
    received, sent = np.loadtxt(SIGNALS / "link.csv", delimiter=",", skiprows=1).T
    result = in_model(received, sent[:given], taps=9, known=400, lag=0).summary()
    assert "--lag" in result["failure"]
    assert given == 400 or result["reduction_db"] < 1


def test_a_late_echo_is_allowed_for_or_its_delay_is_named():
    found = in_model(*LATE, taps=32).summary()
    assert found["reduction_db"] > 42
    assert found["parameters"]["input_delay"] + np.argmax(found["real_weights"]) == 90
    assert "follows the input by 90 samples" in in_model(*LATE, taps=32, input_delay=0).failure
    assert "leads the input by 90 samples" in in_model(*LATE[::-1], taps=32).failure


def test_a_prediction_that_the_user_set_up_is_not_made_trivial_by_a_lag():
    x = scipy.signal.lfilter([1], [1, -0.9], noise(3001))
    result = in_model(x[:-1], x[1:], taps=4).summary()
    assert result["real_weights"] == pytest.approx([0.9, 0, 0, 0], abs=0.1)


def test_following_an_unrelated_signal_is_not_cancelling_it():
    x, other = (scipy.signal.lfilter([1], [1, -0.99], noise(6000, seed)) for seed in (0, 1))
    result = in_model(x, other, taps=16, learning_rate=1).summary()
    assert result["reduction_db"] > 3
    assert "cancels next to nothing" in result["failure"]


@pytest.mark.parametrize("pole", [0, 0.8])
def test_following_a_path_that_moves_is(pole):
    time, x = np.arange(8000), scipy.signal.lfilter([1], [1, -pole], noise(8000))
    result = in_model(x, x * np.cos(time / 200) + noise(8000, 1) / 100, taps=4).summary()
    assert result["failure"] is None
    assert result["reduction_db"] > 25 > result["frozen_reduction_db"]


def test_one_signal_as_both_is_named():
    result = in_model(SIGNALS / "only.wav", SIGNALS / "only.wav", taps=8)
    assert "same signal" in result.failure
    assert "widths cost" not in repr(result)


def test_a_narrow_spectrum_is_said_not_to_have_converged():
    result = in_model(SIGNALS / "dull.wav", taps=16, predict=1)
    assert result.summary()["reduction_db"] >= 30.2
    assert "narrow spectrum" in repr(result)
    assert "should cost" not in repr(result)


def test_a_floor_that_is_given_stays_whatever_it_costs_the_own_level():
    chosen, given = (
        in_model(SIGNALS / "dull.wav", taps=16, predict=1, floor=floor) for floor in (None, 20)
    )
    assert given.summary()["reduction_db"] < chosen.summary()["reduction_db"] - 1
    quiet_ends = [each.circuit.combiner.reach.reductions_db[0] for each in (chosen, given)]
    assert quiet_ends[1] > quiet_ends[0] + 6


def test_too_few_taps_are_named():
    x = noise(4000)
    assert "--taps 16" in repr(in_model(x, through(x, 0.8 ** np.arange(12)), taps=4))


def test_a_small_offset_goes():
    columns = dict(input_column="x", desired_column="d")
    result = in_model(SIGNALS / "offset.csv", SIGNALS / "offset.csv", taps=8, **columns)
    assert result.summary()["reduction_db"] > 58


def test_an_input_of_zeros_and_ones_needs_no_multiplier_and_learns():
    x = (noise(3000) > 0) * 5.0
    result = in_model(x, through(x) + 1 + noise(3000, 1) / 300, taps=8).summary()
    assert result["parameters"]["input_bits"] == 2
    assert result["real_weights"][:3] == pytest.approx([0.5, -0.3, 0.1], abs=1e-3)


def test_the_step_is_judged_where_there_is_something_to_cancel(tmp_path):
    files = [SIGNALS / f"stops_{name}.wav" for name in ("noise", "mixed", "tune")]
    assert in_model(*files[:2], taps=8, out=tmp_path).failure is None
    mixed, tune, error = (
        soundfile.read(path)[0][1800:3600] for path in (*files[1:], tmp_path / "error.wav")
    )
    assert np.sum((mixed - tune) ** 2) / np.sum((error - tune) ** 2) > 10**3.1


def test_divergence_is_in_the_json_and_the_datasheet(tmp_path):
    np.save(tmp_path / "x.npy", x := noise(2000))
    np.save(tmp_path / "d.npy", through(x))
    files = "--input", tmp_path / "x.npy", "--desired", tmp_path / "d.npy", "--out", tmp_path / "f"
    command = "filter", *files, "--taps", 4, "--rule", "lms", "--learning-rate", 8, *MODEL
    assert "unstable" in adaline_json(*command)["failure"]
    assert "export" not in adaline(*command).output
    export(tmp_path / "rtl", tmp_path / "f")
    assert "unstable" in (tmp_path / "rtl" / "adaline.md").read_text("utf-8")


@pytest.mark.parametrize("scale", [1e-3, 300])
def test_a_default_design_works_over_the_whole_range(scale):
    x, kept = noise(12_000) * scale, noise(12_000, 1) * scale / 340
    result = in_model(x, through(x) + kept, taps=16)
    other = noise(12_000, 2) * scale
    for gain, path in [(0.1, 1), (0.35, 1), (3.98, 1), (1, 3.98), (0.1, 3.98), (3.98, 3.98)]:
        assert removed(result, other * gain, through(other) * gain * path, kept * gain) > 46


def test_under_lms_the_step_leaves_room_for_a_loud_input():
    x, kept = noise(6000), noise(6000, 1) / 340
    result = in_model(x, through(x) + kept, taps=16, rule="lms")
    assert removed(result, x * 3.98, through(x) * 3.98, kept * 3.98) > 40


def test_an_equaliser_works_over_the_whole_range():
    received, sent = np.loadtxt(SIGNALS / "link.csv", delimiter=",", skiprows=1).T
    circuit = in_model(received, sent, taps=9, known=400).plan.circuit
    lag = circuit.combiner.geometry.lag
    for gain in (0.1, 3.98):
        with AdaptiveFilter(circuit, engine="model") as live:
            live.process(received[:400] * gain, sent[:400])
            output = live.process(received[400:] * gain, by_verdict=True).output
        assert np.sign(output).tolist() == sent[400 - lag : -lag].tolist()


@pytest.mark.parametrize("quiet", [0.1, 0.03, 1e-3])
def test_a_loud_near_end_beside_a_quiet_input_does_not_wreck_the_weights(quiet):
    x = noise(12_000)
    result = in_model(x, through(x) + noise(12_000, 1) / 340, taps=16)
    with AdaptiveFilter(result.circuit, engine="model") as live:
        live.process(x * quiet, through(x) * quiet + noise(12_000, 2) * 0.6)
        assert level(through(x), live.process(x, through(x), adapt=False).error) > 3


def test_the_range_can_be_asked_for_and_is_in_the_datasheet(tmp_path):
    x, kept = noise(4000), noise(4000, 1) / 340
    result = in_model(x, through(x) + kept, taps=4, floor=40, headroom=24, weight_range=50)
    for gain, path in [(0.01, 1), (15, 1), (1, 90)]:
        assert removed(result, x * gain, through(x) * gain * path, kept * gain) > 40
    result.export(tmp_path)
    sheet = (tmp_path / "adaline.md").read_text("utf-8")
    assert "from 40 dB below" in sheet
    assert "to 24 dB above" in sheet
    assert "--weight-range" in in_model(x, through(x) * 9, taps=4, weight_range=1).failure


@pytest.mark.parametrize(
    "options",
    [dict(predict=1), dict(predict=9, lanes=2), dict(lag=6), dict(input_delay=20, delay=6)],
    ids=str,
)
def test_the_saved_gates_on_the_plain_signals_do_what_the_run_did(options, tmp_path):
    x = np.sin(np.arange(400) * 0.7) + np.sin(np.arange(400) * 0.3) + noise(400) / 30
    desired = None if "predict" in options else np.roll(x, -3 if "lag" in options else 21)
    result = in_model(x, desired, taps=6, out=tmp_path, **options)
    circuit = load_circuit(tmp_path).variants.zeroed()
    codes = circuit.combiner.patterns(x[:, None], x if desired is None else desired)[0]
    with open_bench(circuit, engine="python") as bench:
        errors = bench.present(codes, np.full(400, Towards.DESIRED))["error"]
        bench.scoreboard.assert_clean()
    assert result.failure is None
    written = np.loadtxt(tmp_path / "error.csv")
    assert (errors / circuit.combiner.output_scale.factor).tolist() == written.tolist()

    again = run_filter(x, desired, start_from=tmp_path, engine="model").summary()
    assert again["reduction_db"] > result.summary()["reduction_db"] - 1

    export(rtl := tmp_path / "rtl", tmp_path)
    assert "The gates hold" in (rtl / "adaline.md").read_text("utf-8")
    bench = "iverilog -o tb adaline_tb.v adaline.v && vvp tb"
    assert (
        "PASS" in subprocess.run(bench, shell=True, cwd=rtl, capture_output=True, text=True).stdout
    )


def test_blocks_with_no_desired_signal_leave_the_weights_alone():
    x = noise(4000) / 10
    with AdaptiveFilter(taps=4, engine="model") as blocks:
        blocks.process(x, through(x))
        trained = blocks.weights.tolist()
        assert blocks.process(x).output[3:] == pytest.approx(through(x)[3:], abs=1e-3)
        assert blocks.weights.tolist() == trained
        with pytest.raises(InputError, match="complex"):
            blocks.process(x * 1j, x)


def test_blocks_warn_of_a_useless_filter():
    x = noise(2000) / 10
    with pytest.warns(UselessResult, match="cancels next to nothing"):
        AdaptiveFilter.sized(x, noise(2000, 1), taps=4, engine="model")
    with pytest.warns(UselessResult, match="diverged"):
        AdaptiveFilter(taps=4, learning_rate=30, engine="model").process(x, through(x))
