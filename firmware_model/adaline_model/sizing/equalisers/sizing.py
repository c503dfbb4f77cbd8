"""An equaliser for a capture: its scales, lag, offsets, step and widths, in that order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from adaline_model.choices import Choices
from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.conditions import Reach
from adaline_model.combiner.parameters import CombinerGeometry
from adaline_model.combiner.recording import Recording
from adaline_model.combiner.shape import slicer_named
from adaline_model.errors import InputError, NotBuilt
from adaline_model.signals.symbols import target_of
from adaline_model.sizing import widths
from adaline_model.sizing.equalisers.descent import Codes, FloatEqualiser, Tried
from adaline_model.sizing.equalisers.searching import Search, best_shift, best_spike, excerpt
from adaline_model.sizing.filters.balance import balanced, balanced_like, check_fits, input_scales
from adaline_model.sizing.filters.levels import Levels, in_db
from adaline_model.sizing.filters.scaling import INPUT_BITS, affordable, coding
from adaline_model.sizing.filters.sizing import changed_filter, decibels, drive_of, tenths
from adaline_model.sizing.filters.steps import ladder_of
from adaline_model.sizing.filters.symbols import size_of, target_for, with_spike
from adaline_model.sizing.filters.trial import Attempt
from adaline_model.sizing.filters.untrained import filter_rule, floor_below, taps_for
from adaline_model.support.progress import Progress, silent
from adaline_model.support.threads import one_thread
from adaline_model.support.wording import counted

# The symbols lie so many bits below the output's full scale, and have at least so many.
_OUTPUT_BITS, _ROOM_BITS, _LEAST_SYMBOL_BITS = 16, 3, 8
# Levels of the symbols that are fed back, beside the input's. One step serves both, so whichever is
# the fainter learns slowly, and the symbols do not rise and fall with the input.
_BALANCES = (1.0, 0.5, 0.25)
# Offsets go if they pass two standard errors, and leave this share of the error.
_BEYOND_LUCK, _WORTH_AN_OFFSET = 4, 0.97
# The widths serve an error down to this share of the symbols' power.
_LEAST_ERROR = 1e-5


@dataclass(frozen=True, kw_only=True)
class EqualiserSizing:
    """The `combiner`, and its twin in floating point, whose recording is aligned and centred.

    That was tried with the gates' `own` settings, and with the best step for `floating` point.
    """

    combiner: Combiner
    twin: FloatEqualiser
    own: Tried
    floating: Tried
    reasons: tuple[str, ...]

    @property
    def recording(self) -> Recording:
        return self.twin.recording

    @property
    def diverges(self) -> bool:
        return not self.own.meter.share_left < 4


@one_thread(with_scipy=False)
def size_equaliser(
    recording: Recording,
    choices: Choices,
    saved: Combiner | None = None,
    progress: Progress = silent,
) -> EqualiserSizing:
    """A `saved` equaliser keeps its parameters and weights, and is only tried."""
    _refuse_idle(recording, choices)
    if saved:
        return _tried(recording, changed_filter(saved, choices))
    balances = _BALANCES if recording.shape.feedback_taps else _BALANCES[:1]
    sizings = [_sized(recording, choices, balance, progress) for balance in balances]
    return max(sizings, key=_over_the_range)


def _over_the_range(sizing: EqualiserSizing) -> float:
    """A sum of decibels, in which the recording's own level counts as much as both ends."""
    assert sizing.combiner.reach
    quiet, own, loud = (each or 0 for each in sizing.combiner.reach.reductions_db)
    return quiet + 2 * own + loud


def _sized(
    recording: Recording, choices: Choices, balance: float, progress: Progress
) -> EqualiserSizing:
    shape, rule = recording.shape, filter_rule(choices)
    taps, slicer = taps_for(shape, choices), slicer_named(str(shape.constellation))
    if taps < shape.samples_per_symbol:
        raise InputError("some samples would meet no tap; give --taps of a symbol or more")
    centres: list[complex] = [*[0.0] * shape.references, recording.symbol_centre]
    recording = balanced(recording).less(centres)
    levels = Levels.wanted(recording, None, rule, choices)
    bits, codes, target = _codes(recording, levels, choices, balance)
    twin = FloatEqualiser(
        recording=recording,
        codes=codes,
        start=np.zeros(taps * shape.lines + shape.feedback_taps),
        delay=choices.delay or 0,
    )

    # The mean power of a sample, and the mean of Σx² over the taps.
    power = _usual_power(recording) * codes.input**2
    symbols = target * size_of(slicer)
    fed_energy = shape.feedback_taps * (symbols * codes.fed_back) ** 2
    energy = power * taps * shape.lines
    level = widths.floor_for(rule, shape.terms(taps), energy + fed_energy, symbols)
    floor = floor_below(level - 1, -in_db(levels.quiet)) if rule.normalises else level
    ladder = [
        replace(each, floor=floor, modulus=slicer.modulus(target) if shape.blind else 0)
        for each in ladder_of(rule, choices, level, recording.length, codes[:2], target)
    ]

    progress("Finding the symbols")
    if shape.blind:
        twin = best_spike(twin, ladder[0], symbols / math.sqrt(power or 1))
    elif choices.input_delay is None and choices.lag is None:
        shift = best_shift(twin, target)
        twin = replace(twin, recording=recording.aligned(max(shift, 0), max(-shift, 0)))
    else:
        twin = replace(
            twin, recording=recording.aligned(choices.input_delay or 0, choices.lag or 0)
        )
    progress("Trying steps")
    search = Search(twin, ladder, levels)
    means = [survey.mean for survey in recording.input_surveys]
    centred = Search(replace(twin, recording=twin.recording.less([*means, 0])), ladder, levels)
    surveys = recording.input_surveys
    is_off = any(abs(x.mean) ** 2 * recording.length > _BEYOND_LUCK * x.variance for x in surveys)
    if is_off and centred.roughly() < _WORTH_AN_OFFSET * search.roughly():
        search, centres = centred, [*means, centres[-1]]

    settings, recording = search.settings, search.twin.recording
    aligned = replace(choices, input_delay=recording.input_delay, lag=recording.lag)
    geometry = _geometry(search, levels, aligned, bits, (energy, fed_energy))
    # The weights rise as the input falls, until they meet their limit.
    at_the_limit = _largest_weight(search, energy) / 2 ** (
        geometry.weight_bits - 1 - geometry.point
    )
    levels = replace(levels, quiet=max(levels.quiet, min(at_the_limit, 1)))
    combiner = Combiner(
        geometry=geometry,
        settings=settings,
        weights=geometry.checked_weights(None),
        input_scales=input_scales(recording, codes.input, centres[:-1]),
        output_scale=Scale(codes.output, centres[-1].real),
        rate=recording.rate,
        drive=drive_of(recording),
        reach=_reach(search, levels, math.sqrt(power) / codes.input, bits[0]),
    )
    if shape.blind:
        place = int(np.argmax(twin.start))
        combiner = with_spike(combiner, place // shape.lines, twin.start[place])
    return EqualiserSizing(
        combiner=combiner,
        twin=search.twin,
        own=search.twin.run(Attempt(settings)),
        floating=search.twin.run(search.floating),
        reasons=tuple(_reasons(combiner, choices, searched=len(ladder) > 1)),
    )


def _refuse_idle(recording: Recording, choices: Choices) -> None:
    if choices.paths == 2:
        raise NotBuilt(
            "two paths guard an echo canceller; an equaliser has one, so leave out --paths"
        )
    if recording.shape.blind and (choices.lag or choices.input_delay):
        option = "--lag" if choices.lag else "--input-delay"
        raise InputError(f"--blind has no symbols to line up with; leave out {option}")


def _codes(
    recording: Recording, levels: Levels, choices: Choices, balance: float
) -> tuple[tuple[int, int], Codes, int]:
    """The bits of the input and of the output, the codes of both, and the target."""
    shape, x = recording.shape, recording.input
    name, bits = str(shape.constellation), choices.input_bits or x.pcm_bits or INPUT_BITS[0]
    is_narrow = choices.input_bits and choices.headroom is None
    room = affordable(levels.loud, bits) if is_narrow else levels.loud
    factor, output_bits = (
        coding(x, recording.surveys[0], bits, room).factor,
        max(bits, _OUTPUT_BITS),
    )
    fed_back, level = 2.0 ** (bits - output_bits), 2.0 ** (output_bits - 1 - _ROOM_BITS)
    if shape.feedback_taps:
        beside_input = balance * math.sqrt(_usual_power(recording)) * factor / fed_back
        level = min(level, max(beside_input, 2**_LEAST_SYMBOL_BITS))
    slicer = slicer_named(name)
    target = choices.target or target_for(slicer, level)
    # With no symbols to follow, they have a mean power of 1.
    unit = 1 / size_of(slicer) if shape.blind else target_of(name, recording.desired)
    return (bits, output_bits), Codes(factor, target / unit, fed_back), target


def _usual_power(recording: Recording) -> float:
    """Of a line where it is loud, since a capture may be silent around its burst."""
    lines = recording.lines(0, excerpt(recording).length)
    parts = np.array_split(np.abs(lines) ** 2, max(len(lines) // 256, 1))
    powers = np.array([part.mean() for part in parts])
    return float(powers @ powers / (powers.sum() or 1)) or recording.surveys[0].power


def _tried(recording: Recording, saved: Combiner) -> EqualiserSizing:
    geometry, settings = saved.geometry, saved.settings
    if geometry.blind:
        # The symbols only score it, and so may have any scale.
        check_fits(replace(recording, desired=replace(recording.desired, length=0)), saved)
        centres: Sequence[complex] = [*saved.centres[:-1], recording.symbol_centre]
    else:
        check_fits(recording, saved)
        centres = saved.centres
    recording = balanced_like(recording, saved).less(centres)
    if recording.desired.length and not geometry.blind:
        unit = settings.target / saved.output_scale.factor
        sent = target_of(str(geometry.constellation), recording.desired)
        if not math.isclose(sent, unit, rel_tol=0.01):
            raise InputError(
                f"the symbols of {recording.desired.name} are {sent / unit:.4g} times those of the "
                "saved equaliser; scale them, or leave out --from"
            )
    twin = FloatEqualiser(
        recording=recording.aligned(geometry.input_delay, geometry.lag),
        codes=Codes.of(saved),
        start=saved.coded_taps,
        delay=geometry.delay,
    )
    return EqualiserSizing(
        combiner=replace(saved, drive=drive_of(recording) if recording.known else saved.drive),
        twin=twin,
        own=twin.run(Attempt(settings)),
        floating=twin.run(Search(twin, [settings], Levels(1, 1, 1)).floating),
        reasons=(),
    )


def _geometry(
    search: Search,
    levels: Levels,
    choices: Choices,
    bits: tuple[int, int],
    energies: tuple[float, float],
) -> CombinerGeometry:
    """`energies` are those of the samples in the taps, and of the symbols that are fed back."""
    settings, twin = search.settings, search.twin
    shape, own = twin.recording.shape, search[Attempt(search.settings)]
    symbols = settings.target * size_of(own.meter.slicer)
    weight = _largest_weight(search, energies[0])

    def load_at(level: float) -> widths.Load:
        energy, largest = energies[0] * level**2 + energies[1], weight / level
        if choices.weight_range:
            largest = widths.weight_for(choices.weight_range * twin.codes.output / twin.codes.input)
        normalised = widths.bits_above(energy) if settings.rule.normalises else settings.floor
        return widths.Load(
            energy=energy,
            rate=widths.step_of(settings) / 2 ** max(settings.floor, normalised),
            first_error=symbols,
            last_error=symbols * math.sqrt(min(max(own.meter.share_left, _LEAST_ERROR), 1)),
            weight=largest,
        )

    taps = (len(twin.start) - shape.feedback_taps) // shape.lines
    extremes = [load_at(levels.quiet), load_at(levels.loud)]
    if choices.weight_bits:
        # A width that the user chose goes to the recording first, and the rest to a quieter input.
        needs = widths.Needs.of(load_at(1), settings.rule, shape.terms(taps), weight)
        spare = choices.weight_bits - needs.weight_bits
        extremes = [load_at(max(levels.quiet, 2.0**-spare))] if spare > 0 else []
    return widths.geometry_for(
        load_at(1),
        settings.rule,
        choices,
        inputs=taps,
        tapped=True,
        input_bits=bits[0],
        output_bits=bits[1],
        extremes=extremes,
        shape=shape,
    )


def _largest_weight(search: Search, energy: float) -> float:
    """At the recording's level, whose samples in the taps have this `energy`."""
    own = search[Attempt(search.settings)]
    symbols = search.settings.target * size_of(own.meter.slicer)
    # Weights that give the symbols their size, which is all that is known if the trial diverged.
    weight = symbols / math.sqrt(max(energy, 1) / len(search.twin.start))
    return max(own.largest, weight) if own.meter.share_left < 1 else weight


def _reach(search: Search, levels: Levels, level: float, bits: int) -> Reach:
    peak = search.twin.recording.surveys[0].peak * search.twin.codes.input
    loud = max(min(levels.loud, 2 ** (bits - 1) / (peak or 1)), 1)
    quiet_db, own_db, loud_db = (
        tenths(decibels(1, search.error(Attempt(search.settings, each))))
        for each in (levels.quiet, 1.0, loud)
    )
    return Reach(
        level=level,
        quieter_db=-in_db(levels.quiet),
        louder_db=in_db(loud),
        stronger_db=0.0,
        reductions_db=(quiet_db, own_db, loud_db),
    )


def _reasons(combiner: Combiner, choices: Choices, *, searched: bool) -> Iterator[str]:
    geometry = combiner.geometry
    if choices.constellation is None:
        yield f"The symbols that were sent are those of {geometry.constellation}."
    if geometry.lag and choices.lag is None:
        yield (
            f"The symbols are best recovered {counted(geometry.lag, 'symbol')} late, so the gates "
            "delay the desired signal by that (--lag)."
        )
    if geometry.input_delay and choices.input_delay is None:
        yield (
            f"The capture begins late, so the gates delay it by "
            f"{counted(geometry.input_delay, 'symbol')} (--input-delay)."
        )
    if searched:
        yield "Of the steps tried in floating point, this is the largest of the best."
    if any(offsets := combiner.centres[:-1]):
        said = ", ".join(f"{offset:.4g}" for offset in offsets)
        yield f"An offset of {said} is taken from the input before the gates."
