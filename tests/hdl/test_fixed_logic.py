"""SAT proofs, for every input, of the logic that constant and raw builds add: each block against
the plainest statement of what it computes."""

import random
import re
from operator import mul
from unittest import mock

import pytest
from amaranth.back import rtlil
from amaranth.hdl import Cat, Fragment, Module, Mux, Signal, signed

from adaline_hdl.blocks.largest_wins import LargestWins
from adaline_hdl.blocks.limiter import Limiter
from adaline_hdl.cores.constant import feedback
from adaline_hdl.cores.constant.summing_node import ConstantSummingNode
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.sources import encoder
from adaline_sim.circuits.raw import RawCircuit
from tests.hdl.fpga.circuits import saved
from tests.sim.benches.small_equalisers import grid

_SCRIPT = (
    "read_rtlil claim.il; hierarchy -top claim; proc; flatten; tee -o sat.txt sat -prove holds 1"
)


def is_proved(m, inputs, claim):
    m.d.comb += (holds := Signal(name="holds")).eq(claim)
    files = {
        "claim.il": rtlil.convert(m, name="claim", ports=[*inputs, holds], emit_src=False),
        "claim.ys": _SCRIPT.replace("; ", "\n"),
    }
    folder = Toolchain(yowasp_only=True).build(
        "sat", files, ("yosys", "-q", "claim.ys"), saying="Proving…"
    )
    return re.search(r"(SUCCESS|FAIL)!", (folder / "sat.txt").read_text())[1] == "SUCCESS"


@pytest.mark.parametrize("error", [0, 1])
def test_constant_sums_their_limiter_and_their_contest_are_exact(error):
    """With an `error` in the dead zone, the proof must fail."""
    m, rng, dead_zone = Module(), random.Random(1), 20
    rows = [[rng.randint(-32, 31) for _ in range(9)] for _ in range(3)]
    x, claims, sums = Signal(len(rows[0]) - 1), [], []
    m.submodules.contest = contest = LargestWins(len(rows), 10, registers=0)
    for place, row in enumerate(rows):
        m.submodules[f"node{place}"] = node = ConstantSummingNode(row)
        m.submodules[f"limiter{place}"] = limiter = Limiter(len(node.total), dead_zone + error)
        sums.append(total := Signal(signed(10), name=f"sum{place}"))
        m.d.comb += [
            total.eq(row[0] + sum(Mux(bit, w, -w) for bit, w in zip(x, row[1:], strict=True))),
            node.x.eq(x),
            node.x_valid.eq(1),
            limiter.total.eq(node.total),
            contest.sums[place].eq(node.total),
        ]
        verdict = Mux(total > dead_zone, 1, Mux(total < -dead_zone, -1, 0))
        claims += [node.total == total, limiter.verdict == verdict]
    leads = [Cat(total >= other for other in sums).all() for total in sums]
    claims.append(contest.winner == Mux(leads[0], 0, Mux(leads[1], 1, 2)))
    claims.append(contest.tie == (sum(leads) > 1))
    assert is_proved(m, [x], Cat(claims).all()) == (error == 0)


@pytest.mark.parametrize("error", [0, 1])
def test_the_encoder_compares_every_code_with_its_cuts(error):
    """With an `error` in the cuts, the proof must fail."""
    m, fields = Module(), RawCircuit.around(saved("element")).fields
    m.submodules.encoder = gates = encoder.Encoder(fields)
    m.d.comb += gates.row.eq(row := Signal(gates.row.shape()))
    wanted = [
        row[str(place)] >= code + error if and_above else row[str(place)] == code
        for place, field in enumerate(fields)
        for code, and_above in field.tests
    ]
    assert is_proved(m, [row.as_value()], gates.x == Cat(wanted)) == (error == 0)


@pytest.mark.parametrize("error", [0, 2])
def test_constant_feedback_weighs_the_symbols_of_the_latest_verdicts(error):
    """For every line of verdicts. With an `error` in the target, the proof must fail."""
    geometry = grid(feedback_taps=2, delay=0, modulus=0).combiner.geometry
    m, by_part, target = Module(), [(5, -9, 0, 15), (9, 5, -15, 0)], 3
    line = [Signal(signed(geometry.slicer.verdict_bits)) for _ in by_part[0]]
    with mock.patch.object(feedback, "register_line", return_value=line):
        gates = feedback.ConstantFeedback(geometry, by_part, target + error, at_once=False)
        m.submodules.feedback = Fragment.get(gates, None)
    terms = [(verdict * target) >> geometry.output_bits - geometry.input_bits for verdict in line]
    exact = Cat(
        total == sum(map(mul, terms, row)) for total, row in zip(gates.sums, by_part, strict=True)
    )
    is_no_verdict = Cat(verdict == -4 for verdict in line).any()
    assert is_proved(m, line, exact.all() | is_no_verdict) == (error == 0)
