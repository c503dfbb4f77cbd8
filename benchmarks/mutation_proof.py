"""Whether any legal traffic tells a mutant from its design, by speculative reduction.

A model checker is slow to find out that most registers of the two always agree. So those that
agree under the benches' traffic are merged, and ABC proves that their next values agree, and the
pins too. If it finds traffic that parts some, they are kept apart, and it tries again.

Where that leaves it undecided, induction is given guesses at the states that are never reached. It
keeps only those that it proves. After that, the registers that stay 0 are taken out as well.
"""

import re

import numpy as np

from adaline_hdl.fpga.equivalence import find_abc
from adaline_hdl.fpga.tools import run_tool
from adaline_model.errors import ToolError
from benchmarks.mutation_conjectures import never_together

# ABC counts processor time, so a busy machine decides as much as an idle one.
_SHORT_SEARCH, _FEW_REGISTERS, _FEW_GATES = "pdr -T 2", "dc2; pdr -t -T 20", "&get; &gla -q -T 20"
_INDUCTION, _DEEP_INDUCTION = "scorr -F 3; print_stats", "scorr -F 10 -C 20000"
# Induction has no limit of its own, so this one is on the wall.
_INDUCTION_SECONDS = 90
_MOST_REFINEMENTS = 8
# The last is a circuit that induction has reduced to a constant, which no traffic has made rise.
_PROVED = re.compile(r"Property proved|proved abstraction|lat = +0 +and = +0 ")


def verdict(folder, miter, number, replay):
    """Equivalent, differs or undecided, for a mutant that did not show in its `replay`.

    Reachability finds traffic and short proofs; abstraction finds those in which few registers or
    gates have a part.
    """
    twins, zeros = miter.twins - replay.parted, miter.zeros - replay.parted
    return (
        _refine(folder, miter, number, twins, _SHORT_SEARCH)
        or by_induction(folder, miter, number, replay)
        or _refine(folder, miter, number, twins | zeros, _FEW_REGISTERS)
        or _refine(folder, miter, number, twins, _FEW_GATES)
        or "undecided"
    )


def by_induction(folder, miter, number, replay):
    """Equivalent, or None."""
    conjectures = never_together(miter, number, replay.parted)
    pairs = miter.twins - replay.parted
    (folder / "merged.aig").write_bytes(miter.merged(number, pairs, conjectures))
    # Whatever is proved of the other outputs has then served the first.
    script = f"{_DEEP_INDUCTION}; cone -O 0 -s; scleanup; print_stats; {_SHORT_SEARCH}"
    try:
        printed = _abc(folder, script, _INDUCTION_SECONDS)
    except ToolError:
        return None
    return "equivalent" if _PROVED.search(printed) and "was asserted" not in printed else None


def _refine(folder, miter, number, pairs, engine):
    """The verdict, if the `engine` finds one. Takes out of `pairs` those that it sees part."""
    for _ in range(_MOST_REFINEMENTS):
        (folder / "merged.aig").write_bytes(miter.merged(number, pairs))
        printed = _abc(folder, f"{_INDUCTION}; {engine}; write_cex -a found.txt")
        if "was asserted" not in printed:
            return "equivalent" if _PROVED.search(printed) else None
        # The first line has the registers, and each other the inputs of a clock.
        lines = re.findall(r"^[01]*", (folder / "found.txt").read_text(), re.MULTILINE)[1:]
        frames = [list(line) for line in lines if line]
        [replay] = miter.simulate(np.array([*frames, frames[-1]]) == "1", [number])
        if replay.cycle is not None:
            return "differs"
        if not pairs & replay.parted:
            break
        pairs -= replay.parted
    return None


def _abc(folder, script, seconds=None):
    script = f"read_aiger merged.aig; strash; scleanup; {script}"
    return run_tool([find_abc(), "-c", script], cwd=folder, check=False, timeout=seconds).stdout
