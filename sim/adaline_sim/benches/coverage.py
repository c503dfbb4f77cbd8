"""Functional coverage: what the traffic really made happen."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from adaline_model.element import Element
from adaline_model.golden import GoldenModel, Step
from adaline_model.parameters import Rule, weight_range
from adaline_sim.circuits import corners
from adaline_sim.traffic import Access, Pattern

STREAM_WORDS = {"i": "pattern", "o": "result", "access": "access", "reply": "reply"}


def bins(element: Element, *, setting_ports: bool) -> dict[str, bool]:
    """Every bin, and whether this configuration can fill it. One that it can must be filled."""
    geometry, settings = element.geometry, element.settings
    reach, high = corners.reach(geometry), weight_range(geometry.weight_bits)[1]
    rules = list(Rule) if setting_ports else [settings.rule]
    under = {rule: corners.updating_margin(replace(settings, rule=rule)) for rule in rules}
    # A weight at a limit adds that much to the margin, and the others must make up for it.
    can_saturate = max(under.values()) >= high + 1 - (reach - high)
    can_round = rules != [Rule.INCREMENT] and settings.shift > 0
    stair = 1 << settings.shift
    folded = geometry.beats > 1
    return {
        **{f"sum {name}": abs(s) <= reach for name, s in corners.edge_sums(settings).items()},
        "training at the edge of the dead zone": settings.dead_zone <= reach,
        "weight stopped at its upper limit": can_saturate,
        "weight stopped at its lower limit": can_saturate,
        **{f"update by rule {rule}": under.get(rule, -reach - 1) >= -reach for rule in Rule},
        "step rounded from half way": can_round and corners.half_way_margin(settings) >= -reach,
        "negative step": Rule.LMS in rules and settings.target + stair // 2 < reach,
        "recognition": True,
        "settings changed between patterns": setting_ports,
        "pattern too short": folded,
        "pattern too long": folded,
        "weight read": True,
        "weight written": True,
        "access past the last weight": geometry.weight_count < 1 << geometry.index_bits,
        **{f"{word} stalled": True for word in STREAM_WORDS.values()},
        "gap inside a pattern": folded,
        "pattern and access offered together": True,
        "access offered while a result is due": True,
        "reset inside a pattern": folded,
        "reset while a result is due": True,
        "reset while a reply is due": True,
    }


class Coverage:
    """`hits` counts each bin. The monitor adds those of the streams' states."""

    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()

    def hit(self, conditions: Mapping[str, object]) -> None:
        self.hits.update(name for name, holds in conditions.items() if holds)

    def access(self, access: Access, model: GoldenModel) -> None:
        if access.index >= model.geometry.weight_count:
            self.hits["access past the last weight"] += 1
        else:
            self.hits["weight read" if access.value is None else "weight written"] += 1

    def pattern(
        self, pattern: Pattern, step: Step, before: tuple[int, ...], model: GoldenModel
    ) -> None:
        """`model` has taken the `step`, from the weights `before`."""
        settings = model.settings
        edges = corners.edge_sums(settings)
        self.hit({f"sum {name}": step.sum == edge for name, edge in edges.items()})
        if pattern.label is None:
            self.hits["recognition"] += 1
            return
        margin, stair = step.sum * pattern.label, 1 << settings.shift
        self.hit({"training at the edge of the dead zone": margin == settings.dead_zone})
        if step.delta:
            terms = model.terms(np.array([pattern.x], np.int8))[0].astype(np.int64)
            unclamped = np.array(before) + step.delta * pattern.label * terms
            low, high = weight_range(model.geometry.weight_bits)
            half_way = 2 * ((settings.target - margin) % stair) == stair
            self.hit(
                {
                    f"update by rule {settings.rule}": True,
                    "weight stopped at its upper limit": unclamped.max() > high,
                    "weight stopped at its lower limit": unclamped.min() < low,
                    # Under `gated`, a step of 1 would be 1 however it was rounded.
                    "step rounded from half way": half_way and step.delta > 1,
                    "negative step": step.delta < 0,
                }
            )
