"""The page of a run."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from adaline_model.files import write_file
from adaline_model.separability.words import listed
from adaline_sim.commands.run import Run
from adaline_sim.findings import findings
from adaline_sim.recognition import Recognition
from adaline_sim.reports import charts
from adaline_sim.reports.comparison import comparisons
from adaline_sim.reports.drawing import styled
from adaline_sim.reports.html import filled
from adaline_sim.reports.reproduction import Reproduction

_WEIGHTS_NAMED = 10


def write_report(run: Run, path: Path, reproduction: Reproduction | None = None) -> None:
    write_file(path, run_page(run, reproduction))


def run_page(run: Run, reproduction: Reproduction | None = None) -> str:
    """One HTML page that needs no other file, and runs no script."""
    with styled():
        drawn = list(_charts(run))
    words = findings(run)
    words["Result"] += _rows_not_right(run.recognition)
    if run.held_out:
        words["Held out"] += _rows_not_right(run.held_out)
    return filled(
        "run.html",
        run=run,
        words=words,
        comparisons=list(comparisons(run)),
        charts=drawn,
        largest=_largest_weights(run),
        reproduction=reproduction,
    )


def _charts(run: Run) -> Iterator[charts.Chart]:
    history, element, encoding = run.history, run.element, run.plan.dataset.encoding
    inputs = element.geometry.inputs
    yield charts.errors_by_epoch(history.errors, history.epochs)
    yield charts.weights_over_time(history.weights, element.geometry.weight_bits)
    yield _margins("Margins", run.recognition, run)
    if run.held_out:
        yield _margins(f"Held-out {'margins' if run.held_out.score else 'sums'}", run.held_out, run)
    if shape := encoding.image_shape:
        yield charts.weight_image(element.weights[1 : inputs + 1], shape, encoding.class_names)
    if products := element.weights[inputs + 1 :]:
        yield charts.product_image(products, inputs)


def _margins(title: str, recognition: Recognition, run: Run) -> charts.Chart:
    data, sums, settings = recognition.data, recognition.sums, run.element.settings
    if data.classes is not None:
        return charts.margins(title, sums * data.patterns.labels[: len(sums)], settings)
    return charts.margins(title, sums, settings, labelled=False)


def _rows_not_right(recognition: Recognition) -> Iterator[str]:
    if recognition.data.classes is not None:
        verdicts = recognition.verdicts
        outcomes = verdicts * recognition.data.patterns.labels[: len(verdicts)]
        for outcome, name in ((-1, "Wrong"), (0, "Unidentified")):
            if rows := recognition.rows[np.flatnonzero(outcomes == outcome)].tolist():
                yield f"{name}: row{'s' * (len(rows) > 1)} {listed(rows)}."


def _largest_weights(run: Run) -> list[tuple[int, str, int]]:
    """The index, the term's name and the value of each."""
    weights, inputs = run.element.weights, run.plan.dataset.encoding.input_names
    names = ["threshold input", *inputs]
    if run.element.geometry.quadratic:
        names += [f"({first}) × ({second})" for first, second in combinations(inputs, 2)]
    order = sorted(range(len(weights)), key=lambda index: -abs(weights[index]))
    return [(index, names[index], weights[index]) for index in order[:_WEIGHTS_NAMED]]
