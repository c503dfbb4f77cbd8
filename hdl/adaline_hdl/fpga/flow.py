"""From a design to its area and clock rate. Each step is kept in the build cache."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from amaranth.back import rtlil

from adaline_hdl.fpga.devices import LIBRARY, Device, Router
from adaline_hdl.fpga.harness import Design, Harness
from adaline_hdl.fpga.report import Figures, overused, read_report, read_timing
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_model.errors import InputError, ToolError

# Out of every design's reach, so that all are placed for speed alike.
_ASKED_MHZ = 500
# nextpnr's router does not give up by itself. This is many times what it needs.
_SECONDS_FOR_ANY_DESIGN, _SECONDS_FOR_A_CELL = 300, 0.5
# Older releases of nextpnr have no static placer, or an early one.
_STATIC_PLACER_SINCE = (0, 9)

# With a period of 0, a path's slack is minus the time that it needs.
_TIMING = """read_liberty {library}
read_verilog netlist.v
link_design {top}
set_cmd_units -time ns
create_clock -name clk -period 0 [get_ports -quiet clk]
set_input_delay -clock clk 0 [delete_from_list [all_inputs] [get_ports -quiet clk]]
set_output_delay -clock clk 0 [all_outputs]
report_checks -digits 3 -fields net
"""


class DoesNotFit(InputError):
    """`resource` is "logic cells" or "block RAMs". Callers know what to change, and add that."""

    def __init__(self, device: Device, resource: str, needed: int, available: float) -> None:
        self.resource, self.needed, self.available = resource, needed, available
        super().__init__(
            f"the design does not fit the {device.title}: it needs at least {needed:,} "
            f"{resource}, and there are {available:,}"
        )


@dataclass(frozen=True)
class Netlist:
    """The module `top`, mapped to the cells of `device`."""

    folder: Path
    top: str
    device: Device

    @property
    def cells(self) -> dict[str, int]:
        """How many cells of each type the design has, without the harness."""
        modules = json.loads((self.folder / "cells.json").read_bytes())["modules"]
        return dict(modules[f"\\{self.top}"]["num_cells_by_type"])

    @property
    def area_um2(self) -> float:
        """Of standard cells. It is read from the text, since Yosys 0.23's JSON lacks it."""
        report = (self.folder / "area.txt").read_text(encoding="utf-8")
        if found := re.search(rf"Chip area for module '\\{self.top}': ([\d.]+)", report):
            return float(found[1])
        if self.cells:
            raise InputError(f"the {self.device.title} gives no area for its cells; take another")
        return 0

    @property
    def verilog(self) -> Path:
        """The design alone, as instances of those cells."""
        return self.folder / "netlist.v"

    @property
    def multipliers(self) -> int:
        return self.count(self.device.family.multipliers)

    @property
    def untimed(self) -> list[str]:
        """The types of cell that nextpnr has no delays for. They make its rate an upper bound."""
        router = self.device.family.router
        return [cell for cell in self.cells if router and cell.startswith(router.untimed)]

    def count(self, shares: Mapping[str, float]) -> int:
        return math.ceil(sum(shares.get(cell, 0) * count for cell, count in self.cells.items()))


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """`placements` go with `seeds`. Their logic cells include the `harness_cells`.

    A family with no router has no seeds and no harness, and one set of figures.
    """

    device: Device
    netlist: Netlist
    seeds: tuple[int, ...]
    placements: tuple[Figures, ...]
    harness_cells: int
    versions: Mapping[str, str]

    @property
    def median(self) -> Figures:
        """The placement with the median clock rate; of two, the slower."""
        ordered = sorted(self.placements, key=lambda figures: figures.fmax_mhz or 0)
        return ordered[(len(ordered) - 1) // 2]


def measure(
    design: Design,
    device: Device,
    *,
    seeds: Sequence[int] = (1,),
    toolchain: Toolchain | None = None,
) -> Measurement:
    """Synthesise `design`, and where the family has a router, place it once for each seed."""
    toolchain, router = toolchain or Toolchain(), device.family.router
    versions = tool_versions(device, toolchain)
    netlist = synthesise(design, device, toolchain)
    if router:
        pins = (device.pins_by_multipliers if netlist.multipliers else "") or device.pins
        placer = placer_for(netlist, router, versions[router.program])
        placements = [
            place(netlist, router, toolchain, seed, pins=pins, placer=placer) for seed in seeds
        ]
    else:
        placements = [_unplaced(netlist, toolchain, timed="sta" in versions)]
    return Measurement(
        device=device,
        netlist=netlist,
        seeds=tuple(seeds) if router else (),
        placements=tuple(placements),
        harness_cells=design.harness_cells if router else 0,
        versions=versions,
    )


def placer_for(netlist: Netlist, router: Router, version: str) -> str | None:
    release = re.match(r"(\d+)\.(\d+)", version)
    is_recent = release and (int(release[1]), int(release[2])) >= _STATIC_PLACER_SINCE
    return "static" if is_recent and netlist.cells.keys() & router.far_blocks else None


def tool_versions(device: Device, toolchain: Toolchain) -> dict[str, str]:
    """Asking first finds a missing tool before any other has done its work."""
    names = [device.family.router.program] if device.family.router else []
    if device.library and toolchain.has("sta"):
        names.append("sta")
    return {name: toolchain.version(name) for name in (*names, "yosys")}


def synthesise(design: Design, device: Device, toolchain: Toolchain) -> Netlist:
    """`design` as a module apart, inside its harness if it is to be placed."""
    if not device.family.router:
        return map_to_cells(design.sources, design.top, device, toolchain)
    harness = rtlil.convert(Harness(design), name="harness", emit_src=False)
    sources = {**design.sources, "harness.il": harness}
    return map_to_cells(sources, "harness", device, toolchain, apart=design.top)


def map_to_cells(
    sources: Mapping[str, str], top: str, device: Device, toolchain: Toolchain, *, apart: str = ""
) -> Netlist:
    """Synthesise Verilog and RTLIL texts. The netlist is that of the module kept `apart`, if any.

    Products go into the device's multipliers, unless it has too few for them all.
    """
    family, subject = device.family, apart or top
    library = {LIBRARY: device.library} if device.library else {}

    def mapped(synthesis: str) -> Netlist:
        script = [
            *(f"read_liberty -lib {name}" for name in library),
            f"read_verilog -sv {' '.join(name for name in sources if not name.endswith('.il'))}",
            *(f"read_rtlil {name}" for name in sources if name.endswith(".il")),
            f"setattr -mod -set keep_hierarchy 1 {apart}" if apart else "",
            synthesis.format(top=top),
            "write_json netlist.json" if family.router else "",
            "tee -q -o cells.json stat -json",
            *(f"tee -q -o area.txt stat -liberty {name}" for name in library),
            f"select {subject}",
            "write_verilog -selected -noattr -simple-lhs netlist.v",
        ]
        folder = toolchain.build(
            "synthesis",
            {**sources, **library, "synthesis.ys": "\n".join(script) + "\n"},
            ("yosys", "-q", "-l", "yosys.log", "synthesis.ys"),
            saying=f"Synthesising for the {device.title}…",
        )
        return Netlist(folder, subject, device)

    if (
        device.multipliers
        and (netlist := mapped(family.synthesis)).multipliers <= device.multipliers
    ):
        return netlist
    return mapped(family.logic_only)


def place(
    netlist: Netlist,
    router: Router,
    toolchain: Toolchain,
    seed: int,
    *,
    pins: str,
    mhz: float = _ASKED_MHZ,
    packed: bool = False,
    placer: str | None = None,
) -> Figures:
    """Place and route, with the constraints `pins`. If `packed`, make the file `bitstream` too."""
    routing = (
        router.program,
        *netlist.device.options,
        *(router.pin_options if pins else ()),
        *((router.routed_option, "routed") if packed else ()),
        *(("--placer", placer) if placer else ()),
        *("--json", "netlist.json", "--report", "report.json", "--log", "nextpnr.log", "--quiet"),
        *("--seed", str(seed), "--freq", f"{mhz:g}", "--timing-allow-fail"),
    )

    cells = (netlist.folder / "netlist.json").read_text(encoding="utf-8")

    def explain(error: ToolError, folder: Path) -> None:
        if (log := folder / "nextpnr.log").exists() and not (folder / "report.json").exists():
            check_fit(log.read_text(errors="replace"), netlist.device, router)
            raise ToolError(
                f"{error}\nA crowded or unlucky placement can cause that: try another --seed, a "
                "smaller design or a larger device"
            ) from error

    folder = toolchain.build(
        "placement",
        {"netlist.json": router.mended(cells), "pins": pins},
        routing,
        *([router.packing] if packed else []),
        saying=f"Placing and routing with seed {seed}…",
        seconds=round(_SECONDS_FOR_ANY_DESIGN + _SECONDS_FOR_A_CELL * sum(netlist.cells.values())),
        explain=explain,
    )
    return read_report(folder / "report.json", router)


def check_cells(least: int, device: Device) -> None:
    """Refuse a design of at `least` so many logic cells. Yosys would take very long to find out."""
    if least > device.logic_cells:
        raise DoesNotFit(device, "logic cells", least, device.logic_cells)


def check_fit(log: str, device: Device, router: Router) -> None:
    """Raise `DoesNotFit` if nextpnr's log shows that something ran out."""
    words = {router.cell: "logic cells", router.ram: "block RAMs"}
    for name, (needed, available) in overused(log).items():
        raise DoesNotFit(device, words.get(name, f"{name} cells"), needed, available)


def _unplaced(netlist: Netlist, toolchain: Toolchain, *, timed: bool) -> Figures:
    device = netlist.device
    if not device.library:
        family = device.family
        return Figures(
            logic_cells=netlist.count(family.luts), block_rams=netlist.count(family.rams)
        )
    area = Figures(
        logic_cells=sum(netlist.cells.values()),
        block_rams=0,
        area_um2=round(netlist.area_um2, 1),
    )
    if not timed:
        return area
    folder = toolchain.build(
        "timing",
        {
            LIBRARY: device.library,
            "netlist.v": netlist.verilog.read_text(),
            "timing.tcl": _TIMING.format(library=LIBRARY, top=netlist.top),
        },
        ("sta", "-no_init", "-no_splash", "-exit", "timing.tcl"),
        saying="Finding the critical path…",
    )
    return read_timing(folder / "sta.out", area)
