"""The sums and margins at which an implementation is most likely to be wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from adaline_model.element import Element
from adaline_model.golden import GoldenModel, step_sizes
from adaline_model.parameters import Geometry, Rule, Settings, weight_range


def reach(geometry: Geometry) -> int:
    """Some weights give any pattern any sum from −reach to reach."""
    return geometry.weight_count * weight_range(geometry.weight_bits)[1]


def edge_sums(geometry: Geometry, settings: Settings) -> dict[str, int]:
    edge = settings.dead_zone
    return {
        "zero": 0,
        "at the upper edge of the dead zone": edge,
        "just above the dead zone": edge + 1,
        "at the lower edge of the dead zone": -edge,
        "just below the dead zone": -edge - 1,
        **({"just above zero": 1, "just below zero": -1} if geometry.answers_by_sign else {}),
    }


def half_way_margin(settings: Settings) -> int:
    """A negative margin whose error lies half way between two steps, of which the lower is 1 or
    more. Only there does the rounding show under every rule that has any."""
    stair, half = 1 << settings.shift, 1 << settings.shift >> 1
    highest = min(-1, settings.target - stair - half)
    return highest - (highest - settings.target + half) % stair


def step_margins(settings: Settings) -> list[int]:
    """Margins on either side of where the step changes."""
    stair, half = 1 << settings.shift, 1 << settings.shift >> 1
    margins = [settings.dead_zone]
    if settings.rule is not Rule.INCREMENT:
        margins.append(half_way_margin(settings))
    if settings.rule is Rule.LMS:
        margins += [settings.target + half + stairs * stair for stairs in (-1, 0, 1)]
    return [margin + past for margin in margins for past in (0, 1)]


def updating_margin(settings: Settings) -> int:
    """The margin nearest to 0, and not above it, at which the step is positive."""
    if settings.rule is Rule.LMS:
        return min(0, settings.target + (1 << settings.shift >> 1) - (1 << settings.shift))
    return 0


def can_misframe(lacks: frozenset[str]) -> bool:
    return lacks.isdisjoint({"i.last", "o.misframed"})


def bins(element: Element, lacks: frozenset[str], *, setting_ports: bool) -> dict[str, bool]:
    """Each corner's name, and whether `Stimulus` is sure to reach it in a design."""
    geometry, settings = element.geometry, element.settings
    most, high = reach(geometry), weight_range(geometry.weight_bits)[1]
    rules = list(Rule) if setting_ports else [settings.rule]
    under = {rule: updating_margin(replace(settings, rule=rule)) for rule in rules}
    # A weight at a limit adds that much to the margin, and the others must make up for it.
    can_saturate = max(under.values()) >= high + 1 - (most - high)
    can_round = rules != [Rule.INCREMENT] and settings.shift > 0
    stair = 1 << settings.shift
    of_sums = {f"sum {name}": abs(s) <= most for name, s in edge_sums(geometry, settings).items()}
    of_training = {
        "training at the edge of the dead zone": settings.dead_zone <= most,
        "weight stopped at its upper limit": can_saturate,
        "weight stopped at its lower limit": can_saturate,
        **{f"update by rule {rule}": under.get(rule, -most - 1) >= -most for rule in Rule},
        "step rounded from half way": can_round and half_way_margin(settings) >= -most,
        "negative step": Rule.LMS in rules and settings.target + stair // 2 < most,
    }
    found = {
        **of_sums,
        "answer by sign inside the dead zone": geometry.answers_by_sign and "i.train" not in lacks,
        **{name: sure and "i.label" not in lacks for name, sure in of_training.items()},
        "settings changed between patterns": setting_ports,
    }
    if not geometry.answers_by_sign:
        del found["answer by sign inside the dead zone"]
    return dict.fromkeys(found, False) if "weights" in lacks else found


def reached(
    model: GoldenModel, x: Sequence[int], label: int | None, settings: Settings | None = None
) -> Iterator[str]:
    """The corners of a pattern that `model` is about to take."""
    settings, geometry = settings or model.settings, model.geometry
    terms = model.terms(np.array([x], np.int8))[0].astype(np.int64)
    total = int(terms @ model.seen)
    found = {f"sum {name}": total == edge for name, edge in edge_sums(geometry, settings).items()}
    found["settings changed between patterns"] = settings != model.settings
    if label is None:
        inside = 0 < abs(total) <= settings.dead_zone
        found["answer by sign inside the dead zone"] = geometry.answers_by_sign and inside
    else:
        margin, stair = total * label, 1 << settings.shift
        delta = int(step_sizes(np.array([margin]), settings)[0])
        unclamped = np.array(model.weights) + delta * label * terms
        low, high = weight_range(geometry.weight_bits)
        half_way = 2 * ((settings.target - margin) % stair) == stair
        found |= {
            "training at the edge of the dead zone": margin == settings.dead_zone,
            f"update by rule {settings.rule}": delta != 0,
            "weight stopped at its upper limit": unclamped.max() > high,
            "weight stopped at its lower limit": unclamped.min() < low,
            # Under `gated`, a step of 1 would be 1 however it was rounded.
            "step rounded from half way": half_way and delta > 1,
            "negative step": delta < 0,
        }
    return (name for name, holds in found.items() if holds)
