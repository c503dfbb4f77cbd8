"""Choosing a filter's step and floor, coarse to fine, by what they do in floating point."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from adaline_model.choices import Choices
from adaline_model.combiner.parameters import CombinerSettings
from adaline_model.combiner.parts import Samples
from adaline_model.limits import MAX_SHIFT
from adaline_model.rules import Rule
from adaline_model.sizing.filters.judge import Judge
from adaline_model.sizing.filters.levels import Levels
from adaline_model.sizing.filters.trial import Attempt, Trial
from adaline_model.sizing.filters.untrained import RATE_BITS
from adaline_model.sizing.floating import least
from adaline_model.sizing.widths import given_step

# The ladder has two steps to an octave. The first pass takes one in four, and later ones the
# neighbours of the best.
_COARSE, _NEIGHBOURS = 4, 2
# For the sake of a quiet input, a step may leave 1.5 dB more of what could be cancelled at the
# recording's own level, and more while the quiet input is still 15 dB behind. But it must not add
# over half a decibel to the error.
_MORE_EXCESS, _LEFT_BEHIND, _MORE_ERROR = 1.4, 32, 1.12
# The floor may cost the own level a decibel for the quiet input's sake, or more on the same terms.
_MORE_ERROR_OF_A_FLOOR = 1.26
# A rule whose step falls with the square of the level is always behind at the quiet end. It gets
# the largest step that at most doubles the error at the loud one: half of what would diverge there.
_LOUD_ERROR = 2
# What a step could still remove is known only to within this share of the error.
_LEAST_EXCESS = 1e-4
# Bits below the floor of the gates at which floating point may put its own.
_LOWER_FLOOR = 4


@dataclass(frozen=True, kw_only=True)
class Choice:
    """The `settings` for the gates, and two attempts to set them beside.

    At the recording's own level, `floating` point does best, and the `quickest` errs least.
    """

    settings: CombinerSettings
    judge: Judge
    floating: Attempt
    quickest: Attempt


def ladder_of(
    rule: Rule,
    choices: Choices,
    level: int,
    length: int,
    factors: tuple[float, float],
    target: int,
) -> list[CombinerSettings]:
    """Two steps to an octave, from the edge of stability to one too small to arrive in `length`.

    Their floor is the recording's `level`. A step that the user gave is the only one.
    """
    octaves = length.bit_length() + (1 if rule.error.degree else 9)
    steps = [step for shift in range(octaves) for step in ((3, shift + 1), (1, shift))]
    given = given_step(rule, choices, level, factors, RATE_BITS)
    return [
        CombinerSettings(
            rule=rule,
            gain=gain,
            shift=min(shift, MAX_SHIFT),
            floor=level,
            dead_zone=choices.dead_zone or 0,
            leak=choices.leak or 0,
            target=target,
        )
        for gain, shift in ([given] if given else steps)
    ]


def choose_step(
    trial: Trial,
    ladder: Sequence[CombinerSettings],
    floors: Sequence[int],
    levels: Levels,
    wiener: Samples,
) -> Choice:
    """The `ladder` has ever smaller steps, and the `floors` rise. `wiener` is in codes."""
    places = range(min(1, len(ladder) - 1), len(ladder), _COARSE)
    coarse = [replace(ladder[place], floor=floors[0]) for place in places]
    attempts = [Attempt(settings) for settings in coarse]
    search = _Search(Judge.after(trial, attempts, wiener), ladder, levels, attempts)
    settings = search.climbed(search.best_of(coarse))
    for floor in floors[1:]:
        higher = search.climbed(replace(settings, floor=floor))
        if search.best_over_range([higher, settings]) is not higher:
            break
        settings = higher
    settings = search.on_affordable_floor(settings, floors)
    rule = settings.rule
    if not rule.normalises and rule.error.degree and rule.direction.degree:
        settings = search.largest_safe(settings)

    judge, normalises = search.judge, settings.rule.normalises
    own = judge.best(search.tried)
    return Choice(
        settings=settings,
        judge=judge,
        floating=judge.best(list(_dividing(own, len(ladder) > 1))) if normalises else own,
        quickest=replace(judge, tracks=True).best(search.tried),
    )


class _Search:
    """Scores settings over the range of levels. `tried` are the attempts at the own level."""

    def __init__(
        self,
        judge: Judge,
        ladder: Sequence[CombinerSettings],
        levels: Levels,
        tried: Sequence[Attempt],
    ) -> None:
        self.judge, self._ladder, self.tried = judge, ladder, list(tried)
        self._beyond_reach = judge.beyond_reach(judge.error(judge.best(tried)))
        self._quiet = levels.quiet
        # nlms is much the same at any level above its floor. Several leads of a pulsing signal
        # lie below a raised one for most of the time, and would get a step too large to be loud.
        is_level = ladder[0].rule.normalises and not judge.trial.recording.more_inputs
        self._loud = 1.0 if is_level else levels.loud

    def best_of(self, candidates: Sequence[CombinerSettings]) -> CombinerSettings:
        """At the own level, and stable at the loud one. Of equals the last, the smallest step."""
        levels = 1.0, self._loud
        self.judge.trial.run(Attempt(each, level) for each in candidates for level in levels)
        self.tried += map(Attempt, candidates)
        # A product of errors is a sum of decibels.
        scores = [
            self._excess(Attempt(each)) * self.judge.error(Attempt(each, self._loud))
            for each in candidates
        ]
        return candidates[-1 - least(np.array(scores[::-1]))]

    def climbed(self, settings: CombinerSettings) -> CombinerSettings:
        """The step for the floor of `settings`: the best near it, or one a little larger."""
        ladder = [replace(each, floor=settings.floor) for each in self._ladder]
        place, before = ladder.index(settings), -_COARSE
        while abs(place - before) >= _NEIGHBOURS:
            near = ladder[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
            place, before = ladder.index(self.best_of(near)), place
        candidates = [ladder[place]]
        for larger in reversed(ladder[max(place - 2 * _COARSE, 0) : place]):
            if not self._may_rise(candidates[0], candidates[-1], larger):
                break
            candidates.append(larger)
        return self.best_over_range(candidates)

    def on_affordable_floor(
        self, settings: CombinerSettings, floors: Sequence[int]
    ) -> CombinerSettings:
        """The lowest floor, from that of `settings` up, that costs the own level little.

        A narrow spectrum gains from a higher one, since its energy dips at each zero crossing.
        """
        raised = [replace(settings, floor=floor) for floor in floors if floor > settings.floor]
        self.judge.trial.run(map(Attempt, raised))
        self.tried += map(Attempt, raised)
        own = {each: self.judge.error(Attempt(each)) for each in (settings, *raised)}
        if own[settings] <= _MORE_ERROR_OF_A_FLOOR * min(own.values()):
            return settings
        candidates = [settings, *(each for each in raised if not self._leaves_behind(each))]
        allowed = _MORE_ERROR_OF_A_FLOOR * min(own[each] for each in candidates)
        return next(each for each in candidates if own[each] <= allowed)

    def largest_safe(self, settings: CombinerSettings) -> CombinerSettings:
        """From `settings` up, for as long as the quiet end errs more than the loud one."""
        error, own = self.judge.error, self.judge.error(Attempt(settings))
        for larger in reversed(self._ladder[: self._ladder.index(settings)]):
            quiet = error(Attempt(settings, self._quiet))
            if (
                error(Attempt(larger)) > _MORE_ERROR * own
                or error(Attempt(larger, self._loud)) > min(_LOUD_ERROR * own, quiet)
                or not error(Attempt(larger, self._quiet)) < quiet
            ):
                break
            settings = larger
        return settings

    def best_over_range(self, candidates: Sequence[CombinerSettings]) -> CombinerSettings:
        """Of equals the first."""
        levels = 1.0, self._quiet, self._loud
        self.judge.trial.run(Attempt(each, level) for each in candidates for level in levels)
        scores = [
            self._excess(Attempt(each))
            * self._excess(Attempt(each, self._quiet))
            * self.judge.error(Attempt(each, self._loud))
            for each in candidates
        ]
        return candidates[least(np.array(scores))]

    def _may_rise(
        self, best: CombinerSettings, last: CombinerSettings, larger: CombinerSettings
    ) -> bool:
        """Whether a quiet input may have a `larger` step than the `last`, beside the `best`."""
        own, at_best = Attempt(larger), Attempt(best)
        if self.judge.error(own) > _MORE_ERROR * self.judge.error(at_best):
            return False
        if self._excess(own) <= _MORE_EXCESS * self._excess(at_best):
            return True
        return self._leaves_behind(last)

    def _leaves_behind(self, settings: CombinerSettings) -> bool:
        quiet, own = Attempt(settings, self._quiet), Attempt(settings)
        return self._excess(quiet) > _LEFT_BEHIND * self._excess(own)

    def _excess(self, attempt: Attempt) -> float:
        """What is left of that which could be cancelled. The signal to be kept may dwarf it."""
        error = self.judge.error(attempt)
        return max(error - self._beyond_reach, _LEAST_EXCESS * error)


def _dividing(attempt: Attempt, may_change_step: bool) -> Iterable[Attempt]:
    """True NLMS near a step of the gates, whose shift divides by up to twice too much."""
    settings = attempt.settings
    for floor in (max(settings.floor - _LOWER_FLOOR, 0), settings.floor):
        yield Attempt(replace(settings, floor=floor), divides=True)
        if may_change_step and settings.shift < MAX_SHIFT:
            yield Attempt(replace(settings, floor=floor, shift=settings.shift + 1), divides=True)
