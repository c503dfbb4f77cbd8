"""`adaline export`: Verilog for another flow, and what goes with it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from adaline_hdl.export.bundle import Bundle
from adaline_hdl.export.names import checked_name
from adaline_hdl.networks.design import Design
from adaline_hdl.system.export import BusBundle
from adaline_model.element import Element
from adaline_model.errors import InputError
from adaline_model.files import check_writable, write_files
from adaline_model.parameters import Choices
from adaline_model.tables.loading import Source
from adaline_model.tables.selection import Selection
from adaline_sim.benches import bundles
from adaline_sim.constant import ConstantBuild
from adaline_sim.hardware import chosen_hardware, exported_core, refuse
from adaline_sim.progress import Progress, silent

DEFAULT_NAME = "adaline"


@dataclass(frozen=True, kw_only=True)
class Export:
    """`files` begins with the module's. `element` is None unless the module is one that learns."""

    name: str
    title: str
    files: tuple[Path, ...]
    element: Element | None

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {"module": self.name, "files": list(map(str, self.files))}
        if self.element:
            geometry = asdict(self.element.geometry)
            summary["inputs"] = geometry.pop("inputs")
            summary["parameters"] = asdict(self.element.settings) | geometry
        return summary


def export(
    out: Path | str,
    saved: Path | str | None = None,
    *,
    inputs: int | None = None,
    choices: Choices = Choices(),
    name: str = DEFAULT_NAME,
    zero_weights: bool = False,
    setting_ports: bool = False,
    bus: str | None = None,
    capacity: int | None = None,
    reset_low: bool = False,
    constant: bool = False,
    shrink: Source | None = None,
    selection: Selection = Selection(),
    progress: Progress = silent,
) -> Export:
    """Write the module `name` for a `saved` element, or an untrained one of `inputs`, into `out`.

    Reset gives a saved element its trained weights, unless `zero_weights`. With `setting_ports`
    the rule, dead zone, target and shift are inputs; otherwise they are built in. With a `bus`
    the core is a peripheral that holds `capacity` patterns. A `constant` core only recognises,
    and `shrink` gives it the cheapest weights found with the same verdicts on that data.
    `saved` may also be a network, a Gaussian classifier or a bank.
    """
    check_writable(Path(out) / f"{checked_name(name)}.v")
    if capacity is not None and not bus:
        raise InputError("--capacity sizes the peripheral's pattern memory, so it needs --bus")
    if reset_low and not bus:
        raise InputError("--reset-low is for the peripheral, so it needs --bus axi4-lite")

    progress("Writing the Verilog")
    hardware = chosen_hardware(
        saved,
        inputs,
        choices,
        zero_weights=zero_weights,
        constant=constant,
        shrink=shrink,
        selection=selection,
        for_learning={"--setting-ports": setting_ports, "--bus": bus},
        progress=progress,
    )
    bundle: Bundle | BusBundle
    if isinstance(hardware, Design):
        bundle = bundles.design_bundle(hardware)
    elif isinstance(hardware, ConstantBuild):
        bundle = bundles.constant_bundle(hardware)
    elif bus:
        refuse({"--setting-ports": setting_ports}, "with --bus, whose registers hold them")
        bundle = BusBundle(hardware, bus, capacity, reset_low)
    else:
        core = exported_core(hardware, setting_ports=setting_ports)
        bundle = bundles.element_bundle(hardware, core)
    element = hardware if isinstance(hardware, Element) else None
    contents = {Path(out) / file: text for file, text in bundle.files(name).items()}
    write_files(contents)
    return Export(name=name, title=bundle.title, files=tuple(contents), element=element)
