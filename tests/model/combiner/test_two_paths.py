"""The model of two paths against the rule, written out once more."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from adaline_model.combiner.golden import CombinerModel
from adaline_model.combiner.two_paths import TwoPathModel
from adaline_model.errors import InputError
from tests.model.combiner.cancellers import conversation, random_canceller


def by_the_rule(combiner, patterns, labels, events):
    """Three filters of one path, which are copied through their weight ports."""
    geometry, settings = replace(combiner.geometry, paths=1), combiner.settings
    plain = replace(settings, probation=0, clearance=0, follows=False)
    back, fore, candidate = (CombinerModel(geometry, plain, combiner.weights) for _ in range(3))
    low = 2 ** (geometry.weight_bits - geometry.coefficient_bits)
    running, tried = [0, 0, 0], []

    def copy(source, target):
        for index, (new, old) in enumerate(zip(source.weights, target.weights, strict=True)):
            target.access(index, new - new % low + old % low)

    for pattern, label in zip(patterns, labels, strict=True):
        if not tried:
            copy(back, candidate)
        own, held, new = (
            [int(column[0]) for column in path.follow([pattern], [towards])]
            for path, towards in ((back, label), (fore, 0), (candidate, 0))
        )
        desired = own[0] + own[1]
        if settings.follows and running[0] < running[1] / 2:
            events["followed"] += 1
            yield own
        elif settings.clearance and running[0] < running[1] < running[2] / 2**settings.clearance:
            events["clear"] += 1
            yield own
        else:
            yield [held[0], desired - held[0], held[2], own[3]]
        if label and running[0] > 4 * running[1]:
            events["fell back"] += 1
            copy(fore, back)
            running, tried = [0, 0, 0], []
        elif label:
            for path, output in enumerate((own[0], held[0], 0)):
                running[path] += abs(desired - output) - running[path] // 2**settings.smoothing
            tried.append((abs(desired - new[0]), abs(desired - held[0])))
        if len(tried) == settings.probation:
            of_candidate, of_foreground = np.sum(tried, axis=0)
            if of_candidate < of_foreground / 2:
                events["promoted"] += 1
                copy(candidate, fore)
            tried = []
    copy(fore, back)
    yield list(back.weights)


def test_the_model_follows_the_rule_however_the_signal_is_cut():
    events = Counter()
    for seed in range(8):
        combiner, rng = random_canceller(seed), np.random.default_rng(seed)
        patterns, labels = conversation(combiner, rng, 250)
        model = TwoPathModel(combiner.geometry, combiner.settings, combiner.weights)
        pieces = np.split(np.arange(250), [1, 7, 100])
        given = np.hstack([model.follow(patterns[rows], labels[rows]) for rows in pieces])
        wanted = list(by_the_rule(combiner, patterns, labels, events))
        assert [*given.T.tolist(), list(model.weights)] == wanted
    assert min(events[name] for name in ("promoted", "fell back", "followed", "clear")) >= 5


def test_a_weight_reads_as_it_was_written_and_only_a_write_starts_the_probation_again():
    combiner = random_canceller(1)
    settings = replace(combiner.settings, probation=100)
    model = TwoPathModel(combiner.geometry, settings, combiner.weights)
    model.follow(conversation(combiner, np.random.default_rng(0), 5)[0], [1] * 5)
    assert model.access(1) == model.weights[1] != model.background[1]
    model.access(combiner.geometry.terms, 5)
    assert model.counts.age == 5
    model.access(1, -77)
    assert (model.access(1), model.background[1], any(model.counts)) == (-77, -77, False)


@pytest.mark.parametrize(
    ("geometry", "settings", "said"),
    [
        (dict(constellation="bpsk"), {}, "not for symbols"),
        (dict(paths=3), {}, "paths"),
        ({}, dict(probation=1), "probation"),
        (dict(paths=1), {}, "only two paths"),
    ],
)
def test_what_two_paths_cannot_do_is_refused(geometry, settings, said):
    own = random_canceller(0)
    with pytest.raises(InputError, match=said):
        replace(
            own,
            geometry=replace(own.geometry, **geometry),
            settings=replace(own.settings, **settings),
        )
