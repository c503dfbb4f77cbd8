"""The sums and margins at which an implementation is most likely to be wrong."""

from adaline_model.parameters import Geometry, Rule, Settings, weight_range


def reach(geometry: Geometry) -> int:
    """Some weights give any pattern any sum from −reach to reach."""
    return geometry.weight_count * weight_range(geometry.weight_bits)[1]


def edge_sums(settings: Settings) -> dict[str, int]:
    edge = settings.dead_zone
    return {
        "zero": 0,
        "at the upper edge of the dead zone": edge,
        "just above the dead zone": edge + 1,
        "at the lower edge of the dead zone": -edge,
        "just below the dead zone": -edge - 1,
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
