"""Traffic for a circuit behind its encoder: its own, as rows, and the edges of each comparator."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from random import Random

import numpy as np

from adaline_model.raw.fields import Field, Test, inputs_of
from adaline_sim.circuits.input_space import InputSpace, Part
from adaline_sim.circuits.sequences import RANDOM_LENGTH, Directed, Operations, Sequences
from adaline_sim.corners.encoder import field_corners
from adaline_sim.traffic import Access, Operation, Pattern

# A scaler's adders get so many random codes, beside those at its corners.
_SCALED = 48
_MOST_DECIDING_CODES = 128


class Rows:
    """Not every pattern is that of a row. Those that are make the `space`."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = fields
        # For each field: the codes at which its tests could be wrong, by the inputs they give.
        self._codes: list[dict[tuple[int, ...], list[int]]] = []
        for field in fields:
            self._codes.append({})
            for code in _edge_codes(field):
                self._codes[-1].setdefault(tuple(field.inputs(code)), []).append(code)
        starts = accumulate((len(field.column.input_names) for field in fields), initial=0)
        options = (np.array(list(codes)) for codes in self._codes)
        self.space = InputSpace(list(map(Part, starts, options)))

    def row_of(self, x: Sequence[int], rng: Random) -> list[int]:
        """What follows the inputs, such as a desired response, stays."""
        parts = zip(self._codes, self.space.parts, strict=True)
        row = [rng.choice(codes[tuple(x[part.inputs])]) for codes, part in parts]
        return [*row, *x[self.space.width :]]

    def edges(self) -> Iterator[list[int]]:
        """Rows in which every column takes each of those codes."""
        rng = Random(0)
        columns = [[code for alike in codes.values() for code in alike] for codes in self._codes]
        shuffled = [rng.sample(codes, len(codes)) for codes in columns]
        for turn in range(max(map(len, shuffled))):
            yield [codes[turn % len(codes)] for codes in shuffled]

    def inputs_at_stake(self, row: Sequence[int]) -> list[int]:
        """The scaled ones, and those whose tests are within one of the row's codes."""
        at_stake = []
        for field, part, code in zip(self.fields, self.space.parts, row, strict=True):
            if field.ramp:
                at_stake.append(part.start)
            tests = enumerate(field.tests, part.inputs.stop - len(field.tests))
            at_stake += [place for place, test in tests if abs(code - test.code) <= 1]
        return at_stake


class SignalRows(Rows):
    """Every field has a ramp, and any sample that one of its codes gives may be asked for."""

    def __init__(self, fields: Sequence[Field]) -> None:
        super().__init__(fields)
        self.space = _SampleSpace(self.space.parts, fields)

    def row_of(self, x: Sequence[int], rng: Random) -> list[int]:
        return list(map(_code_for, self.fields, x))


class _SampleSpace(InputSpace):
    def __init__(self, parts: Sequence[Part], fields: Sequence[Field]) -> None:
        super().__init__(parts)
        self._fields = fields

    def nearest(self, x: Sequence[int]) -> list[int]:
        pairs = zip(self._fields, x, strict=False)
        return [field.inputs(_code_for(field, sample))[0] for field, sample in pairs]


def _code_for(field: Field, sample: int) -> int:
    """One that gives the `sample`, or else the next that can be given."""
    assert field.ramp
    return field.nearest_number(field.ramp.first_code_to(sample))


def _edge_codes(field: Field) -> list[int]:
    rng, bounds = Random(0), [test.code for test in field.tests]
    corners = field_corners("code", field)
    codes = {corner.values.least for corner in corners if corner.is_possible}
    if ramp := field.ramp:
        # Samples of ±1 let the circuit's own stimulus aim at exact sums.
        bounds += [ramp.first_code_to(sample) for sample in (-1, 0, 1)]
        first, last = map(field.nearest_number, ramp.unclamped)
        codes |= {field.nearest_number(rng.randint(*sorted([first, last]))) for _ in range(_SCALED)}
    deciding = [_decided_by(bit, test, field) for test in field.tests for bit in range(field.bits)]
    codes |= set(rng.sample(deciding, min(len(deciding), _MOST_DECIDING_CODES)))
    codes |= {field.lowest + 1, 0, *(bound + step for bound in bounds for step in (-1, 1))}
    codes |= {rng.choice(bounds) ^ 1 << bit for bit in range(field.bits)}
    return sorted(code for code in codes if field.lowest <= code <= field.highest)


def _decided_by(bit: int, test: Test, field: Field) -> int:
    """A code for which that bit alone settles the test. For a cut, all below it say otherwise."""
    offset = (test.code - field.lowest) ^ (1 << bit)
    if test.and_above:
        lower = (1 << bit) - 1
        offset = offset & ~lower if offset >> bit & 1 else offset | lower
    return field.lowest + offset


class RawStimulus(Sequences):
    """`inner` keeps to the space of the `rows`. A file gives rows to recognise and to train on.

    A filter may use a sample only after it has `held_back` so many more.
    """

    def __init__(
        self,
        inner: Sequences,
        rows: Rows,
        *,
        recognised: Sequence[Pattern] = (),
        training: Sequence[Pattern] = (),
        held_back: int = 0,
    ) -> None:
        super().__init__(inner.rng)
        self._inner, self._rows, self._held_back = inner, rows, held_back
        self._recognised, self._training, self.with_gaps = recognised, training, inner.with_gaps

    def directed(self, length: int = RANDOM_LENGTH) -> Directed:
        inner = self._inner.directed(length)
        # A row is one beat, so none is misframed.
        kept = {name: test for name, test in inner.items() if name != "framing"}
        tests: Directed = {name: partial(self._as_rows_of, test) for name, test in kept.items()}
        tests["encoder_edges"] = self.encoder_edges
        if self._recognised:
            tests["file_rows"] = lambda: [*self._recognised, *self._training]
        return tests

    def plain(self) -> Operations:
        yield from self._recognised
        settings = None
        for operation in chain(self._as_rows(self._inner.plain()), self.encoder_edges()):
            if isinstance(operation, Pattern):
                settings = operation.settings or settings
            yield operation
        # Settings on ports stay as they were last given.
        yield from (replace(pattern, settings=settings) for pattern in self._training)

    def encoder_edges(self) -> Operations:
        rows = self._rows
        for row in rows.edges():
            x = inputs_of(rows.fields, row)
            for operation in self._inner.revealing(x, rows.inputs_at_stake(row)):
                yield self._keeping(row, x, operation)
        for _ in range(self._held_back):
            yield from map(partial(self._keeping, row, x), self._inner.revealing(x, ()))

    def ruled_out(self) -> set[str]:
        return self._inner.ruled_out()

    def revealing(self, x: list[int], inputs: Sequence[int]) -> Operations:
        raise TypeError("a row passes through no second encoder")

    def read_back(self, most: int = 32) -> Operations:
        return self._as_rows(self._inner.read_back(most))

    def random_pattern(self) -> Pattern:
        return self._as_row(self._inner.random_pattern())

    def random_access(self) -> Access:
        return self._inner.random_access()

    def random(self, patterns: int, *, accesses: float = 0.3) -> Operations:
        return self._as_rows(self._inner.random(patterns, accesses=accesses))

    def _keeping(self, row: list[int], x: list[int], operation: Operation) -> Operation:
        """A pattern as a row that has the codes of `row`, wherever it has the inputs of `x`."""
        if isinstance(operation, Access):
            return operation
        drawn = self._rows.row_of(operation.x, self.rng)
        is_same = (list(operation.x[p.inputs]) == x[p.inputs] for p in self._rows.space.parts)
        for place, same in enumerate(is_same):
            if same:
                drawn[place] = row[place]
        return replace(operation, x=drawn)

    def _as_row(self, pattern: Pattern) -> Pattern:
        return replace(pattern, x=self._rows.row_of(pattern.x, self.rng))

    def _as_rows(self, operations: Iterable[Operation]) -> Operations:
        for operation in operations:
            if isinstance(operation, Access):
                yield operation
            elif operation.beats is None:
                yield self._as_row(operation)

    def _as_rows_of(self, test: Callable[[], Iterable[Operation]]) -> Operations:
        return self._as_rows(test())
