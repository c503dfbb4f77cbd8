"""How many of Yosys's mutants of each kind of circuit the cocotb benches catch.

The benches run once on the export, and their traffic is replayed on every mutant. One whose pins
differ is then put through the benches themselves, and only a failure there counts as caught. The
others go to a model checker, which proves that no legal traffic can tell one from the export, or
finds traffic that can. One that is not decided counts as a change of behaviour.
"""

import argparse
import os
import sys
import tempfile
from bisect import bisect
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from adaline_hdl.fpga.equivalence import find_abc
from adaline_model.choices import Choices
from adaline_model.element import Element
from adaline_model.layers.bank import Bank
from adaline_model.layers.entries import EntryTable
from adaline_sim.benches import simulators
from adaline_sim.benches.job import BenchJob, Options, Rtl
from adaline_sim.benches.mutants import first_failures
from adaline_sim.benches.scenarios import scenarios
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.circuits.table import TableCircuit
from benchmarks import mutation_miter as pair
from benchmarks import mutation_proof
from benchmarks.mutation_graph import Miter, Replay
from tests.hdl.system import peripheral_corners
from tests.sim.benches.kinds import GATED, KINDS, LMS, like, madaline
from tests.sim.families import of_every_family
from tests.support import ROOT

GOAL = 0.98


def trained(weights, **choices):
    return replace(Element.untrained(len(weights) - 1, Choices(**choices)), weights=weights)


# All are small, so that the model checker can decide the survivors.
CIRCUITS = KINDS | {
    "parallel": lambda: ElementCircuit(trained((0, 0, 0, 0, 0), weight_bits=6, shift=2)),
    "pipelined": lambda: ElementCircuit(
        trained((5, -9, 0), weight_bits=5, shift=1, stages=2), setting_ports=True
    ),
    "folded": lambda: ElementCircuit(
        trained((3, -16, 15, 0, 1, -7), weight_bits=5, lanes=2, rule="lms", shift=2)
    ),
    "bank": lambda: BankCircuit(Bank(**like(3, LMS, inputs=3, weight_bits=3, lanes=2))),
    "table": lambda: TableCircuit(
        EntryTable(**like(3, GATED, inputs=3, weight_bits=3, lanes=2), tag_bits=2)
    ),
    "madaline": lambda: madaline(inputs=3, hidden=2, weight_bits=3),
    **of_every_family("MUTATED"),
}
NAMES = [*CIRCUITS, "peripheral"]


class Subject(NamedTuple):
    """A design, and the job that tests it but for its sources."""

    verilog: str
    ports: pair.Ports
    job: BenchJob

    def job_on(self, source):
        return replace(self.job, rtl=Rtl(sources=(source,), top="adaline"))


def subject(name, folder):
    if name == "peripheral":
        verilog, job = peripheral_corners.verilog(), peripheral_corners.job(folder)
        return Subject(verilog, pair.WISHBONE, job)
    circuit = CIRCUITS[name]()
    job = BenchJob(
        circuit=circuit,
        rtl=Rtl(sources=()),
        options=Options(check_timing=True),
        tests=tuple(scenarios(circuit)),
        workplace=folder,
    )
    return Subject(circuit.verilog(), pair.stream_ports(circuit.interface), job)


def record(design, folder):
    """Run the benches on the export. Returns the cycle in which each test ends."""
    (source := folder / "recording.v").write_text(pair.recording(design.verilog, design.ports))
    outcomes = simulators.simulate(design.job_on(source), folder)
    for outcome in outcomes:
        if outcome.status != "passed":
            sys.exit(f"{outcome.name} fails with no mutation: {outcome.message}")
    return list(accumulate(outcome.cycles for outcome in outcomes))


def make_mutants(design, folder, count, seed):
    """Write mutants.v, in which the input `mutant` picks one, or none with 0. Return their list."""
    (folder / "adaline.v").write_text(design.verilog)
    (folder / "miter.v").write_text(pair.miter(design.ports))
    pair.yosys(
        folder,
        "read_verilog adaline.v; prep -top adaline; memory_map; setundef -zero -init -undriven",
        f"opt_clean; write_rtlil core.il; mutate -list {2 * count} -seed {seed} -o list.ys",
    )
    # The model checker has one clock for all registers, so it could not judge a mutated clock.
    listed = [m for m in (folder / "list.ys").read_text().splitlines() if "-port CLK" not in m]
    mutations = dict(enumerate(listed[:count], 1))
    pair.yosys(
        folder,
        "read_rtlil core.il",
        *(f"{mutation} -ctrl mutant 16 {number}" for number, mutation in mutations.items()),
        "opt_clean; setundef -zero -init; write_rtlil mutants.il; write_verilog -noattr mutants.v",
    )
    return mutations


def failures_of(design, folder, cycles, ends):
    """What the benches make of the mutants that show in these `cycles` of their traffic.

    Each gets the test in which it showed, and all of them if that alone does not fail it.
    """
    job, tests = design.job_on(folder / "mutants.v"), design.job.tests
    alone = {n: (tests[min(bisect(ends, cycle), len(tests) - 1)],) for n, cycle in cycles.items()}
    failures = first_failures(job, {0: tests[:1]} | alone, folder / "alone")
    if control := failures.pop(0):
        sys.exit(f"{control.name} fails among the mutants, with none chosen: {control.message}")
    again = {number: tests for number, failure in failures.items() if not failure}
    failures |= first_failures(job, again, folder / "again")
    return {number: failure for number, failure in failures.items() if failure}


def score(name, folder, count, seed):
    design = subject(name, folder)
    ends = record(design, folder)
    mutations = make_mutants(design, folder, count, seed)
    miter = Miter(folder)
    replays = miter.replay(folder / "traffic.txt", design.ports, [0, *mutations])
    if replays.pop(0).cycle is not None:
        sys.exit("the design differs from itself in the replay")
    cycles = {number: each.cycle for number, each in replays.items() if each.cycle is not None}
    caught = failures_of(design, folder, cycles, ends)

    # The model checker must find the traffic for one that is known to differ.
    soonest = min(caught, key=cycles.get)
    if (verdict := mutation_proof.verdict(folder, miter, soonest, replays[soonest])) != "differs":
        sys.exit(f"the model checker calls a mutant {verdict}, and the benches see it differ")
    if mutation_proof.by_induction(folder, miter, soonest, Replay(None, set())):
        sys.exit("induction calls a mutant equivalent, and the benches see it differ")
    verdicts = {
        number: "differs"
        if number in cycles
        else mutation_proof.verdict(folder, miter, number, each)
        for number, each in replays.items()
        if number not in caught
    }

    tally = Counter(caught=len(caught)) + Counter(verdicts.values())
    tally["caught on timing"] = sum("the cycle of" in each.message for each in caught.values())
    for number, verdict in sorted(verdicts.items()):
        if verdict != "equivalent":
            print(f"  {name} {number} survives, {verdict}: {mutations[number]}")
    counts = ", ".join(f"{number} {what}" for what, number in tally.items())
    print(f"{name}: {len(mutations)} mutants, {counts}", flush=True)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=100, help="for each kind")
    parser.add_argument("--seed", type=int, default=1961)
    parser.add_argument("--kind", choices=NAMES, action="append", help="default: all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    given = parser.parse_args()
    simulators.require_simulator("icarus")
    find_abc()
    # The simulator imports the peripheral's bench from the tests.
    os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), *sys.path])
    print(f"Yosys {pair.YOSYS.version('yosys')}, seed {given.seed}")
    total = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.kind or NAMES:
            (folder := Path(given.keep or scratch).resolve() / name).mkdir(parents=True)
            total += score(name, folder, given.mutants, given.seed)
    changing = total["caught"] + total["differs"] + total["undecided"]
    share = total["caught"] / changing
    print(f"Caught {total['caught']} of the {changing} that change behaviour: {share:.1%}")
    sys.exit(share < GOAL)


if __name__ == "__main__":
    main()
