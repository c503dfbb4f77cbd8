"""Scaling, rule, step and widths for a table whose numbers enter as samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from adaline_model.combiner import widths
from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.floating import Floating, least
from adaline_model.combiner.golden import row_terms
from adaline_model.combiner.margins import gated_sizing, predicted
from adaline_model.combiner.parameters import (
    CombinerGeometry,
    CombinerSettings,
    SampleRule,
    default_lanes,
    term_count,
)
from adaline_model.combiner.timing import pace_of
from adaline_model.combiner.widths import Load, bits_above, step_of
from adaline_model.errors import InputError
from adaline_model.limits import MAX_INPUT_BITS, MAX_SHIFT, check_size
from adaline_model.parameters import Choices, weight_range
from adaline_model.patterns import Floats, Integers
from adaline_model.prediction import Kind, Prediction
from adaline_model.progress import Progress, silent
from adaline_model.separability.real import RealPatterns, check_real_size, decide_real
from adaline_model.separability.verdict import Verdict
from adaline_model.tables.loading import Dataset

# Training goes on until its mean-square error is within this share of the least, plus a second
# share of the label's variance; or for so many patterns, epochs or clocks.
_CLOSE, _EXACT = 1e-3, 1e-7
_MOST_PATTERNS, _MOST_EPOCHS, _MOST_CYCLES = 2**19, 2**14, 2**24
_GATED_PATTERNS, _UNPROVED_EPOCHS = 2**22, 200
_USUAL_BITS, _TEXTBOOK_OUTPUT_BITS, _RATE_BITS = 16, 28, 24
# Rounding errs alike in every epoch, and so does not average out. It is made this much finer.
_FINER = 16
_BLOCK = 4096


@dataclass(frozen=True, kw_only=True)
class TableSizing:
    """`verdict` and `prediction` are on the samples of a table with two classes."""

    combiner: Combiner
    epochs: int
    reasons: tuple[str, ...] = ()
    diverges: bool = False
    verdict: Verdict | None = None
    prediction: Prediction | None = None


def desired_of(data: Dataset) -> Floats:
    """The numeric label, or ±1 for the class. A file with no labels has zeros."""
    if data.targets is not None:
        return data.targets
    return np.zeros(len(data.rows)) if data.classes is None else data.labels.astype(np.float64)


def least_error(terms: Floats, desired: Floats) -> float:
    """The least mean-square error of any weights on these terms."""
    scaled = terms / np.maximum(np.abs(terms).max(axis=0), 1e-300)
    return float(np.mean((desired - scaled @ np.linalg.lstsq(scaled, desired)[0]) ** 2))


def size_table(
    data: Dataset,
    choices: Choices,
    weights: Sequence[float] | None = None,
    epochs: int | None = None,
    saved: Combiner | None = None,
    progress: Progress = silent,
) -> TableSizing:
    """`weights` are in the data's own units. A `saved` combiner keeps its parameters."""
    taken = ["rule", "input_bits", "weight_bits", "shift", "learning_rate", "leak", "lanes"]
    taken += ("dead_zone", "quadratic", *["target", "by_sign"] * (data.targets is None))
    choices.takes_only(taken, "a table of samples")
    own_units = choices.learning_rate is not None or weights is not None
    draft = saved.changed(choices) if saved else _scaled(data, choices, own_units)
    terms = row_terms(draft.geometry, draft.patterns(data.x, desired_of(data))[0][:, :-1])
    rule = draft.settings.rule if saved else SampleRule.chosen(choices)

    verdict, reasons = None, []
    if data.targets is None:
        progress(f"Testing {len(terms):,} patterns of {len(terms.T) - 1:,} terms for separability")
        verdict = decide_real(RealPatterns(terms[:, 1:].tolist(), data.labels, data.rows), progress)
        if rule is None and not own_units:
            rule = SampleRule.GATED if verdict.separable else SampleRule.LMS
            why = "which provably learns a separable set" if verdict.separable else "for the least"
            reasons.append(f"Rule {rule}, {why}{' squared error' * (not verdict.separable)}.")
    rule = rule or SampleRule.LMS
    if rule.is_gated and (verdict is None or own_units):
        other = "--regress" if verdict is None else "--learning-rate or --weights"
        raise InputError(f"--rule {rule} does not go with {other}; take lms or one of its forms")

    progress("Sizing the combiner")
    if verdict and rule.is_gated:
        draft = draft if saved else gated_sizing(draft, terms, data.labels, verdict, rule, choices)
        sizing = TableSizing(combiner=draft, epochs=_UNPROVED_EPOCHS)
    else:
        sizing = _descent(draft, terms, data, rule, choices, weights, epochs, kept=bool(saved))
    combiner = sizing.combiner
    prediction = predicted(combiner, terms, data.labels, verdict) if verdict else None
    if epochs is None and prediction and prediction.kind is Kind.LEARNS:
        affordable = _affordable(combiner.geometry, len(terms), _GATED_PATTERNS, 4 * _MOST_CYCLES)
        epochs = min((prediction.update_bound or 0) + 1, affordable)
    if verdict and not saved:
        band = (choices.dead_zone or 0) * (not choices.by_sign)
        combiner = replace(combiner, settings=replace(combiner.settings, reject_band=band))
    return replace(
        sizing,
        combiner=combiner,
        epochs=sizing.epochs if epochs is None else epochs,
        reasons=(*reasons, *sizing.reasons),
        verdict=verdict,
        prediction=prediction,
    )


def _scaled(data: Dataset, choices: Choices, own_units: bool) -> Combiner:
    """A combiner with the inputs settled, and nothing else."""
    x, quadratic = data.x.astype(np.float64), choices.quadratic
    terms = term_count(x.shape[1], tapped=False, quadratic=quadratic)
    check_size(len(x), terms - 1)
    check_real_size(len(x), terms - 1)
    lows, highs = x.min(axis=0), x.max(axis=0)
    paired = ((x == lows) | (x == highs)).all(axis=0)
    # Two numbers may be the ends of a range. Only bits and categories promise that no more come.
    signs = paired & np.isin(lows, (-1, 0, 1)) & np.isin(highs, (-1, 0, 1))
    bits = choices.input_bits or (
        MAX_INPUT_BITS if own_units else 2 if signs.all() else _USUAL_BITS
    )
    # Later rows may lie further out.
    spare = (bits >= 8) + (bits >= 12)
    if own_units:
        peak = max(float(np.abs(x).max()), 1)
        point = bits - 1 - spare - bits_above(peak * peak if quadratic else peak)
        if point < 0:
            raise InputError(
                f"values up to {peak:g} do not fit {bits} bits as they are; scale them down, "
                "or leave out --learning-rate and --weights"
            )
        scales = [Scale(2.0**point)] * x.shape[1]
    else:
        point = bits - 1 - spare - (bits == 2)
        one = min(1 << point, weight_range(bits)[1])
        scales = [_scale(column, one, two) for column, two in zip(x.T, paired, strict=True)]
    geometry = CombinerGeometry(
        inputs=x.shape[1],
        tapped=False,
        quadratic=quadratic,
        input_bits=bits,
        input_point=point,
        lanes=1,
        **dict.fromkeys(("output_bits", "weight_bits", "coefficient_bits", "step_bits"), 2),
        **dict.fromkeys(("point", "step_point"), 0),
    )
    return Combiner(
        geometry=replace(geometry, lanes=choices.lanes or default_lanes(terms, tapped=False)),
        settings=CombinerSettings(rule=SampleRule.LMS, shift=0),
        weights=geometry.checked_weights(None),
        input_scales=tuple(scales),
        output_scale=Scale(1),
        encoding=data.encoding,
    )


def _scale(column: Floats, one: int, paired: bool) -> Scale:
    """Centred, and reaching ±`one`. Whole numbers stay whole where there is room."""
    low, high = float(column.min()), float(column.max())
    if low == high:
        return Scale(1 / (abs(low) or 1), low)
    centre = (low + high) / 2 if paired or one < 8 else float(column.mean())
    if not (paired or (column % 1).any()) and high - low <= one:
        centre = round(centre)
        return Scale(float(one // max(high - centre, centre - low)), float(centre))
    return Scale(one / max(high - centre, centre - low), centre)


def _affordable(geometry: CombinerGeometry, rows: int, patterns: int, cycles: int) -> int:
    """Epochs at the default lanes, since lanes change no value."""
    pace = pace_of(replace(geometry, lanes=default_lanes(geometry.terms, tapped=False)))
    return max(1, min(patterns, cycles // pace.cycles_per_update) // rows)


def _descent(
    draft: Combiner,
    terms: Integers,
    data: Dataset,
    rule: SampleRule,
    choices: Choices,
    weights: Sequence[float] | None,
    epochs: int | None,
    *,
    kept: bool,
) -> TableSizing:
    """For `lms` and its forms: try the steps, and take the first that arrives."""
    shape, x, values = draft.geometry, terms.astype(np.float64), desired_of(data)
    own_units = choices.learning_rate is not None or weights is not None
    unit, energy = 2.0**shape.input_point, float(np.mean(np.sum(x**2, axis=1)))
    if kept:
        scale, steps = draft.output_scale, [draft.settings]
        start = np.array(draft.weights) * 2.0**-shape.point
    else:
        start = _start(weights, shape.terms) / unit
        centre = 0.0 if own_units or data.targets is None else float(values.mean())
        peak = max(np.abs(values - centre).max(), np.abs(x @ start).max()) or abs(centre) or 1
        bits = _TEXTBOOK_OUTPUT_BITS if own_units else max(shape.input_bits, _USUAL_BITS)
        scale = Scale(choices.target or 2.0 ** (bits - 3 - own_units - bits_above(peak)), centre)
        bits = max(bits, bits_above(peak * scale.factor) + 3)
        start *= scale.factor
    desired = (values - scale.centre) * scale.factor
    size = math.sqrt(np.mean(desired**2))
    if not kept:
        floor = widths.floor_for(rule, shape.terms, energy, size)
        octaves = len(x).bit_length() + 6 + 8 * (rule is SampleRule.SIGN_ERROR)
        given = widths.given_step(rule, choices, floor, (unit, scale.factor), _RATE_BITS)
        steps = [
            CombinerSettings(
                rule=rule,
                gain=gain,
                shift=min(shift, MAX_SHIFT),
                floor=floor,
                leak=choices.leak or 0,
                dead_zone=(choices.dead_zone or 0) * (data.targets is not None),
                target=1 if data.targets is not None else int(scale.factor),
            )
            for gain, shift in ([given] if given else [(1, shift) for shift in range(octaves)])
        ]
        shape.check_settings(replace(steps[0], dead_zone=0, target=0))

    rates = np.array([step_of(each) / 2**each.floor for each in steps])
    first = float(np.mean((desired - x @ start) ** 2))
    trial = Floating(rule, len(steps), start, leak=steps[0].leak, dead_zone=steps[0].dead_zone)
    goal = least_error(x, desired) * (1 + _CLOSE) + _EXACT * size**2
    most = min(_affordable(shape, len(x), _MOST_PATTERNS, _MOST_CYCLES), _MOST_EPOCHS)
    errors, done = np.full(len(steps), first), 0
    with np.errstate(all="ignore"):
        while done < min(most if epochs is None else epochs, most) and not (kept and epochs):
            for at in range(0, len(x), _BLOCK):
                block = x[at : at + _BLOCK]
                every = np.broadcast_to(rates, (len(block), len(rates)))
                trial.errors(block, desired[at : at + _BLOCK], every)
            before, errors = errors, np.mean((desired[:, None] - x @ trial.weights.T) ** 2, axis=0)
            moving = (np.abs(errors - before) > 1e-7 * errors) & (errors < 1e6 * (first + size**2))
            done += 1
            if epochs is None and ((errors <= goal).any() or not moving.any()):
                break
    chosen = least(errors)
    diverges = not errors[chosen] <= 4 * (first + size**2) + 1
    if kept:
        return TableSizing(combiner=draft, epochs=done, diverges=diverges)

    last = math.sqrt(first if diverges else errors[chosen])
    # Later epochs than those tried lead on towards least squares, which may lie far out.
    reach = 4 * math.sqrt(max(first, size**2, 1) / energy * shape.terms)
    load = Load(
        energy=energy,
        rate=rates[chosen],
        first_error=8 * math.sqrt(max(first, size**2)),
        last_error=1 if own_units else last / _FINER,
        weight=max(reach, 2 * (np.abs(start).max() if diverges else trial.largest[chosen])),
    )
    inputs: dict[str, Any] = {"inputs": shape.inputs, "input_bits": shape.input_bits}
    geometry = widths.geometry_for(
        load, rule, choices, tapped=False, output_bits=bits, input_point=shape.input_point, **inputs
    )
    # Each starts in the middle of its coefficient, which is then the nearest one.
    middle = (1 << geometry.weight_bits - geometry.coefficient_bits >> 1) * (start != 0)
    coded = np.clip(
        np.rint(start * 2.0**geometry.point) + middle, *weight_range(geometry.weight_bits)
    )
    combiner = replace(
        draft,
        geometry=geometry,
        settings=steps[chosen],
        weights=tuple(map(int, coded)),
        output_scale=scale,
    )
    why = "Of the steps tried in floating point, this one came nearest to least squares."
    reasons = (why,) * (len(steps) > 1)
    return TableSizing(combiner=combiner, epochs=done, diverges=diverges, reasons=reasons)


def _start(weights: Sequence[float] | None, count: int) -> Floats:
    start = np.zeros(count) if weights is None else np.array(weights, np.float64)
    if start.shape != (count,) or not (np.abs(start) < 1e100).all():
        raise InputError(f"--weights needs {count} numbers, w0 first; not {list(start.tolist())}")
    return start
