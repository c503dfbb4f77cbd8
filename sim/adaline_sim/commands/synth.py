"""`adaline synth`: area and clock rate on an FPGA."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from amaranth.lib import wiring

from adaline_hdl.constant.heap import digit_count
from adaline_hdl.fpga.devices import PLACED_DEVICES, Device, device_named
from adaline_hdl.fpga.flow import DoesNotFit, Measurement, measure
from adaline_hdl.fpga.harness import Design
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.networks.design import Design as NetworkDesign
from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files
from adaline_model.limits import whole_number
from adaline_model.parameters import Choices
from adaline_model.tables.loading import Source
from adaline_model.tables.selection import Selection
from adaline_model.timing import Timing
from adaline_sim.commands.run import element_summary
from adaline_sim.constant import ConstantBuild
from adaline_sim.findings import core_words
from adaline_sim.hardware import chosen_hardware, exported_core, least_cells
from adaline_sim.progress import Progress, silent

_MOST_SEEDS = 100
_HIGHEST_SEED = 2**30


@dataclass(frozen=True, kw_only=True)
class Subject:
    """What is measured. The cycles of training are None where nothing learns.

    It takes at least `least_cells`. `remedy` says what to change, given the resource that ran out
    and the share of the need that there is.
    """

    component: Callable[[], wiring.Component]
    words: Sequence[str]
    facts: Mapping[str, Any]
    latency: int
    cycles_per_recognition: int
    cycles_per_training: int | None = None
    cycles_per_update: int | None = None
    least_cells: int = 0
    remedy: Callable[[str, float], str]


@dataclass(frozen=True, kw_only=True)
class Synthesis:
    """The figures are those of the placement with the median clock rate."""

    subject: Subject
    measurement: Measurement
    files: tuple[Path, ...]

    def per_second(self, cycles: int | None) -> int | None:
        mhz = self.measurement.median.fmax_mhz
        return round(mhz * 1e6 / cycles) if mhz and cycles else None

    def summary(self) -> dict[str, Any]:
        subject, measured, median = self.subject, self.measurement, self.measurement.median
        rates = (placement.fmax_mhz for placement in measured.placements)
        return {
            "device": measured.device.name,
            **subject.facts,
            "logic_cells": median.logic_cells,
            "harness_cells": measured.harness_cells,
            "block_rams": median.block_rams,
            "multipliers": measured.netlist.multipliers,
            "cell_types": measured.netlist.cells,
            "fmax_mhz": median.fmax_mhz,
            "fmax_mhz_by_seed": dict(zip(measured.seeds, rates, strict=True)),
            "critical_path": median.critical_path and asdict(median.critical_path),
            "latency": subject.latency,
            "cycles_per_recognition": subject.cycles_per_recognition,
            "cycles_per_training": subject.cycles_per_training,
            "cycles_per_update": subject.cycles_per_update,
            "patterns_per_second": self.per_second(subject.cycles_per_recognition),
            "updates_per_second": self.per_second(subject.cycles_per_update),
            "tools": dict(measured.versions),
            "files": list(map(str, self.files)),
        }


def synth(
    saved: Path | str | None = None,
    *,
    inputs: int | None = None,
    choices: Choices = Choices(),
    device: str = "hx8k",
    zero_weights: bool = False,
    setting_ports: bool = False,
    constant: bool = False,
    shrink: Source | None = None,
    selection: Selection = Selection(),
    seed: int = 1,
    seeds: int = 1,
    yowasp_only: bool = False,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> Synthesis:
    """Measure what `export` would write for the same arguments, with `seeds` placements.

    `out` gets the netlist, and the logs and the report of the median placement.
    """
    chip = device_named(device, among=PLACED_DEVICES)
    first = whole_number("--seed", seed, 1, _HIGHEST_SEED)
    chosen = range(first, first + whole_number("--seeds", seeds, 1, _MOST_SEEDS))
    if out is not None:
        check_writable(Path(out) / "netlist.v")
    hardware = chosen_hardware(
        saved,
        inputs,
        choices,
        zero_weights=zero_weights,
        constant=constant,
        shrink=shrink,
        selection=selection,
        for_learning={"--setting-ports": setting_ports},
        progress=progress,
    )
    if isinstance(hardware, NetworkDesign):
        subject = _network(hardware)
    elif isinstance(hardware, ConstantBuild):
        subject = _constant(hardware)
    else:
        subject = _learning(hardware, setting_ports)

    measured = _measure(subject, chip, chosen, Toolchain(progress, yowasp_only))
    files = () if out is None else _keep(measured, Path(out))
    return Synthesis(subject=subject, measurement=measured, files=files)


def _measure(
    subject: Subject, device: Device, seeds: Sequence[int], toolchain: Toolchain
) -> Measurement:
    try:
        # Yosys would take very long to find out.
        if subject.least_cells > device.logic_cells:
            raise DoesNotFit(device, "logic cells", subject.least_cells, device.logic_cells)
        return measure(Design.of(subject.component()), device, seeds=seeds, toolchain=toolchain)
    except DoesNotFit as error:
        remedy = subject.remedy(error.resource, error.available / error.needed)
        largest = max(PLACED_DEVICES.values(), key=lambda other: other.logic_cells)
        larger = f"; or take a larger device: --device {largest.name}" * (device != largest)
        raise InputError(f"{error}; {remedy}{larger}") from error


def _keep(measured: Measurement, out: Path) -> tuple[Path, ...]:
    netlist = measured.netlist.verilog
    kept = (netlist, netlist.with_name("yosys.log"), *measured.median.files)
    contents = {out / path.name: path.read_bytes() for path in kept}
    write_files(contents)
    return tuple(contents)


def _learning(element: Element, setting_ports: bool) -> Subject:
    geometry, timing = element.geometry, Timing(element.geometry)

    def remedy(resource: str, share: float) -> str:
        changes = [f"lower --weight-bits (now {geometry.weight_bits})"]
        if geometry.lanes > 1:
            # A bit of a lane takes four cells or so, and the estimate may have counted only two.
            fewer = 1 << max(1, int(geometry.lanes * share / 2)).bit_length() - 1
            changes.insert(0, f"lower --lanes (now {geometry.lanes:,}; try {fewer:,})")
        if resource == "block RAMs" and any(element.weights):
            changes.append("give --zero-weights, since saved ones take a second memory")
        if resource != "block RAMs" and geometry.stages:
            changes.append(f"lower --stages (now {geometry.stages})")
        return ", or ".join(changes)

    built_in = "Settings come from ports." if setting_ports else "Settings are built in."
    return Subject(
        component=lambda: exported_core(element, setting_ports=setting_ports),
        words=[core_words(element), built_in],
        facts=element_summary(element) | {"setting_ports": setting_ports},
        latency=timing.latency,
        cycles_per_recognition=timing.cycles_per_recognition,
        cycles_per_training=timing.cycles_per_training,
        cycles_per_update=timing.cycles_per_update,
        least_cells=least_cells(geometry),
        remedy=remedy,
    )


def _constant(build: ConstantBuild) -> Subject:
    folded = "leave out --constant and give --lanes, to keep the weights in block RAM"
    shrinking = "give --shrink DATA, or " * (build.shrunk_for is None)
    return Subject(
        component=build.core,
        words=build.words(),
        facts=element_summary(build.element) | {"constant": build.summary()},
        latency=build.latency,
        cycles_per_recognition=1,
        # Synthesis merges some adders that repeat, so fewer than a cell for each digit may do.
        least_cells=digit_count(build.element.weights) // 2,
        remedy=lambda resource, share: shrinking + folded,
    )


def _network(design: NetworkDesign) -> Subject:
    changes = {
        "network": "use fewer elements or smaller weights",
        "gaussian": "lower --lanes",
        "bank": "lower --lanes or --weight-bits",
    }
    figures = "; ".join(f"{label.lower()}: {value}" for label, value in design.figures.items())
    return Subject(
        component=design.built,
        words=[f"{design.title} ({figures})."],
        facts={"kind": design.kind, "figures": dict(design.figures)},
        latency=design.latency,
        cycles_per_recognition=design.cycles_per_recognition,
        cycles_per_update=design.cycles_per_update,
        remedy=lambda resource, share: changes[design.kind],
    )
