"""From an element to a bitstream that meets a board's clock."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amaranth.hdl import ClockSignal, Elaboratable, Instance, Module, ResetSignal
from amaranth.lib import io

from adaline_hdl.export.verilog import to_verilog
from adaline_hdl.fpga.flow import DoesNotFit, check_fit
from adaline_hdl.fpga.report import Placement, read_report
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.fpga.untying import untied
from adaline_hdl.system.boards import Board
from adaline_hdl.system.bridge import SerialPeripheral
from adaline_hdl.tools import cached_build, require_extra
from adaline_model.errors import InputError, ToolError

# nextpnr's router does not give up by itself.
_ROUTING_SECONDS = 3600
_MODULE = "adaline_serial"


@dataclass(frozen=True)
class _Packing:
    """A family's names for pin constraints, routed design and bitstream, and its size of RAM."""

    constraints: str
    routed_option: str
    packer: tuple[str, ...]
    suffix: str
    block_bits: int


_PACKING = {
    "ice40": _Packing("pcf", "--asc", ("icepack",), ".bin", 4096),
    "ecp5": _Packing("lpf", "--textcfg", ("ecppack", "--compress"), ".bit", 18432),
}


class TooSlow(InputError):
    """The routed design misses the board's clock, so no bitstream is made."""


@dataclass(frozen=True, kw_only=True)
class Bitstream:
    content: bytes
    placement: Placement
    versions: Mapping[str, str]


class BoardTop(Elaboratable):
    """The Verilog of a `SerialPeripheral` on a board's pins. An LED shows each frame's answer.

    From RTLIL, Yosys would spend logic on reads that meet writes in every block RAM.
    """

    def __init__(self, board: Board) -> None:
        self._board = board

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        uart = platform.request("uart", 0, dir="-")
        m.submodules.rx = rx = io.Buffer("i", uart.rx)
        m.submodules.tx = tx = io.Buffer("o", uart.tx)
        m.submodules.led = led = io.Buffer("o", platform.request("led", 0, dir="-"))
        m.submodules.system = Instance(
            _MODULE,
            i_clk=ClockSignal(),
            i_rst=ResetSignal(allow_reset_less=True),
            i_rx=rx.i,
            o_tx=tx.o,
            o_active=led.o,
        )
        held = {name: platform.request(name, 0, dir="-") for name in dict(self._board.held_high)}
        for resource, subsignal in self._board.held_high:
            pin = getattr(held[resource], subsignal)
            m.submodules[f"{resource}_{subsignal}"] = buffer = io.Buffer("o", pin)
            m.d.comb += buffer.o.eq(1)
        return m


def platform_of(board: Board) -> Any:
    require_extra("amaranth_boards", "fpga")
    module, name = board.platform.split(".")
    return getattr(importlib.import_module(f"amaranth_boards.{module}"), name)()


def bitstream_suffix(board: Board) -> str:
    return _PACKING[board.device.family.name].suffix


def build_bitstream(
    design: SerialPeripheral, board: Board, toolchain: Toolchain, *, seed: int = 1
) -> Bitstream:
    """Raises `DoesNotFit` or `TooSlow`."""
    device, family = board.device, board.device.family
    packing, mhz = _PACKING[family.name], board.clock_hz / 1e6
    stored_bits = design.peripheral.capacity * (design.peripheral.geometry.inputs + 1)
    if (blocks := -(-stored_bits // packing.block_bits)) > device.block_rams:
        raise DoesNotFit(device, "block RAMs", blocks, device.block_rams)
    prepared = platform_of(board).prepare(BoardTop(board), "top", emit_src=False).files
    packer, *packer_options = packing.packer
    toolchain.path(packer)
    versions = {name: toolchain.version(name) for name in (family.nextpnr, "yosys")}

    pins = f"top.{packing.constraints}"
    files = {
        "top.il": prepared["top.il"],
        pins: prepared[pins],
        "design.v": to_verilog(design, _MODULE),
        "top.ys": "read_verilog design.v; read_rtlil top.il; "
        f"synth_{family.name} -top top -json top.json\n",
    }
    placing = [
        *device.options,
        *("--json", "top.json", f"--{packing.constraints}", pins, packing.routed_option, "routed"),
        *("--freq", f"{mhz:g}", "--seed", str(seed), "--timing-allow-fail"),
        *("--report", "report.json", "--log", "nextpnr.log", "--quiet"),
    ]

    def build(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
        toolchain.progress(f"Synthesising for the {board.title}…")
        toolchain.run("yosys", "-q", "-l", "yosys.log", "top.ys", cwd=folder)
        netlist = folder / "top.json"
        netlist.write_bytes(untied(netlist.read_bytes()))
        toolchain.progress("Placing and routing…")
        try:
            toolchain.run(family.nextpnr, *placing, cwd=folder, timeout=_ROUTING_SECONDS)
        except ToolError:
            if (log := folder / "nextpnr.log").exists():
                check_fit(log.read_text(errors="replace"), device)
            raise
        toolchain.run(packer, *packer_options, "routed", "bitstream", cwd=folder)
        for large in ("top.json", "routed"):
            (folder / large).unlink()

    tools = [*map(toolchain.path, (*versions, packer)), *versions.values()]
    folder = cached_build("bitstream", [*tools, *files.values(), *placing, *packing.packer], build)
    placement = read_report(folder / "report.json", family)
    if placement.fmax_mhz < mhz:
        raise TooSlow(
            f"the design reaches {placement.fmax_mhz:g} MHz, short of the {board.title}'s "
            f"{mhz:g} MHz clock, so no bitstream was written; raise --stages (now "
            f"{design.peripheral.geometry.stages}), or lower --lanes or --weight-bits"
        )
    content = (folder / "bitstream").read_bytes()
    return Bitstream(content=content, placement=placement, versions=versions)
