"""Traffic for a combiner: the corners that `SymbolAims` constructs, and random samples."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from random import Random

from adaline_model.combiner.combiner import Combiner
from adaline_model.combiner.parameters import Towards
from adaline_model.combiner.timing import pace_of
from adaline_model.limits import MAX_SHIFT
from adaline_model.parameters import weight_range
from adaline_sim.circuits import aiming
from adaline_sim.circuits.combiner.steering import Steering
from adaline_sim.circuits.combiner.symbol_aims import SymbolAims
from adaline_sim.circuits.input_space import InputSpace
from adaline_sim.circuits.sequences import (
    RANDOM_LENGTH,
    Directed,
    Operations,
    Sequences,
    affordable,
)
from adaline_sim.corners.samples import WEIGHT
from adaline_sim.traffic import Access, Pattern

# The plain bench fills a filter's delay line only if that takes no more clocks than this.
LONGEST_FILLING = 2**17
# Each test must first pass through the alignment, so past this they all become one.
_LONGEST_ALIGNMENT_REPEATED = 64


class CombinerStimulus(Sequences):
    def __init__(
        self,
        combiner: Combiner,
        rng: Random,
        lacks: frozenset[str],
        space: InputSpace | None = None,
        *,
        setting_ports: bool,
    ) -> None:
        super().__init__(rng)
        self._geometry, self._settings = combiner.geometry, combiner.settings
        self._lacks, self._setting_ports = lacks, setting_ports
        self._steering = Steering(combiner, lacks, space, setting_ports=setting_ports)
        self._aims = [SymbolAims(self._steering, part) for part in range(self._geometry.parts)]
        self._limits = weight_range(self._geometry.weight_bits)
        self._latest = self._row()

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        writes, geometry, each = "weights" not in self._lacks, self._geometry, self._in_each_part
        symbols = self._steering.corners.symbols
        tests: dict[str, tuple[bool, Callable[[], Operations]]] = {
            "initial_weights": (True, partial(self.read_back, self._geometry.terms)),
            "step_rounding": (True, each(SymbolAims.errors)),
            "energy_levels": (self._settings.rule.normalises, self._aims[0].energies),
            "output_edges": (writes, each(SymbolAims.outputs)),
            "ring_sectors": (writes and bool(symbols.ring), each(SymbolAims.sectors)),
            "modulus_gaps": (writes and geometry.blind, each(SymbolAims.gaps)),
            "products": (writes and geometry.quadratic, each(SymbolAims.products)),
            "powers": (writes and bool(symbols.powers), each(SymbolAims.powers)),
            "lone_inputs": (geometry.tapped and geometry.beat_inputs > 1, self._aims[0].inputs),
            "cross_products": (geometry.complex_samples, each(SymbolAims.cross_products)),
            "feedback": (geometry.feedback_taps > 0, each(SymbolAims.feedback)),
            "saturation": (True, each(SymbolAims.updates)),
            "addresses": (writes, self.addresses),
            "extreme_sums": (True, each(SymbolAims.whole_line)),
            "hazards": (True, self.hazards),
            "every_loudness": (True, partial(self.every_loudness, 3 * length)),
            "setting_bits": (self._setting_ports, self.setting_bits),
        }
        if max(self._geometry.input_delay, self._geometry.lag) > _LONGEST_ALIGNMENT_REPEATED:
            return {"vectors": lambda: self._sent_early(partial(self._every_corner, None))}
        return {
            name: partial(self._sent_early, test)
            for name, (applies, test) in tests.items()
            if applies
        }

    def plain(self) -> Operations:
        return self._sent_early(partial(self._every_corner, LONGEST_FILLING))

    def _in_each_part(self, *tests: Callable[[SymbolAims], Operations]) -> Callable[[], Operations]:
        return lambda: chain.from_iterable(test(aims) for test in tests for aims in self._aims)

    def _sent_early(self, test: Callable[[], Operations]) -> Operations:
        """Each input and desired response goes in as much sooner as the gates hold it back."""
        input_delay, lag = self._geometry.input_delay, self._geometry.lag
        if not (input_delay or lag):
            yield from test()
            return
        # Until the first ones come through, the arithmetic gets zeros.
        count, longest = self._geometry.beat_inputs, max(input_delay, lag)
        silence = [self._steering.pattern([0] * count, 0, None) for _ in range(longest)]
        operations = [*silence, *test()]
        due = [each.x for each in (*operations, *silence) if isinstance(each, Pattern)]
        pairs = zip(due[input_delay:], due[lag:], strict=False)
        sent = ([*x[:count], *desired[count:]] for x, desired in pairs)
        for each in operations:
            yield each if isinstance(each, Access) else replace(each, x=next(sent))

    def _every_corner(self, longest_filling: int | None) -> Operations:
        """What needs a quiet delay line comes first, since a long one is slow to empty."""
        geometry, each, pace = self._geometry, self._in_each_part, pace_of(self._geometry)
        yield from self._reads(32)
        yield from each(SymbolAims.errors)()
        yield from self._aims[0].energies()
        yield from each(SymbolAims.sectors, SymbolAims.gaps, SymbolAims.outputs)()
        yield from each(SymbolAims.products, SymbolAims.powers)()
        yield from self._aims[0].inputs()
        yield from each(SymbolAims.cross_products, SymbolAims.feedback, SymbolAims.updates)()
        yield from self.hazards()
        filling = geometry.inputs * pace.cycles_per_recognition if geometry.tapped else 0
        if longest_filling is None or filling <= longest_filling:
            yield from each(SymbolAims.whole_line)()
        yield from self.addresses(most=16)
        if self._setting_ports:
            yield from self.setting_bits()
        yield from self.every_loudness(affordable(pace.longest_period, 120))
        yield from self.read_back()

    def addresses(self, most: int = 256) -> Operations:
        for access in aiming.address_sweep([self._geometry.terms], self._limits, self.rng, most):
            yield self._steering.access(access.index, access.value)

    def hazards(self) -> Operations:
        for last in (False, True):
            yield from aiming.hazards(self, self._geometry.delay, last=last)

    def every_loudness(self, patterns: int) -> Operations:
        """Random weights; silence, and then ever louder samples."""
        geometry = self._geometry
        for index in aiming.sample_of(geometry.terms, 32, self.rng):
            yield self._steering.access(index, self._number(geometry.weight_bits))
        for turn in range(patterns):
            bits = turn * (geometry.input_bits + 1) // patterns
            yield self._random_step([self._number(bits) for _ in range(geometry.beat_inputs)])
            if self.rng.random() < 0.2:
                yield self.random_access()

    def setting_bits(self) -> Operations:
        """Each bit of the shift alone, and both edges of each bit of the dead zone."""
        steering, own = self._steering, self._settings
        for shift in (0, *(1 << bit for bit in range(MAX_SHIFT.bit_length()))):
            steering.model.settings = replace(own, shift=shift)
            yield from (self.updating() for _ in range(2))
        for bit in range(self._geometry.output_bits - 1):
            steering.model.settings = replace(own, shift=0, dead_zone=1 << bit)
            yield from self._aims[bit % len(self._aims)].dead_zone_edges(self.rng.choice([1, -1]))
        steering.model.settings = own

    def updating(self) -> Pattern:
        """Loud samples, and a desired response as far from their output as can be.

        Quieter ones, if those make no step.
        """
        steering, corners = self._steering, self._steering.corners
        for quieter in range(self._geometry.input_bits + 1):
            loud = [self.rng.choice(corners.samples) for _ in range(self._geometry.beat_inputs)]
            self._latest = [sample >> quieter for sample in loud]
            least, most = corners.outputs
            desired = [most if output < 0 else least for output in steering.outputs(self._latest)]
            pattern = Pattern([*self._latest, *desired], Towards.DESIRED)
            if WEIGHT in corners.by_part(steering.model, pattern)[0]:
                break
        return steering.pattern(self._latest, desired, Towards.DESIRED)

    def again(self) -> Pattern:
        return self._steering.pattern(self._latest, 0, None)

    def probe(self, *, last: bool, write: bool) -> Access:
        index = self._geometry.terms - 1 if last else 0
        value = self._steering.settled_weights()[index] ^ 1 if write else None
        return self._steering.access(index, value)

    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        """Each input gets a weight at which its lowest bit shows. They alternate in sign, and any
        products and older taps get none, so that the sum is seldom clamped."""
        steering, geometry = self._steering, self._geometry
        one = min(1 << max(geometry.point, 0), self._limits[1])
        wanted = [0] * geometry.terms
        places = range(0, geometry.entering, len(geometry.powers) * geometry.parts)
        for turn, index in enumerate(places if geometry.tapped else range(1, geometry.inputs + 1)):
            wanted[index] = -one if turn % 2 else one
        for index, (now, weight) in enumerate(zip(steering.settled_weights(), wanted, strict=True)):
            if now != weight and "weights" not in self._lacks:
                yield steering.access(index, weight)
        yield steering.pattern(x[: geometry.beat_inputs], x[geometry.beat_inputs :] or 0, None)

    def read_back(self, most: int = 32) -> Operations:
        yield from self._reads(most)
        yield from (self._steering.pattern(self._row(), 0, None) for _ in range(2))

    def random_pattern(self) -> Pattern:
        return self._random_step(self._row())

    def random_access(self) -> Access:
        rng, geometry = self.rng, self._geometry
        index = rng.randrange(1 << geometry.index_bits if rng.random() < 0.2 else geometry.terms)
        values = [None, None, self._number(geometry.weight_bits), rng.choice(self._limits)]
        return self._steering.access(index, rng.choice(values))

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        for _ in range(patterns):
            if self.rng.random() < accesses:
                yield self.random_access()
            yield self.random_pattern()

    def _reads(self, most: int) -> Operations:
        return map(self._steering.access, aiming.sample_of(self._geometry.terms, most, self.rng))

    def _number(self, bits: int) -> int:
        """Of any length, since each bit of a shifter serves one size of number."""
        return self.rng.randint(*weight_range(self.rng.randint(1, bits))) if bits else 0

    def _row(self) -> list[int]:
        return [self._number(self._geometry.input_bits) for _ in range(self._geometry.beat_inputs)]

    def _random_step(self, inputs: list[int]) -> Pattern:
        """With an error at an edge of the dead zone, or of any size."""
        rng, steering, bits = self.rng, self._steering, self._geometry.output_bits
        if self._setting_ports and rng.random() < 0.3:
            near_ours = max(self._settings.shift + rng.randint(-4, 0), 0)
            steering.model.settings = replace(
                self._settings,
                shift=rng.choice([rng.randint(0, MAX_SHIFT), near_ours]),
                dead_zone=rng.choice([0, abs(self._number(bits - 1))]),
            )
        desired = []
        for output in steering.outputs(inputs):
            edge = rng.choice([-1, 1]) * (steering.model.settings.dead_zone + rng.randint(0, 1))
            error = edge if rng.random() < 0.2 else self._number(bits + 1)
            desired.append(steering.corners.outputs.nearest(output + error))
        blind = [Towards.MODULUS] * 2 if self._geometry.blind else []
        towards = rng.choice([None, Towards.VERDICT, *[Towards.DESIRED] * 4, *blind])
        return steering.pattern(inputs, desired, towards)
