"""Reading what nextpnr and OpenSTA report."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from adaline_hdl.fpga.devices import Router
from adaline_model.errors import ToolError


@dataclass(frozen=True, kw_only=True)
class CriticalPath:
    """The slowest path: the registers at its `start` and `end`, and where its time goes."""

    start: str
    end: str
    logic_ns: float
    routing_ns: float | None = None

    def __str__(self) -> str:
        routing = f" and {self.routing_ns:.1f} ns of routing" if self.routing_ns else ""
        return f"from {self.start} to {self.end}, {self.logic_ns:.1f} ns of logic{routing}"


@dataclass(frozen=True, kw_only=True)
class Figures:
    """A design's size and speed, and the `files` of the tool that timed it. Unknowns are None.

    With several clocks, the rate and the path are those of the slowest.
    """

    logic_cells: int
    block_rams: int
    area_um2: float | None = None
    fmax_mhz: float | None = None
    critical_path: CriticalPath | None = None
    files: tuple[Path, ...] = ()


def read_report(path: Path, router: Router) -> Figures:
    """Read the file that nextpnr wrote for `--report`."""
    report = json.loads(path.read_bytes())
    if not report["fmax"]:
        raise ToolError("nextpnr found no path from one register to another, so no clock rate")
    clock = min(report["fmax"], key=lambda name: report["fmax"][name]["achieved"])
    steps = max(
        (
            found["path"]
            for found in report["critical_paths"]
            if found["from"].endswith(clock) and found["to"].endswith(clock)
        ),
        key=_delay,
    )
    routes = [step for step in steps if step["type"] == "routing"]
    return Figures(
        files=(path, path.with_name("nextpnr.log")),
        logic_cells=report["utilization"][router.cell]["used"],
        block_rams=report["utilization"][router.ram]["used"],
        fmax_mhz=round(report["fmax"][clock]["achieved"], 2),
        critical_path=CriticalPath(
            start=_source_name(steps[0]["from"]["cell"]),
            end=_source_name(steps[-1]["to"]["cell"]),
            logic_ns=round(_delay(steps) - _delay(routes), 2),
            routing_ns=round(_delay(routes), 2),
        ),
    )


def read_timing(path: Path, area: Figures) -> Figures:
    """`area`, with the path that OpenSTA printed for a clock period of 0."""
    printed = path.read_text()
    ends = re.findall(r"^(?:Start|End)point: (\S+)", printed, re.MULTILINE)
    if not (slack := re.search(r"(\d+\.\d+)\s+slack", printed)):
        raise ToolError(f"OpenSTA timed no path:\n{printed[-1000:]}")
    # A library may have no timing tables.
    if not (needed := float(slack[1])):
        return area
    start, end = map(_source_name, ends)
    return replace(
        area,
        files=(path,),
        fmax_mhz=round(1e3 / needed, 2),
        critical_path=CriticalPath(start=start, end=end, logic_ns=round(needed, 2)),
    )


def overused(log: str) -> dict[str, tuple[int, int]]:
    """From nextpnr's log: each resource that ran out, with how many are needed and there are."""
    rows = re.findall(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", log, re.MULTILINE)
    return {name: (int(used), int(there)) for name, used, there in rows if int(used) > int(there)}


def _delay(steps: list[dict[str, Any]]) -> float:
    return float(sum(step["delay"] for step in steps))


def _source_name(cell: str) -> str:
    """The signal that a cell is named after, less what the tools appended."""
    signal = re.split(
        r"_SB_|_(?:CCU2C|TRELLIS|PFUMX|L6MUX21|DP16KD|DFF|ALU|LUT\d)|\.\d|\\?\[|\$", cell
    )[0]
    return signal.removeprefix("measured.") or cell
