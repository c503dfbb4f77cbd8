"""The miter as a graph of gates: simulated for many mutants at once, and written out for ABC."""

import re
from collections import defaultdict
from typing import NamedTuple

import numba
import numpy as np

from benchmarks.mutation_miter import yosys

_LANES = 64
_ALL = np.uint64(2**_LANES - 1)


class Replay(NamedTuple):
    """The first `cycle` in which a mutant's pins differ, or None; and the pairs that `parted`."""

    cycle: int | None
    parted: set[tuple[int, int]]


class Miter:
    """The and-inverter graph of miter.v, as AIGER numbers it: a literal is twice a variable, plus 1
    for its inverse; and the variables are 0, the inputs, the registers and the gates.

    `twins` pairs each register of the mutant with that of the design, and `zeros` each with 0.
    """

    def __init__(self, folder):
        yosys(
            folder,
            # Traffic begins with a reset, which must be enough, so every register starts at 0.
            "read_rtlil mutants.il; setattr -unset init",
            "rename -enumerate; read_verilog miter.v; hierarchy -top miter",
            "proc; flatten; opt_expr; techmap; dffunmap; setundef -zero -init; aigmap",
            "write_aiger -ascii -zinit -map miter.map miter.aag",
        )
        header, *lines = (folder / "miter.aag").read_text().splitlines()
        self.input_count, registers, outputs, gates = map(int, header.split()[2:6])
        rows = [
            list(map(int, line.split()))
            for line in lines[self.input_count :][: registers + outputs + gates]
        ]
        self._nexts = np.array([row[1] for row in rows[:registers]])
        self._gates = np.array([row[1:] for row in rows[registers + outputs :]], np.uint32)
        self.inputs, named = defaultdict(dict), {}
        for line in (folder / "miter.map").read_text().splitlines():
            kind, index, bit, name = line.split()
            if kind == "input":
                self.inputs[name][int(bit)] = int(index)
            elif kind == "output":
                named[name] = rows[registers + int(index)][0]
            elif kind.endswith("latch"):
                named[name, bit] = 1 + self.input_count + int(index)
        self._differs, self._excused = named.pop("differs"), named.pop("excused")
        named.pop("spoilt")
        self._spoilt = next(at for key, at in named.items() if key[0] == "spoilt"), 0
        self.twins = {
            (variable, named["a" + name[1:], bit])
            for (name, bit), variable in named.items()
            if name.startswith("b.") and ("a" + name[1:], bit) in named
        }
        self.zeros = {(variable, 0) for variable in named.values()}

    def replay(self, recording, ports, numbers):
        """Each of these mutants, by its number, under the traffic in the file `recording`."""
        columns = [
            self.inputs[name][bit]
            for name, width in ({"reset": 1} | ports.inputs).items()
            for bit in reversed(range(width))
        ]
        bits = np.frombuffer(re.sub(rb"\s", b"", recording.read_bytes()), np.uint8) == ord("1")
        traffic = np.zeros((len(bits) // len(columns), self.input_count), np.bool_)
        traffic[:, columns] = bits.reshape(len(traffic), -1)
        self._traffic = traffic
        groups = [numbers[start : start + _LANES] for start in range(0, len(numbers), _LANES)]
        replays = [replay for group in groups for replay in self.simulate(traffic, group)]
        if self._spoilt in replays[0].parted:
            raise ValueError("the benches sent illegal traffic")
        return dict(zip(numbers, replays, strict=True))

    def simulate(self, traffic, numbers):
        """A `Replay` for each of up to 64 mutants."""
        pairs = np.array([*self.twins, *self.zeros])
        differs, parted = self._run(traffic, numbers, pairs, np.zeros((0, 0), np.bool_))
        replays = []
        for lane in range(len(numbers)):
            mask = np.uint64(1 << lane)
            first = next(iter(np.flatnonzero(differs & mask).tolist()), None)
            replays.append(Replay(first, set(map(tuple, pairs[parted & mask > 0].tolist()))))
        return replays

    def history(self, number, pairs):
        """For one mutant: whether each pair differs, in each clock of the last `replay`."""
        history = np.zeros((len(self._traffic), len(pairs)), np.bool_)
        self._run(self._traffic, [number], np.array(pairs), history)
        return history

    def _run(self, traffic, numbers, pairs, history):
        inputs = np.where(traffic, _ALL, np.uint64(0))
        for bit, index in self.inputs["mutant"].items():
            inputs[:, index] = sum((n >> bit & 1) << lane for lane, n in enumerate(numbers))
        return _simulate(inputs, self._nexts, self._gates, pairs, self._differs, history)

    def merged(self, number, pairs, conjectures=()):
        """A binary AIGER file, in which the second of each pair stands for the first.

        Its first output rises if the pins differ, or if a pair would part. Each other rises if
        the two facts of one of the `conjectures` hold together.
        """
        first_register = 1 + self.input_count
        first_gate = first_register + len(self._nexts)
        stands_for = 2 * np.arange(first_gate + len(self._gates))
        for bit, index in self.inputs["mutant"].items():
            stands_for[1 + index] = number >> bit & 1
        # Zeros come first, since a twin may stand for one.
        pairs = sorted(pairs, key=lambda pair: pair[::-1])
        for one, other in pairs:
            stands_for[one] = stands_for[other] if stands_for[one] else 0
        nexts, gates, differs, excused = (
            (stands_for[literals >> 1] ^ literals & 1).tolist()
            for literals in (
                self._nexts,
                self._gates,
                np.array(self._differs),
                np.array(self._excused),
            )
        )

        def both(one, other):
            gates.append([one, other])
            return 2 * (first_gate + len(gates) - 1)

        def alike(one, other):
            return both(both(one, other ^ 1) ^ 1, both(one ^ 1, other) ^ 1)

        def holds(fact):
            return alike(*stands_for[list(fact.pair)].tolist()) ^ fact.differ

        agree = 1
        for pair in pairs:
            one, other = (nexts[variable - first_register] if variable else 0 for variable in pair)
            agree = both(agree, alike(one, other))
        fails = both(differs ^ 1, both(agree ^ 1, excused ^ 1) ^ 1) ^ 1
        outputs = [fails, *(both(holds(one), holds(other)) for one, other in conjectures)]
        counts = first_gate + len(gates) - 1, self.input_count, len(nexts), len(outputs), len(gates)
        text = "\n".join(["aig " + " ".join(map(str, counts)), *map(str, [*nexts, *outputs]), ""])
        return text.encode() + b"".join(
            _seven_bits(2 * variable - max(pair)) + _seven_bits(max(pair) - min(pair))
            for variable, pair in enumerate(gates, first_gate)
        )


def _seven_bits(number):
    """Seven at a time, the lowest first. The eighth says that more follow."""
    return (
        bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _seven_bits(number >> 7)
    )


@numba.njit
def _simulate(inputs, nexts, gates, pairs, output, history):
    """The `output` in each clock, and whether each pair ever parts. Each bit is a mutant.

    A `history` with rows is told in which clocks each pair of the first mutant differs.
    """
    first_register = 1 + inputs.shape[1]
    first_gate = first_register + len(nexts)
    # By literal, so that reading one takes no branch.
    values = np.zeros(2 * (first_gate + len(gates)), np.uint64)
    values[1::2] = _ALL
    differs, parted = np.zeros(len(inputs), np.uint64), np.zeros(len(pairs), np.uint64)

    def put(variable, value):
        values[2 * variable], values[2 * variable + 1] = value, ~value

    for clock, frame in enumerate(inputs):
        for at, value in enumerate(frame):
            put(1 + at, value)
        for at in range(len(gates)):
            put(first_gate + at, values[gates[at, 0]] & values[gates[at, 1]])
        differs[clock] = values[output]
        for at in range(len(pairs)):
            apart = values[2 * pairs[at, 0]] ^ values[2 * pairs[at, 1]]
            parted[at] |= apart
            if len(history):
                history[clock, at] = apart & np.uint64(1)
        for at, value in enumerate(values[nexts]):
            put(first_register + at, value)
    return differs, parted
