"""Choosing one path or two, and the step and the floor for two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from adaline_model.choices import Choices
from adaline_model.combiner.parameters import CombinerSettings
from adaline_model.combiner.recording import Recording
from adaline_model.errors import InputError, NotBuilt
from adaline_model.patterns import Flags, Floats
from adaline_model.sizing.echo.double_talk import (
    double_talk,
    far_end_talks,
    is_loud,
    runs_of,
    takes_turns,
)
from adaline_model.sizing.echo.shape import CLEARANCE, probation_for
from adaline_model.sizing.filters.judge import ROUNDING
from adaline_model.sizing.filters.levels import Levels
from adaline_model.sizing.filters.steps import Choice
from adaline_model.sizing.filters.trial import Attempt, Trial
from adaline_model.sizing.floating import least

# Two paths need so many probations to show anything, and so many to be chosen unasked.
_FEWEST_PROBATIONS, _ENOUGH_PROBATIONS = 8, 32
# The first part of a recording, in which any filter is still learning, is not scored.
_LEARNING = 1 / 8
# With so much less error two paths are clearly better, or following is worth its risk.
_GAIN_DB, _FOLLOWING_DB = 1, 6
# The ladder has two steps to an octave, and ½ is the fourth.
_OCTAVE, _FIRST_TRIED = 2, 3
# The recording's own level counts so many times as much as either end of the range.
_OWN_LEVEL = 6
# One path's clamp holds its step close, as a guard against the near end. That would only slow a
# background, which gets room for errors so many times as large.
LONGER_STEPS = 8
# An input whose loud quarter has so many times the energy of its quiet one may be a voice.
_VOICE = 4


def choose_paths(
    one: Choice,
    ladder: Sequence[CombinerSettings],
    floors: Sequence[int],
    levels: Levels,
    choices: Choices,
) -> tuple[Choice, list[str]]:
    """The choice for `one` path or a better one for two, and the reasons to give for it."""
    trial = one.judge.trial
    probation = probation_for(trial.recording.rate)
    if choices.paths == 2:
        _check_possible(trial.recording, probation)
    elif choices.paths == 1 or not _may_have_two(trial, probation, one.settings):
        return one, []

    steps = [replace(each, floor=floors[0], probation=probation) for each in ladder]
    first = steps[min(_FIRST_TRIED, len(steps) - 1)]
    advice = [_WHEN_TO_ASK] if _is_like_a_voice(trial) else []
    if not (choices.paths or _has_near_end(one, first)):
        return one, advice
    two = _best_of_two(one, steps, first, floors, levels)
    if choices.paths:
        return two, list(_reasons(two.settings, asked=True))
    if not _gains(one, two):
        return one, advice
    if options := _options_for_one_path(choices, trial.taps * trial.recording.shape.lines):
        return one, [
            f"The near end talks too, which spoils the weights. With {options} it keeps "
            "one path; two would do better (--paths 2)."
        ]
    return two, list(_reasons(two.settings, asked=False))


_WHEN_TO_ASK = (
    "This recording needs only one path. If the near end will talk over the echo while it runs, "
    "give --paths 2: one path would lose its weights."
)


def in_single_talk(choice: Choice) -> Choice:
    """Two paths are judged over the last long stretch in which nothing disturbs them."""
    judge, settings = choice.judge, choice.settings
    if not settings.probation:
        return choice
    judge = replace(judge, harmless=True, tracks=True)
    trial = judge.trial
    talks, doubled = far_end_talks(trial), double_talk(trial, settings)
    errors = trial[Attempt(settings)].errors
    calm = _has_learned(trial) & ~doubled & ~is_loud(trial, errors)
    if (doubled.any() or takes_turns(trial, errors)) and (runs := runs_of(calm)):
        longest = max(talks[run].sum() for run in runs)
        last = [run for run in runs if 3 * talks[run].sum() >= longest][-1]
        judge = replace(judge, first=last.start, end=last.stop)
    return replace(choice, judge=judge, floating=Attempt(settings), quickest=Attempt(settings))


def usual_error(trial: Trial, settings: CombinerSettings) -> float:
    """The root mean square that two paths leave while nothing disturbs them."""
    scored = _scored(trial) & ~double_talk(trial, settings)
    return float(10 ** (_level_db(trial, trial[Attempt(settings)].errors, scored) / 20))


def _check_possible(recording: Recording, probation: int) -> None:
    if recording.shape.complex_samples:
        raise NotBuilt.of("--paths 2", "filter", "its samples are complex")
    if recording.has_symbols or recording.predict:
        job = "a predictor" if recording.predict else "an equaliser"
        raise InputError(
            f"two paths guard against a near end, which {job} lacks; leave out --paths"
        )
    adapting = recording.length if recording.freeze is None else recording.freeze
    if adapting < _FEWEST_PROBATIONS * probation:
        remedy = "give a longer recording" if recording.freeze is None else "raise --freeze"
        raise InputError(
            f"two paths try new weights for {probation:,} samples before they use them, so they "
            f"need {_FEWEST_PROBATIONS * probation:,} or more; {remedy}, or leave out --paths"
        )


def _may_have_two(trial: Trial, probation: int, settings: CombinerSettings) -> bool:
    recording = trial.recording
    adapting = recording.length if recording.freeze is None else recording.freeze
    return (
        not (recording.shape.complex_samples or recording.has_symbols or recording.predict)
        and adapting >= _ENOUGH_PROBATIONS * probation
        and settings.rule.normalises
        and trial.taps > 1
    )


def _options_for_one_path(choices: Choices, terms: int) -> str | None:
    """A step that the user fixed describes a textbook filter. The others would cost multipliers."""
    in_force = {
        "--learning-rate": choices.learning_rate is not None,
        "--shift": choices.shift is not None,
        "--delay": choices.delay,
        "so many --lanes": (choices.lanes or 0) >= terms,
    }
    return next((option for option, is_on in in_force.items() if is_on), None)


def _has_near_end(one: Choice, settings: CombinerSettings) -> bool:
    """Two paths are tried only if one has loud errors."""
    trial = one.judge.trial
    errors, held = trial[one.quickest].errors, trial[Attempt(one.settings)].held
    if not np.isfinite(errors + held).all():
        return False
    is_disturbed = (is_loud(trial, errors) | is_loud(trial, held)).any()
    return takes_turns(trial, errors) or bool(is_disturbed and double_talk(trial, settings).any())


def _is_like_a_voice(trial: Trial) -> bool:
    quiet, loud = np.quantile(trial.energy / trial.segments.sizes, [0.25, 0.75])
    return bool(trial.recording.rate and loud > _VOICE * quiet)


def _best_of_two(
    one: Choice,
    steps: Sequence[CombinerSettings],
    first: CombinerSettings,
    floors: Sequence[int],
    levels: Levels,
) -> Choice:
    """Climb from the `first` settings, by octaves of the step and by floors.

    They are tried with no clearance, since double talk is left to the foreground alone.
    """
    trial, follows = one.judge.trial, _must_follow(one.judge.trial, first)
    scored = _scored(trial)
    ends = dict.fromkeys([1.0, levels.quiet, 1.0 if first.rule.normalises else levels.loud])

    def settings_at(place: tuple[int, int]) -> CombinerSettings:
        return replace(steps[place[0]], floor=floors[place[1]], follows=follows)

    def score(settings: CombinerSettings) -> float:
        errors = [_level_db(trial, trial[Attempt(settings, end)].errors, scored) for end in ends]
        return float(10 ** ((_OWN_LEVEL * errors[0] + sum(errors[1:])) / 10))

    best, before = (steps.index(first), 0), None
    while best != before:
        step, floor = before = best
        near = [best, (step - _OCTAVE, floor), (step + _OCTAVE, floor), (step, floor + 1)]
        near = [each for each in near if 0 <= each[0] < len(steps) and each[1] < len(floors)]
        trial.run(Attempt(settings_at(each), end) for each in near for end in ends)
        best = near[least(np.array([score(settings_at(each)) for each in near]))]
    return in_single_talk(replace(one, settings=replace(settings_at(best), clearance=CLEARANCE)))


def _must_follow(trial: Trial, settings: CombinerSettings) -> bool:
    """Whether the path moves so fast that weights which stand still are far behind."""
    alone = _scored(trial) & ~double_talk(trial, settings)
    attempts = [Attempt(replace(settings, follows=follows)) for follows in (False, True)]
    held, followed = (_level_db(trial, trial[each].errors, alone) for each in attempts)
    return held > followed + _FOLLOWING_DB


def _gains(one: Choice, two: Choice) -> bool:
    """In double talk one path lowers its error by cancelling the near end. So there it counts by
    what its weights do for samples that they have not met."""
    trial = one.judge.trial
    doubled, scored = double_talk(trial, two.settings), _scored(trial)
    outcome, of_two = trial[Attempt(one.settings)], trial[Attempt(two.settings)].errors
    of_one = np.where(doubled, outcome.held, outcome.errors)
    is_lower = _level_db(trial, of_two, scored) < _level_db(trial, of_one, scored) - _GAIN_DB
    counted = scored | doubled
    return bool(is_lower or (doubled.any() and of_two[counted].sum() < of_one[counted].sum()))


def _has_learned(trial: Trial) -> Flags:
    return np.arange(trial.segments.count) >= _LEARNING * trial.segments.count


def _scored(trial: Trial) -> Flags:
    talks = far_end_talks(trial)
    late = talks & _has_learned(trial)
    return late if late.any() else talks


def _level_db(trial: Trial, errors: Floats, among: Flags) -> float:
    """The mean in decibels, in which a loud near end cannot drown the other segments."""
    means = errors / trial.segments.sizes + ROUNDING
    return float(np.mean(10 * np.log10(means[among] if among.any() else means)))


def _reasons(settings: CombinerSettings, *, asked: bool) -> Iterator[str]:
    if not asked:
        yield (
            "The near end talks too, so it has two paths: one learns, and the other "
            "keeps the weights that have proved good (--paths)."
        )
    if settings.follows:
        yield (
            "The echo's path moves too fast for weights that stand still, so the output follows "
            "the learning path while that errs far less. In double talk this distorts the near end."
        )
