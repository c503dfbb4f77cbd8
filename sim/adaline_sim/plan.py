"""From data to a sized element: all that a run settles before the first clock."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.limits import whole_number
from adaline_model.parameters import Choices, Geometry, default_lanes
from adaline_model.patterns import PatternSet
from adaline_model.separability.verdict import Verdict, decide
from adaline_model.sizing import Sizing, size, size_from_test
from adaline_model.tables.loading import Dataset
from adaline_sim.progress import Progress, silent

# With the test and a first compile, a default run then ends within about a minute.
DEFAULT_SECONDS = 40.0


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`terms` is the data as the summing node sees it, and `element` holds the initial weights.

    Training stops at `epochs` or after `seconds`; None is no limit.
    """

    dataset: Dataset
    terms: PatternSet
    verdict: Verdict
    sizing: Sizing
    element: Element
    epochs: int | None
    seconds: float | None


def plan_run(
    dataset: Dataset,
    choices: Choices,
    *,
    epochs: int | None = None,
    seconds: float | None = None,
    saved: Element | None = None,
    weights: Sequence[int] | None = None,
    init: str = "zero",
    progress: Progress = silent,
) -> Plan:
    """Test the data, and size an element that starts from `saved`, `weights` or `init`."""
    if init not in ("zero", "test"):
        raise InputError(f"--init must be zero or test, not {init!r}")
    if (saved is not None) + (weights is not None) + (init == "test") > 1:
        raise InputError("--from, --weights and --init test each give the weights; choose one")
    if epochs is not None:
        whole_number("--epochs", epochs, 0, 2**62)
    if seconds is not None and not seconds > 0:
        raise InputError(f"--seconds must be above 0, not {seconds}")
    if saved:
        choices, weights = _carried_over(saved, choices, epochs), saved.weights
    if not dataset.patterns.inputs:
        raise InputError(f"{dataset.name} has no inputs to train on")

    terms = dataset.patterns.terms(choices.term_kind)
    progress(f"Testing {len(terms):,} patterns of {terms.inputs:,} terms for separability")
    verdict = decide(terms, progress)
    progress("Sizing the core")
    if init == "test":
        sizing = size_from_test(terms, verdict, choices, epochs)
    else:
        sizing = size(terms, verdict, choices, weights, epochs, progress)
    if saved and choices.weight_bits is None and sizing.settings.rule is saved.settings.rule:
        before = saved.geometry.weight_bits
        if sizing.weight_bits < before:
            sizing = size(terms, verdict, replace(choices, weight_bits=before), weights, epochs)
        elif sizing.weight_bits > before:
            widened = f"Widened from the saved {before} bits; --weight-bits {before} keeps those."
            sizing = replace(sizing, reasons=(*sizing.reasons, widened))
    geometry = Geometry(
        inputs=dataset.patterns.inputs,
        weight_bits=sizing.weight_bits,
        lanes=choices.lanes or default_lanes(terms.inputs),
        stages=choices.stages or 0,
        quadratic=choices.quadratic,
    )
    return Plan(
        dataset=dataset,
        terms=terms,
        verdict=verdict,
        sizing=sizing,
        element=Element(
            geometry=geometry,
            settings=sizing.settings,
            weights=geometry.checked_weights(sizing.start),
            encoding=dataset.encoding,
            may_widen=choices.weight_bits is None,
        ),
        epochs=epochs if epochs is not None else 0 if init == "test" else sizing.epochs,
        seconds=DEFAULT_SECONDS if seconds is None and epochs is None else seconds,
    )


def _carried_over(saved: Element, choices: Choices, epochs: int | None) -> Choices:
    """A saved element keeps its parameters, unless another rule needs its own.

    A width that sizing chose was proved only for the run that saved it, so it stays unset.
    """
    shape = saved.changed(replace(choices, dead_zone=None, target=None)).geometry
    choices = replace(choices, lanes=shape.lanes, stages=shape.stages, quadratic=shape.quadratic)
    if choices.rule not in (None, saved.settings.rule):
        return choices
    element = saved.changed(choices)
    weight_bits = None if element.may_widen and epochs != 0 else shape.weight_bits
    return replace(choices, weight_bits=weight_bits, **asdict(element.settings))
