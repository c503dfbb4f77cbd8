"""Cancelling the echo of a conversation, as users do it."""

import numpy as np
import pytest
import soundfile

from adaline_sim import AdaptiveFilter, load_circuit
from adaline_sim.learner import NO_RTL
from tests.sim.echo.conversations import DOUBLE_TALK, LENGTH, conversation, voice
from tests.sim.reports.pages import Page
from tests.support import adaline, adaline_json, public_data

AFTER = slice(DOUBLE_TALK.stop, None)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(talk, *options, taps=16):
    inputs = []
    for number, far in enumerate(talk.far):
        soundfile.write(f"far{number}.wav", far, 8000)
        inputs += ["--input", f"far{number}.wav"]
    soundfile.write("microphone.wav", talk.microphone, 8000)
    length = ["--taps", taps] if taps else []
    return "filter", *inputs, "--desired", "microphone.wav", *length, "--engine", "model", *options


def cancelled(talk, *options, **named):
    result = adaline_json(*command(talk, *options, **named), "--out", "out")
    return result, soundfile.read("out/error.wav")[0]


@pytest.mark.parametrize("shape", [{}, dict(seed=1, delay=300), dict(seed=2, references=2)])
def test_double_talk_gets_two_paths_which_keep_the_echo_out(shape):
    talk = conversation(**shape)
    result, error = cancelled(talk, taps=32 if "delay" in shape else 16)
    assert (result["parameters"]["paths"], result["failure"], result["notes"]) == (
        2,
        None,
        [NO_RTL],
    )
    assert min(talk.removed_db(error, part) for part in (DOUBLE_TALK, AFTER)) > 40
    assert result["echo_removed_db"] > 40
    found = result["double_talk"]
    assert abs(found[0]["first"] - DOUBLE_TALK.start) < 2500
    assert abs(found[-1]["last"] - DOUBLE_TALK.stop) < 2500


@pytest.mark.parametrize("build", [("--lanes", 16), ("--delay", 17)])
def test_two_paths_that_take_a_sample_in_every_clock_keep_the_echo_out_too(build):
    result, error = cancelled(talk := conversation(seed=3), "--paths", 2, *build)
    assert load_circuit("out").pace.cycles_per_update == 1
    assert result["failure"] is None
    assert min(talk.removed_db(error, part) for part in (DOUBLE_TALK, AFTER)) > 40


def test_a_near_end_that_talks_only_in_the_far_ends_pause_gets_two_paths_too():
    result, error = cancelled(talk := conversation(in_turn=True))
    assert result["parameters"]["paths"] == 2
    assert talk.removed_db(error, AFTER) > 40


def test_one_path_can_be_had_and_is_spoilt():
    result, error = cancelled(talk := conversation(), "--paths", 1)
    assert "paths" not in result["parameters"]
    assert talk.removed_db(error, DOUBLE_TALK) < 30


def test_a_fixed_step_keeps_one_path_and_is_told_of_two():
    said = " ".join(adaline(*command(conversation(), "--learning-rate", 0.5)).output.split())
    assert "With --learning-rate it keeps one path" in said


def test_single_talk_is_told_when_to_ask_and_what_it_gets_survives_a_conversation():
    alone, talk = conversation(near=0), conversation()
    said = " ".join(adaline(*command(alone)).output.split())
    assert "two paths" not in said
    assert "If the near end will talk over the echo while it runs, give --paths 2" in said

    assert adaline_json(*command(alone, "--paths", 2), "--out", "saved")["double_talk"] == []
    result, error = cancelled(talk, "--from", "saved", taps=None)
    assert min(talk.removed_db(error, part) for part in (slice(2000), DOUBLE_TALK)) > 40
    assert result["double_talk"]
    assert "foreground ← candidate" in load_circuit("saved").files()["adaline.md"]


def test_a_filter_with_no_recording_survives_a_conversation():
    talk = conversation()
    with AdaptiveFilter(taps=16, paths=2, engine="model") as canceller:
        error = canceller.process(talk.far[0], talk.microphone).error
    assert talk.removed_db(error, DOUBLE_TALK) > 40


def test_an_echo_that_drifts_has_its_delay_found_and_is_followed():
    rng, place = np.random.default_rng(0), np.arange(LENGTH)
    far = voice(rng)
    echo = np.interp(place - 200 - place / 4000, place, far) / 2
    talk = conversation()._replace(far=[far], microphone=echo, echo=echo)
    result = adaline_json(*command(talk, "--paths", 2, taps=32))
    assert 180 < result["parameters"]["input_delay"] <= 200
    assert result["reduction_db"] > 15


def test_the_report_shows_the_echo_removed_the_double_talk_and_the_path(tmp_path):
    adaline(*command(conversation(), "--report", "page.html"))
    page = Page((tmp_path / "page.html").read_text("utf-8"))
    assert {"Echo removed", "Taps"} <= page.charts.keys()
    assert "echo removed double talk" in page.text
    assert "Both ends talk from 2." in page.text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--samples 2000", "give a longer recording"),
        ("--freeze 100", "raise --freeze"),
        ("--predict 1", "a predictor lacks"),
    ],
)
def test_what_two_paths_cannot_do_is_refused(options, said):
    output = adaline(*command(conversation(), "--paths", 2, *options.split()), status=2).output
    assert said in " ".join(output.split())


@pytest.mark.long
@pytest.mark.parametrize("paths", [(), ("--paths", 2)])
def test_a_real_room_loses_16_db_of_its_echo(paths):
    far, microphone = (public_data(f"signals/room-{end}.wav") for end in ("far", "mic"))
    signals = "--input", far, "--desired", microphone, "--samples", 173_920
    result = adaline_json("filter", *signals, "--taps", 512, "--engine", "model", *paths)
    assert result["reduction_db"] > 16
