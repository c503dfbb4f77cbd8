"""How each corner of the rules on samples is reached."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product

from adaline_model.combiner.parameters import Towards
from adaline_model.parameters import weight_range
from adaline_sim.circuits import aiming
from adaline_sim.circuits.combiner.steering import Attempt, Responses, Steering
from adaline_sim.circuits.sequences import Operations
from adaline_sim.corners import samples as quantities
from adaline_sim.corners.notions import Corner, Span, exactly
from adaline_sim.corners.schedule import ADAPTED_WEIGHT
from adaline_sim.corners.symbols import OUTPUT, own_first

# Beyond its corners, a length of the energy is visited if so many samples lead there.
_QUICKLY = 8
_MOST_PRODUCTS, _LAST_RESORTS = 16, 48


class SampleAims:
    """Each test lists attempts for each of its corners, and the steering takes the first that
    hits. It also visits the neighbours of a corner, where they can be had.

    It aims at one `part` of a complex filter.
    """

    def __init__(self, steering: Steering, part: int = 0) -> None:
        self._part, self._reach = part, partial(steering.reach, part=part)
        self._steering, self._corners = steering, steering.corners
        self._geometry, self._settings = steering.geometry, steering.corners.settings
        self._weights = Span(*weight_range(self._geometry.weight_bits))
        # The index of the weight of the first sample.
        self._first = part if self._geometry.tapped else 1

    # The error and the step.

    def errors(self) -> Operations:
        """Quiet samples make the steps of nlms longest, and need no weight written."""
        corners, reach = self._corners, self._reach
        for corner in corners.of_the_error():
            if (value := corner.example()) is None:
                continue
            if corner.quantity == quantities.STEP:
                value = corners.error_for(value, corners.step_shift())
            elif corner.quantity == quantities.LEAST_STEP:
                value = 0
            yield from reach(corner, self._with_error(value))
            if corner.quantity in (quantities.STEP, quantities.STEP_ERROR):
                for neighbour in (value - 1, value + 1):
                    yield from reach(None, self._with_error(neighbour))
        for desired in corners.outputs:
            yield from reach(None, [Attempt([0], responses=fixed_response(desired))])

    def dead_zone_edges(self, side: int) -> Operations:
        """On one side, under the settings of the moment."""
        edge = self._steering.model.settings.dead_zone
        for value in (side * edge, side * (edge + 1)):
            if self._settings.rule.is_gated:
                output = exactly("edge", OUTPUT, value, self._corners.outputs)
                attempts = self._with_total(self._steering.total_for(value), fixed_response(side))
                yield from self._reach(output, attempts)
            else:
                yield from self._reach(None, self._with_error(value))

    def _with_error(self, error: int) -> Iterator[Attempt]:
        """With an output of 0 if the desired response can be that far from it."""
        output = self._corners.outputs.nearest(error) - error
        if not self._settings.rule.is_gated:
            yield Attempt([0], responses=_error(error))
        yield from self._with_total(self._steering.total_for(output), _error(error))
        # Too few inputs may not give that very output, but one beyond it does as well.
        yield from self._with_total(self._steering.total_for(2 * output), _error(error))
        # Loud samples of an earlier attempt may still shorten the steps of nlms.
        if self._settings.rule.normalises and not output:
            yield Attempt([0] * self._steering.places, responses=_error(error))

    def _with_total(
        self, total: int, responses: Responses, towards: Towards | None = Towards.DESIRED
    ) -> Iterator[Attempt]:
        for samples in self._steering.samples_for(total):
            yield Attempt(samples, total, responses, towards)

    # The energy.

    def energies(self) -> Operations:
        """Ever more of it. The greatest takes the whole line."""
        if not self._settings.rule.normalises:
            return
        floor = self._settings.floor
        for length in range(max(floor - 1, 0), self._corners.longest_energy):
            samples, symbols = self._samples_with_energy(length)
            if length <= floor + 1 or len(samples) <= _QUICKLY * self._geometry.beat_inputs:
                corner = exactly("length", quantities.ENERGY, length)
                yield from self._reach(corner, self._with_any_step(samples, symbols))

    def _samples_with_energy(self, length: int) -> tuple[list[int], list[int]]:
        """The fewest new samples after which Σx² has so many bits; and symbols, if need be."""
        geometry, places = self._geometry, self._steering.places
        loudest = -self._corners.samples.least

        def filled(count: int, amount: int) -> tuple[list[int], list[int]]:
            """The `amount` is shared out evenly among so many."""
            sizes = [-((amount + at) // count) for at in range(count)]
            return sizes[:places], sizes[places:]

        def length_of(count: int, amount: int) -> int:
            terms = self._steering.terms_after(*filled(count, amount))
            return int(terms @ terms).bit_length()

        def suffices(count: int) -> bool:
            return length_of(count, 0) <= length <= length_of(count, count * loudest)

        counts = [*range(geometry.beat_inputs, places, geometry.beat_inputs), places]
        counts.append(places + geometry.feedback_terms)
        fewest = min(bisect_left(counts, True, key=suffices), len(counts) - 1)
        # One square may skip a length that two or three reach.
        for count in counts[fewest : fewest + 3]:
            amounts = range(count * loudest + 1)
            amount = bisect_right(amounts, length, key=partial(length_of, count)) - 1
            if length_of(count, amount) == length:
                break
        return filled(count, amount)

    def _with_any_step(self, samples: list[int], symbols: Sequence[int] = ()) -> Iterator[Attempt]:
        """With the output as it is, or else at 0, or where the error can be largest."""
        for total in (None, 0, *map(self._steering.total_for, self._corners.outputs)):
            yield Attempt(samples, total, self._any_error, symbols=symbols)

    def _any_error(self, output: int, shift: int) -> Iterator[int]:
        """Desired responses for errors of every size, the largest first."""
        yield from sorted(self._corners.outputs, key=lambda desired: -abs(desired - output))
        for bit in reversed(range(self._geometry.output_bits)):
            yield from (output + (1 << bit), output - (1 << bit))

    # The output.

    def outputs(self) -> Operations:
        steering, corners = self._steering, self._corners
        for corner in corners.of_the_output(self._part):
            if (value := corner.example()) is None:
                continue
            if corner.quantity == quantities.SUM:
                yield from self._reach(corner, self._with_total(value, fixed_response(0), None))
            elif corner.quantity == quantities.VERDICT:
                yield from self._reach(corner, self._with_verdict(value))
            elif corner.quantity == quantities.UNBOUNDED:
                yield from self._output_saturates(corner, value)
            else:
                label = -1 if corner.quantity == quantities.MARGINS[-1] else 1
                total, desired = steering.total_for(label * value), label * corners.outputs.most
                yield from self._reach(corner, self._with_total(total, fixed_response(desired)))

    def _with_verdict(self, verdict: int) -> Iterator[Attempt]:
        if slicer := self._geometry.slicer:
            for verdicts in slicer.verdicts:
                if verdicts[self._part] == verdict:
                    symbol = [*map(self._corners.symbols.symbol, verdicts[: self._geometry.parts])]
                    outputs = own_first(symbol, self._part)
                    yield from self._steering.with_outputs(outputs, Towards.VERDICT)
        for output in (self._settings.reject_band + 1, self._corners.outputs.most):
            total = self._steering.total_for(verdict * output)
            yield from self._with_total(total, fixed_response(0), Towards.VERDICT)

    def _output_saturates(self, corner: Corner, beyond: int) -> Operations:
        """Just past the limit, at it, and past it by each further bit that a few samples give."""
        steering, far_side = self._steering, self._corners.outputs.nearest(-beyond)
        totals = [steering.total_for(beyond), steering.total_for(2 * beyond)]
        attempts = (
            each for total in totals for each in self._with_total(total, fixed_response(far_side))
        )
        yield from self._reach(corner, attempts)
        totals = [steering.total_for(self._corners.outputs.nearest(beyond))]
        few = self._corners.sums.most * min(_QUICKLY, self._geometry.terms) // self._geometry.terms
        while abs(total := steering.total_for(beyond << len(totals))) <= few:
            totals.append(total)
        for total in totals:
            yield from self._reach(None, self._with_total(total, fixed_response(far_side)))

    # The products of a row.

    def products(self) -> Operations:
        """Each lane has its own multiplier, so many of the products go to each corner."""
        pairs = self._geometry.pairs
        for corner in self._corners.of_the_products():
            for place in aiming.sample_of(len(pairs), _MOST_PRODUCTS, self._steering.rng):
                yield from self._reach(corner, self._with_product(corner, place))

    def _with_product(self, corner: Corner, place: int) -> Iterator[Attempt]:
        geometry, (low, high) = self._geometry, self._corners.samples
        (first, second), half = geometry.pairs[place], 1 << geometry.input_point >> 1
        factors = [(1, half), (-1, half), (math.isqrt(half),) * 2, (low, low), (low, high)]
        # The least coefficient there is, and a sum from which any less gives another output.
        pinned = {
            1 + geometry.inputs + place: 1 << geometry.weight_bits - geometry.coefficient_bits
        }
        total = self._steering.total_for(1) // 2
        for one, other in factors:
            if first == second and one != other:
                continue
            row = [1] * geometry.inputs
            row[first], row[second] = one, other
            if corner.quantity == quantities.WHOLE_PRODUCT:
                # A product that wraps is off by its whole range, which this takes to the output.
                visible = 1 << max(geometry.sum_point - geometry.input_bits + 1, 0)
                pinned = {i: self._weights.nearest(w * visible) for i, w in pinned.items()}
            yield Attempt(row, total, self._any_error, pinned=pinned)

    # The update.

    def updates(self) -> Operations:
        reach = self._reach
        for corner in self._corners.of_the_update():
            if (value := corner.example()) is None:
                continue
            if corner.quantity == quantities.WEIGHT:
                limit = self._weights.nearest(value)
                for group in self._lane_groups():
                    attempts = self._pushing(group, limit)
                    yield from reach(corner, self._or_any(attempts, dict.fromkeys(group, limit)))
            elif corner.quantity == quantities.MOVE:
                yield from reach(corner, self._or_any(self._with_half_a_move(), {self._first: 0}))
            elif corner.quantity == quantities.WHOLE_MOVE:
                yield from reach(corner, self._or_any(self._with_longest_move(value), {}))
            else:
                sample, weight = (value, 0) if corner.quantity == quantities.TERM else (0, value)
                pinned = {self._first: weight}
                attempt = Attempt(
                    [sample] * self._geometry.parts, 0, self._any_error, pinned=pinned
                )
                yield from reach(corner, self._or_any([attempt], pinned))

    def _lane_groups(self) -> list[list[int]]:
        """Those of the weights of this part."""
        lanes, parts = self._geometry.lanes // self._geometry.parts, self._geometry.parts
        groups = aiming.lane_groups(lanes, lanes, self._steering.rng)
        return [[lane * parts + self._part for lane in group] for group in groups]

    def _or_any(self, attempts: Iterable[Attempt], pinned: Mapping[int, int]) -> Iterator[Attempt]:
        """At the narrowest widths a construction may not fit. Few patterns exist there, so random
        ones have a good chance."""
        yield from attempts
        geometry, rng, outputs = self._geometry, self._steering.rng, self._corners.outputs

        def responses(output: int, shift: int) -> list[int]:
            return [*outputs, *(rng.randint(*outputs) for _ in range(8))]

        for _ in range(_LAST_RESORTS if geometry.inputs <= _QUICKLY else 0):
            sizes = [rng.randint(1, geometry.input_bits) for _ in range(self._steering.places)]
            samples = [rng.randint(*weight_range(bits)) for bits in sizes]
            total = self._steering.total_for(rng.choice([0, *outputs]))
            yield Attempt(samples, total, responses, pinned=pinned)

    def _pushing(self, group: Sequence[int], limit: int) -> Iterator[Attempt]:
        """These weights at a limit, with samples for them, and for others that cancel them."""
        geometry, samples = self._geometry, self._corners.samples
        count = min(max(group) + 2 * len(group) + 2, self._steering.places)
        pinned, per_sample = dict.fromkeys(group, limit), len(geometry.powers) * geometry.parts
        pushing = {index // per_sample * geometry.parts - (not geometry.tapped) for index in group}
        fed_back = geometry.feedback_terms if max(group) >= geometry.forward_terms else 0
        away = self._corners.outputs.least if limit > 0 else self._corners.outputs.most
        for bits, output in product(range(geometry.input_bits - 1), (0, away)):
            loud = samples.most >> bits
            row = [loud if at in pushing else samples.most for at in range(count)]
            total = self._steering.total_for(output)
            yield Attempt(row, total, self._any_error, pinned=pinned, symbols=[loud] * fed_back)

    def _with_half_a_move(self) -> Iterator[Attempt]:
        """δ·x is a half if x is 2^a, and δ an odd multiple of what that leaves of the half."""
        geometry, corners = self._geometry, self._corners
        for bits, sign in product(reversed(range(geometry.input_bits)), (1, -1)):
            sample, rest = sign << bits, geometry.step_point - 1 - bits
            if rest < 0 or corners.samples.nearest(sample) != sample:
                continue

            def responses(output: int, shift: int, rest: int = rest) -> Iterator[int]:
                for odd in range(-31, 32, 2):
                    yield output + corners.error_for(odd << rest, shift)
                yield from self._any_error(output, shift)

            yield Attempt([sample], 0, responses, pinned={self._first: 0})

    def _with_longest_move(self, move: int) -> Iterator[Attempt]:
        """From the opposite limit, so that a move which is cut too short ends elsewhere."""
        starts = (self._weights.nearest(-move), 0)
        outputs = (0, *self._corners.outputs)
        for start, sample, output in product(starts, self._corners.samples, outputs):
            row = [sample] * min(3, self._geometry.inputs) * self._geometry.parts
            total = self._steering.total_for(output)
            yield Attempt(row, total, self._any_error, pinned={self._first: start})

    # What takes every input.

    def whole_line(self) -> Operations:
        """The loudest sample in every place: the greatest energy, the ends, the largest sums."""
        steering, geometry, corners = self._steering, self._geometry, self._corners
        loudest = [corners.samples.least] * geometry.beat_inputs
        symbols = [corners.samples.least] * geometry.feedback_terms
        if geometry.tapped:
            yield from (steering.pattern(loudest, 0, None) for _ in range(geometry.inputs))
        loudest *= geometry.feedback_taps + 1
        aims = [*list(corners.of_the_energy())[-1:]]
        aims += [exactly("end", ADAPTED_WEIGHT, index) for index in (0, geometry.terms - 1)]
        for corner in aims:
            attempts = self._with_any_step(loudest, symbols)
            yield from self._reach(corner, self._or_any(attempts, {}))
            yield from map(steering.access, (0, geometry.terms - 1))
        # Every bit of a sum above the output's must count as an overflow.
        totals = [corners.sums.least, corners.sums.most]
        while abs(totals[-1]) > max(steering.total_for(corners.outputs.most), 1):
            totals.append(-totals[-1] // 2)
        for total in totals:
            yield from self._reach(
                None, [Attempt(loudest, total, self._any_error, symbols=symbols)]
            )


def fixed_response(desired: int) -> Responses:
    return lambda output, shift: [desired]


def _error(error: int) -> Responses:
    return lambda output, shift: [output + error]
