"""How many of Yosys's mutants of the exported core the cocotb benches catch.

A mutant that survives goes to a model checker, which proves that no legal traffic can tell it from
the core or finds traffic that can. One that is not decided counts as a change of behaviour.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from adaline_hdl.export.axi_stream import wrap_core
from adaline_hdl.export.verilog import to_verilog
from adaline_hdl.fpga.equivalence import decide, find_abc
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_model.combiner.combiner import Combiner, Scale
from adaline_model.combiner.parameters import CombinerGeometry, CombinerSettings
from adaline_model.element import Element
from adaline_model.parameters import Choices
from adaline_sim.benches import simulators
from adaline_sim.benches.job import BenchJob, Options, Outcome, Rtl
from adaline_sim.benches.scenarios import scenarios
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.element import ElementCircuit

GOAL = 0.95
SECONDS_FOR_A_PROOF = 120
YOSYS = Toolchain(print, yowasp_only=True)


def trained(weights, **choices):
    return replace(Element.untrained(len(weights) - 1, Choices(**choices)), weights=weights)


def small_filter(**shape):
    widths = {"input_bits": 4, "output_bits": 5, "weight_bits": 8, "coefficient_bits": 6}
    geometry = CombinerGeometry(
        inputs=3, tapped=True, point=6, step_bits=6, step_point=2, **widths, **shape
    )
    settings = CombinerSettings(rule="nlms", shift=1, floor=4, dead_zone=1, target=5)
    scales = {"input_scales": (Scale(1),), "output_scale": Scale(1)}
    return CombinerCircuit(
        Combiner(geometry=geometry, settings=settings, weights=(40, -7, 0), **scales)
    )


# Small, so that the model checker can decide the survivors. The flag is --setting-ports.
CORES = {
    "parallel": ElementCircuit(trained((0, 0, 0, 0, 0), weight_bits=6, shift=2), False),
    "pipelined": ElementCircuit(trained((5, -9, 0), weight_bits=5, shift=1, stages=2), True),
    "folded": ElementCircuit(
        trained((3, -16, 15, 0, 1, -7), weight_bits=5, lanes=2, rule="lms", shift=2), False
    ),
    "filter": small_filter(lanes=2),
    "delayed-filter": small_filter(lanes=3, delay=4),
}


def yosys(folder, script):
    (folder / "script.ys").write_text(script.replace("; ", "\n"))
    return YOSYS.run("yosys", "script.ys", cwd=folder)


def make_mutants(folder, count, seed):
    """Write mutants.v, in which the input `mutant` picks one, or none with 0. Return their list."""
    yosys(
        folder,
        "read_verilog adaline.v; prep -top adaline; memory_map; setundef -zero -init -undriven; "
        f"opt_clean; write_rtlil core.il; mutate -list {2 * count} -seed {seed} -o list.ys",
    )
    # The model checker has one clock for all registers, so it could not judge a mutated clock.
    listed = [m for m in (folder / "list.ys").read_text().splitlines() if "-port CLK" not in m]
    mutations = dict(enumerate(listed[:count], 1))
    applied = "; ".join(f"{m} -ctrl mutant 16 {number}" for number, m in mutations.items())
    yosys(
        folder,
        f"read_rtlil core.il; {applied}; opt_clean; write_rtlil mutants.il; "
        "write_verilog -noattr mutants.v",
    )
    return mutations


def first_failures(folder, circuit, numbers):
    """For each mutant, the first test that fails it, or None."""
    job = BenchJob(
        circuit=circuit,
        rtl=Rtl(sources=(folder / "mutants.v",), top="adaline"),
        options=Options(check_timing=True, fail_fast=True),
        tests=tuple(scenarios(circuit)),
        workplace=folder,
        test_module="mutation_bench",
    )
    folders = {number: folder / f"mutant-{number:05}" for number in numbers}
    for own in folders.values():
        own.mkdir()
        job.save(own)
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
    printed = simulators.launch(job, folder)
    failures = {}
    for number, own in folders.items():
        outcomes = Outcome.recorded(own)
        # A run that broke down has caught nothing.
        if len(outcomes) != len(job.tests) or outcomes[0].status == "refused":
            log = simulators.read_log(folder / "simulation.log")[-2000:]
            sys.exit(f"mutant {number} did not run to its end:\n{printed}{log}")
        failures[number] = next((o for o in outcomes if o.status == "failed"), None)
    return failures


def miter(interface):
    """`differs` rises if mutant K and the core part ways after a reset, under legal traffic."""
    inputs = [port for port in interface.ports if port.is_input]
    outputs = [port for port in interface.ports if not port.is_input]
    lines = [
        "module miter #(parameter [15:0] K = 0) (input clk, input reset, output differs",
        *(f", input [{port.width - 1}:0] {port.name}" for port in inputs),
        "); reg awake = 0, spoilt = 0; wire rst = reset || !awake;",
    ]
    for side, mutant in (("a", "16'd0"), ("b", "K")):
        lines += [f"wire [{port.width - 1}:0] {side}_{port.name};" for port in outputs]
        wiring = [f".{p.name}({'' if p.is_input else side + '_'}{p.name})" for p in interface.ports]
        lines.append(
            f"adaline {side}(.clk(clk), .rst(rst), .mutant({mutant}), {','.join(wiring)});"
        )
    illegal, unlike = [], []
    for stream in interface:
        valid, ready = stream.valid.name, stream.ready.name
        if stream.is_input:
            offer = f"{{{valid}, {', '.join(port.name for port in stream.payload)}}}"
            top = sum(port.width for port in stream.payload)
            lines += [
                f"reg {valid}_held = 0; reg [{top}:0] {valid}_was;",
                f"always @(posedge clk) {valid}_held <= {valid} && !a_{ready} && !rst;",
                f"always @(posedge clk) {valid}_was <= {offer};",
            ]
            illegal.append(f"{valid}_held && {valid}_was != {offer}")
            unlike.append(f"a_{ready} != b_{ready}")
        else:
            unlike.append(f"a_{valid} != b_{valid}")
            unlike += [f"a_{valid} && a_{p.name} != b_{p.name}" for p in stream.payload]
    if any(port.name == "cfg_rule" for port in inputs):
        wrong = "cfg_rule == 3 || cfg_target <= cfg_dead_zone || cfg_shift > 60"
        illegal.append(f"s_axis_tvalid && ({wrong})")
    lines += [
        f"wire illegal = !rst && ({' || '.join(illegal)});",
        "always @(posedge clk) begin awake <= 1; spoilt <= spoilt || illegal; end",
        f"assign differs = !rst && !spoilt && !illegal && ({' || '.join(unlike)});",
        "endmodule",
    ]
    return "\n".join(lines)


def check_equivalence(folder, number):
    """ABC's verdict on the miter: equivalent, differs or undecided."""
    yosys(
        folder,
        f"read_rtlil mutants.il; read_verilog miter.v; hierarchy -top miter -chparam K {number}; "
        "proc; flatten; opt_expr; opt_clean; techmap; dffunmap; setundef -zero -init; aigmap; "
        "opt_clean; write_aiger -zinit miter.aig",
    )
    # Induction over four clocks settles in a moment most of what `dprove` alone cannot.
    return decide(folder / "miter.aig", SECONDS_FOR_A_PROOF, clocks=4)


def measure(name, folder, count, seed):
    circuit = CORES[name]
    core = wrap_core(circuit.gates())
    (folder / "adaline.v").write_text(to_verilog(core, "adaline"))
    (folder / "miter.v").write_text(miter(core.interface))
    mutations = make_mutants(folder, count, seed)
    failures = first_failures(folder, circuit, [0, *mutations])
    if control := failures.pop(0):
        sys.exit(f"the core fails {control.name} with no mutation: {control.message}")
    caught = [number for number, failure in failures.items() if failure]
    soonest = min(caught, key=lambda number: failures[number].cycles)
    if (verdict := check_equivalence(folder, soonest)) != "differs":
        sys.exit(f"the model checker calls a mutant {verdict}, and the benches see it differ")

    tally = Counter(caught=len(caught))
    tally["caught first on timing"] = sum("the cycle of" in failures[n].message for n in caught)
    for number in sorted(set(mutations) - set(caught)):
        tally[verdict := check_equivalence(folder, number)] += 1
        if verdict != "equivalent":
            print(f"  {name} {number} survives, {verdict}: {mutations[number]}")
    print(f"{name}: {len(mutations)} mutants, {', '.join(f'{n} {k}' for k, n in tally.items())}")
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutants", type=int, default=100, help="for each core")
    parser.add_argument("--seed", type=int, default=1961)
    parser.add_argument("--core", choices=CORES, action="append", help="default: all")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder")
    given = parser.parse_args()
    simulators.require_simulator("icarus")
    find_abc()
    print(f"Yosys {YOSYS.version('yosys')}, seed {given.seed}")
    total = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.core or CORES:
            (folder := Path(given.keep or scratch).resolve() / name).mkdir(parents=True)
            total += measure(name, folder, given.mutants, given.seed)
    changing = total["caught"] + total["differs"] + total["undecided"]
    share = total["caught"] / changing
    print(f"Caught {total['caught']} of the {changing} that change behaviour: {share:.1%}")
    sys.exit(share < GOAL)


if __name__ == "__main__":
    main()
