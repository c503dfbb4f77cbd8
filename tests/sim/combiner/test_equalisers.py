"""From a capture to an equaliser: what defaults reach, and that a false lock never passes."""

import subprocess
from functools import cache

import numpy as np
import pytest

from adaline_sim import AdaptiveFilter, Choices, InputError, UselessResult, run_filter
from tests.sim.combiner.captures import capture, decibels_below, late, points, tapped, textbook
from tests.sim.combiner.test_live_signals import in_model
from tests.support import adaline, adaline_json

pytestmark = pytest.mark.filterwarnings("ignore::adaline_model.errors.AdalineWarning")

X, SENT = capture("qam16", count=4000)
NOISE = np.random.default_rng(9).normal(size=(4000, 2)) @ [1, 1j]


def equalised(folder, x, sent=None, taps=15, **options):
    """The result, and its output as a user gets it."""
    result = in_model(x, sent, taps, out=folder, **options)
    is_complex = np.iscomplexobj(x)
    output = np.load(folder / "output.npy") if is_complex else np.loadtxt(folder / "output.csv")
    return result, output


@pytest.mark.parametrize(
    ("name", "each"),
    [("bpsk", 1), ("pam4", 1), ("qpsk", 1), ("psk8", 1), ("qam16", 1), ("qam64", 1), ("qam16", 2)],
)
def test_known_symbols_and_then_verdicts_come_within_a_decibel_of_a_textbook(tmp_path, name, each):
    x, sent = capture(name, count=4000, seed=3, per_symbol=each)
    result, output = equalised(tmp_path, x, sent, known=500, samples_per_symbol=each)
    facts, lag = result.summary(), result.circuit.combiner.geometry.lag
    sent, terms = late(sent, lag) + 0j, tapped(x, 15)[each - 1 :: each]
    errors = (textbook(terms, sent, 2.0**-k, points(name), 500 + lag) for k in range(1, 5))
    reached = decibels_below(sent, sent - output)
    assert reached > max(25, max(decibels_below(sent, error) for error in errors) - 1)
    assert (facts["failure"], facts["parameters"]["constellation"]) == (None, name)
    assert facts["evm"]["db"] == pytest.approx(-reached, abs=0.01)
    assert facts["evm"]["percent"] == pytest.approx(100 * 10 ** (-reached / 20), rel=0.01)
    verdicts = points(name)[np.abs(output[:, None] - points(name)).argmin(axis=1)]
    wrong = int(np.sum(verdicts[500 + lag :] != sent[500 + lag :]))
    assert facts["symbols"] == {"decided": 3500 - lag, "wrong": wrong}


@pytest.mark.parametrize(
    ("x", "sent", "known"),
    [
        (np.r_[NOISE[:1500] / 30, X] * 1e-5, SENT * 3, 400),
        (X[100:], SENT, 500),
        (np.r_[X, NOISE / 30, NOISE / 30], SENT, 400),
        (X + 0.5 - 0.3j, SENT, 400),
        (X, SENT[:300], None),
    ],
    ids=["begins early and faint", "begins late", "goes on", "offset", "preamble alone"],
)
def test_captures_as_they_come(x, sent, known):
    facts = in_model(x, sent, 15, known=known).summary()
    assert facts["failure"] is None and facts["reduction_db"] > 26
    assert facts["evm"]["against"] == ("sent" if known else "verdicts")
    assert (facts["symbols"]["wrong"] is None) == (known is None)


def test_blind_it_states_the_turn_and_its_ambiguity(tmp_path):
    x, sent = capture("qpsk", count=4000)
    result, output = equalised(tmp_path, x, constellation="qpsk", blind=True)
    facts = result.summary()
    sent = max((late(sent, by) for by in range(15)), key=lambda s: abs(np.vdot(s, output)))
    turn = np.angle(np.vdot(sent[2000:], output[2000:]))
    reached = decibels_below(sent, sent - output * np.exp(-1j * turn))
    assert reached > 26 and facts["reduction_db"] == pytest.approx(reached, abs=0.3)
    assert (facts["phase"]["degrees"] - np.degrees(turn) + 1) % 90 < 2
    assert facts["phase"]["ambiguity_degrees"] == 90 and "multiple of 90°" in repr(result)


def test_symbols_only_score_a_blind_equaliser():
    x, sent = capture("qpsk", count=4000)
    x = x * np.exp(2j * np.pi * 0.003 * np.arange(4000))
    alone = in_model(x, None, 15, constellation="qpsk", blind=True)
    scored = in_model(x, sent * 5, 15, blind=True)
    assert scored.weights == alone.weights
    assert scored.summary()["symbols"] == {"decided": 2000, "wrong": 0}
    assert scored.summary()["phase"]["cycles_a_symbol"] == pytest.approx(0.003, rel=0.01)
    assert "wrong" in in_model(x, sent[::-1], 15, blind=True).failure


@pytest.mark.parametrize(("name", "null"), [("qpsk", (0.8, 0.8j)), ("pam4", (0.8, 0.8))])
def test_feedback_mends_a_null(tmp_path, name, null):
    x, sent = capture(name, null, count=4000)
    result, output = equalised(tmp_path, x, sent, 7, known=800, feedback_taps=2)
    wanted = late(sent, result.circuit.combiner.geometry.lag)
    assert decibels_below(wanted, wanted - output) > 22
    assert result.summary()["float_reduction_db"] < result.summary()["reduction_db"] + 1
    assert in_model(x, sent, 7, constellation=name).summary()["reduction_db"] < 12


def test_two_antennas_each_have_their_own_scale():
    first, sent = capture("qam16", (0.8, 0.8j), count=4000)
    second = capture("qam16", (800, -800j), count=4000, decibels=31)[0]
    assert in_model([first, second], sent, 5, known=400).summary()["reduction_db"] > 30


def turned_from(at):
    return np.r_[X[:at], 1j * X[at:]]


@pytest.mark.parametrize(
    ("x", "sent", "options", "words"),
    [
        (X, SENT, dict(known=400, lag=40), "wrong symbols.*give --lag"),
        (X.conj(), SENT, dict(known=400), "I and Q are swapped"),
        (NOISE, SENT, dict(known=400), "do not show in"),
        (NOISE, SENT[:400], {}, "did not lock.*do not show in"),
        (*capture("qpsk", count=2000, per_symbol=2), {}, "--samples-per-symbol 2"),
        (
            X * np.exp(0.02j * np.pi * np.arange(4000)),
            SENT,
            dict(known=400),
            r"off by 0.0(1|099\d) ",
        ),
        (*capture("qam64", count=4000), dict(known=10), "more --known"),
        (turned_from(3750), SENT, dict(known=400), "lost the symbols"),
        (X, SENT, dict(known=400, learning_rate=8), "unstable"),
        (SENT, SENT, {}, "the symbols themselves"),
        (NOISE, None, dict(blind=True, constellation="qam64"), "did not lock"),
        (capture("psk8", count=4000)[0], None, dict(blind=True, constellation="qpsk"), "not lock"),
        (capture("qpsk", count=4000)[0], None, dict(blind=True, constellation="qam16"), "lock"),
    ],
    ids=range(13),
)
def test_a_false_lock_is_a_failure_that_names_its_cause(x, sent, options, words):
    with pytest.warns(UselessResult, match=words):
        result = in_model(x, sent, 15, **options)
    assert next(iter(result.findings())) == "Of no use" and "Next" not in result.findings()


def test_verdicts_that_slipped_past_a_preamble_are_found_out():
    """A channel whose later path is the stronger draws a large step one symbol on."""
    x, sent = capture("qpsk", (0.3j, 1), count=4000)
    result = in_model(x, sent[:60], 1, lag=0, learning_rate=0.5)
    assert "its last weights miss the known ones" in result.failure


@pytest.mark.parametrize(
    ("x", "sent", "options", "words"),
    [
        (X, None, dict(blind=True), "name its symbols with --constellation"),
        (X, SENT, dict(blind=True, known=9), "no known symbols"),
        (X, SENT, dict(blind=True, lag=3), "leave out --lag"),
        (X, SENT, dict(blind=True, feedback_taps=1), "not fit to be fed back"),
        (X, SENT, dict(constellation="qam16", powers="1,3"), "not built for an equaliser"),
        (X, SENT, dict(paths=2), "--paths"),
        (X, SENT, dict(constellation="qam32"), "one of bpsk"),
        (X, NOISE, dict(feedback_taps=2), "--feedback-taps is for an equaliser"),
        (X, NOISE.real, {}, "is complex and the desired array is real"),
        (X.real, SENT, dict(constellation="qam16"), "has I and Q"),
    ],
    ids=range(10),
)
def test_what_makes_no_equaliser_is_refused(x, sent, options, words):
    with pytest.raises(InputError) as refusal:
        in_model(x, sent, 15, **options)
    assert words in refusal.value.message


@cache
def sized_for_two_samples():
    x, sent = capture("qam16", count=3000, per_symbol=2)
    return in_model(x, sent, 16, known=500, samples_per_symbol=2).plan.circuit


@pytest.mark.parametrize("level", [0.1, 1, 3.9])
def test_it_serves_another_capture_at_any_level_however_that_is_cut(level):
    x, sent = capture("qam16", count=3000, per_symbol=2, seed=8)
    x = x * level * np.exp(1j)
    with AdaptiveFilter(sized_for_two_samples(), engine="model") as live:
        parts = [live.process(x[:1001], sent[:500]), live.process(x[1001:1200], sent[500:600])]
        parts.append(live.process(x[1200:], by_verdict=True))
        sent = late(sent, live.circuit.combiner.geometry.lag)
        with pytest.raises(InputError, match="innermost level"):
            live.process(x[:4], sent[-2:] * 1.2)
    assert decibels_below(sent, sent - np.concatenate([part.output for part in parts])) > 26


def test_with_no_recording_a_blind_one_starts_from_its_spike():
    x = capture("qpsk")[0] / 12
    with AdaptiveFilter(taps=15, constellation="qpsk", blind=True, engine="model") as live:
        assert np.count_nonzero(live.weights) == 1
        assert np.abs(live.process(x).output[-1000:]).std() < 0.06
        live.weights = np.arange(15) * (0.5 - 0.25j)
        assert live.weights == pytest.approx(np.arange(15) * (0.5 - 0.25j), abs=0.01)


def test_a_saved_one_goes_on_and_refuses_other_signals(tmp_path):
    in_model(X, SENT, 15, known=400, out=tmp_path)
    x, sent = capture("qam16", count=1000, seed=5)
    facts = in_model(x, start_from=tmp_path).summary()
    assert facts["failure"] is None and facts["reduction_db"] > 26
    for signals, words in (
        ((x, sent * 2), "2 times those"),
        ((x.real, sent.real), "takes complex samples"),
        (([x, x[::-1]], sent), "takes 1 reference"),
    ):
        with pytest.raises(InputError, match=words):
            in_model(*signals, start_from=tmp_path)


def test_from_files_to_verilog_in_the_rtl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, sent = capture("qpsk", count=300)
    x.astype(np.complex64).tofile("rx.cf32")
    np.save("tx.npy", sent)
    given = "filter --input rx.cf32 --desired tx.npy --known 150 --taps 4 --lanes 8 --out eq"
    facts = adaline_json(*given.split(), "--engine", "python", "--report", "eq.html")
    assert (facts["agrees"], facts["mismatches"], facts["symbols"]["wrong"]) == (True, 0, 0)
    wanted = late(sent, facts["parameters"]["lag"])
    assert np.load("eq/error.npy") + np.load("eq/output.npy") == pytest.approx(wanted, abs=1e-3)
    assert "Constellation before and after" in (tmp_path / "eq.html").read_text()
    adaline(*given.split(), "--engine", "model")
    adaline("export", "eq", "--out", "rtl")
    subprocess.run(["iverilog", "-o", "bench", "adaline_tb.v", "adaline.v"], cwd="rtl", check=True)
    said = subprocess.run(["vvp", "bench"], cwd="rtl", capture_output=True, text=True, check=True)
    assert "PASS" in said.stdout


def test_after_the_modulus_its_verdicts_pull_the_phase_in():
    x, _ = capture("qpsk", count=6000)
    options = dict(taps=15, constellation="qpsk", blind=True, engine="model")
    with AdaptiveFilter.sized(x, **options) as live:
        turned = live.process(x[:3000]).output[-500:]
        upright = live.process(x[3000:], by_verdict=True).output[-500:]
    far = [np.abs(each[:, None] - points("qpsk")).min(axis=1).mean() for each in (turned, upright)]
    assert far[0] > 0.5 and far[1] < 0.06


@pytest.mark.parametrize(
    ("narrowed", "least_db", "most_db"),
    [({"weight_bits": 16}, 3, 10), ({"weight_bits": 24}, 20, 20), ({"weight_range": 2}, 3, 12)],
)
def test_narrow_weights_serve_the_quietest_input_that_they_claim(narrowed, least_db, most_db):
    x, sent = capture("qam16", seed=5)
    choices = Choices(taps=7, **narrowed)
    own = run_filter(x, sent, known=2000, choices=choices, engine="model").circuit
    claimed = own.combiner.reach.quieter_db
    assert least_db <= claimed <= most_db
    quiet = run_filter(
        x * 10 ** (-claimed / 20), sent, start_from=own.variants.zeroed(), engine="model"
    )
    assert quiet.summary()["reduction_db"] > 26


def test_narrow_weights_bring_narrow_coefficients_and_steps_and_cost_no_accuracy():
    x, sent = capture("qam16", seed=6)
    usual, narrow = (
        run_filter(x, sent, known=2000, choices=Choices(taps=7, weight_bits=bits), engine="model")
        for bits in (None, 16)
    )
    geometry = narrow.circuit.combiner.geometry
    assert max(geometry.coefficient_bits, geometry.step_bits) <= 12
    assert narrow.summary()["reduction_db"] > usual.summary()["reduction_db"] - 0.2
