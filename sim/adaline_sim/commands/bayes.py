"""`adaline bayes`: the Gaussian rule, quantised, on a quadratic summer in RTL."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from adaline_hdl.networks.quadratic import QuadraticClassifier
from adaline_model.errors import InputError
from adaline_model.networks.answers import Contest
from adaline_model.networks.classifier import Classifier, SummerChoices
from adaline_model.networks.fixed_point import Floats
from adaline_model.networks.saved import FILE_NAMES
from adaline_model.patterns import Integers
from adaline_model.tables.loading import (
    Dataset,
    Source,
    load,
    load_held_out,
)
from adaline_model.tables.selection import Selection
from adaline_sim.networks.answered import Answered
from adaline_sim.networks.bench import RecogniserBench, open_recogniser
from adaline_sim.networks.later_files import clipped_words
from adaline_sim.progress import Progress, silent
from adaline_sim.reports.destination import check_destination
from adaline_sim.scoreboard import Scoreboard

_NO_CHOICES = SummerChoices()


@dataclass(frozen=True, kw_only=True, eq=False)
class Compared:
    """The RTL's answers to a file, beside those of the rule in floating point."""

    rtl: Answered
    floating: Answered
    # The floating-point probability of the class that the RTL answered; 0 if it answered none.
    posteriors: Floats

    @property
    def differing(self) -> Integers:
        """The positions at which the two answers differ."""
        return np.flatnonzero(self.rtl.answers != self.floating.answers)

    def summary(self) -> dict[str, Any]:
        floating = self.floating.score
        return {
            **self.rtl.summary(),
            "float_right": floating and floating.right,
            "differs_from_float": len(self.differing),
            "differing_rows": self.rtl.rows[self.differing].tolist(),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class BayesRun:
    """`agrees` is about the RTL and its model. What quantising changed is reported, not judged."""

    classifier: Classifier
    engine: str
    compared: Compared
    held_out: Compared | None
    cycles: int
    scoreboard: Scoreboard
    advice: str | None = None
    saved_as: Path | None = None

    @property
    def agrees(self) -> bool:
        return not self.scoreboard.mismatches

    @property
    def regularised(self) -> list[str]:
        names = self.classifier.encoding.class_names
        return [names[place] for place in self.classifier.rule.regularised]

    def summary(self) -> dict[str, Any]:
        summer, rule = self.classifier.summer, self.classifier.rule
        widths = ("input_bits", "coefficient_bits", "sum_bits", "lanes", "stages")
        return {
            "inputs": summer.inputs,
            "parameters": {name: getattr(summer, name) for name in widths},
            "priors": rule.priors.tolist(),
            "regularised": self.regularised,
            "ridge": rule.ridge,
            **self.compared.summary(),
            "engine": self.engine,
            "cycles": self.cycles,
            **({"test": self.held_out.summary()} if self.held_out else {}),
            **self.scoreboard.summary(),
            "agrees": self.agrees,
        }


def bayes(
    data: Source,
    selection: Selection = Selection(),
    *,
    choices: SummerChoices = _NO_CHOICES,
    regularise: float | None = None,
    start_from: Classifier | Path | str | None = None,
    engine: str | None = None,
    test: Source | None = None,
    out: Path | str | None = None,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> BayesRun:
    """The arguments are the options of `adaline bayes`. With `start_from`, nothing is estimated.

    The classifier is saved to `out` only if every check agrees.
    """
    if out is not None:
        check_destination(Path(out) / FILE_NAMES["gaussian"], data, test)
    check_destination(vcd, data, test, start_from, out)
    if start_from is None:
        table = load(data, selection, multiclass=True, real=True)
        classifier = Classifier.fitted(table, choices, regularise)
    elif regularise is not None:
        raise InputError("--regularise does not go with --from, which estimates nothing")
    else:
        saved = start_from if isinstance(start_from, Classifier) else Classifier.load(start_from)
        classifier = saved.changed(choices)
        table = load_held_out(data, selection, classifier.encoding)
    later = None if test is None else load_held_out(test, selection, classifier.encoding)

    summer, count = classifier.summer, len(table.rows) + (len(later.rows) if later else 0)
    with open_recogniser(
        QuadraticClassifier(summer), summer, engine, patterns=count, vcd=vcd, progress=progress
    ) as bench:
        compared = _compared(bench, classifier, table)
        held_out = _compared(bench, classifier, later) if later else None
    result = BayesRun(
        classifier=classifier,
        engine=bench.engine.name,
        compared=compared,
        held_out=held_out,
        cycles=bench.engine.cycle,
        scoreboard=bench.scoreboard,
        advice=bench.engine.advice,
    )
    if out is not None and result.agrees:
        return replace(result, saved_as=classifier.save(out))
    return result


def _compared(bench: RecogniserBench[Contest], classifier: Classifier, table: Dataset) -> Compared:
    codes, clipped = classifier.codes(table.x)
    rtl = Answered(
        name=table.name,
        rows=table.rows,
        class_names=classifier.encoding.class_names,
        answers=bench.recognise(codes, table.rows).classes,
        classes=table.classes,
        notes=(*table.notes, *clipped_words(table.rows[clipped])),
    )
    posteriors = classifier.rule.posteriors(table.x)
    answered = np.take_along_axis(posteriors, rtl.answers[:, None] % posteriors.shape[1], 1)[:, 0]
    return Compared(
        rtl=rtl,
        floating=replace(rtl, answers=classifier.rule.classify(table.x)),
        posteriors=answered * (rtl.answers >= 0),
    )
