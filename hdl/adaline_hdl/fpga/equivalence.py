"""A proof that printed Verilog does what its Amaranth design does."""

import re
from pathlib import Path
from typing import Literal

from amaranth.back import rtlil
from amaranth.lib import wiring

from adaline_hdl.export.verilog import flat_ports
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.fpga.tools import require_tool, run_tool
from adaline_model.errors import ToolError

Equivalence = Literal["equivalent", "differs", "undecided"]

# Nothing is optimised before each x is 0, so neither side gets to choose a value that suits it.
# Only products are narrowed, for Yosys's `wreduce` loses the sign of Amaranth's `word_select`.
# AIGER knows no clocks, so every register must take the rising edge of the one clock.
_TO_AIGER = """hierarchy -top miter
proc -norom; flatten; async2sync; memory_collect; memory_map
setundef -zero -undriven -init
opt_expr; wreduce t:$mul; opt_clean
techmap; dffunmap; setundef -zero -undriven -init; aigmap; opt_clean
select -assert-count 0 t:$_DFF* i:*clk %a %co1:+$_DFF_P_[C] %d
write_aiger -zinit miter.aig
"""
_MITER = "read_rtlil reference.il\nread_verilog printed.v\nmiter -equiv reference {name} miter\n"


def prove_printed(
    component: wiring.Component, verilog: str, name: str, *, seconds: int = 600
) -> Equivalence:
    """Whether the module `name` gives the outputs of `component` in every clock from power-on,
    for any inputs. The reference is Amaranth's own RTLIL, which our printer has no part in.
    """
    ports = {port: (signal, None) for port, (signal, _) in flat_ports(component).items()}
    reference = rtlil.convert(component, name="reference", ports=ports, emit_src=False)
    files = {"reference.il": reference, "printed.v": verilog}
    return decide(_as_aiger(files, _MITER.format(name=name)), seconds)


def prove_never(miter: str, seconds: int) -> Equivalence:
    """Whether the one output of the module `miter`, in RTLIL, stays low from power-on."""
    aiger = _as_aiger({"miter.il": miter}, "read_rtlil miter.il\n")
    return decide(aiger, seconds, clocks=2, engine="dc2; pdr")


def _as_aiger(files: dict[str, str], reading: str) -> Path:
    folder = Toolchain().build(
        "miter",
        files | {"miter.ys": reading + _TO_AIGER},
        ("yosys", "-q", "miter.ys"),
        saying="Joining the two designs…",
    )
    return folder / "miter.aig"


def decide(miter: Path, seconds: int, *, clocks: int = 1, engine: str = "dprove") -> Equivalence:
    """ABC's verdict on a circuit whose one output rises where two designs part ways.

    It first merges the signals that induction over so many `clocks` shows to be equal.
    """
    abc, script = find_abc(), f"read_aiger {miter.name}; scorr -F {clocks}; {engine}"
    try:
        printed = run_tool([abc, "-c", script], cwd=miter.parent, timeout=seconds).stdout
    except ToolError:
        return "undecided"
    if re.search("Networks are equivalent|^Property proved|^UNSATISFIABLE", printed, re.MULTILINE):
        return "equivalent"
    return "differs" if re.search("are not equivalent|was asserted", printed, re.I) else "undecided"


def find_abc() -> str:
    fix = "install ABC: apt install berkeley-abc, or any native Yosys, which has yosys-abc"
    return require_tool("berkeley-abc", "yosys-abc", fix=fix)
