"""`adaline synth`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from adaline_hdl.fpga.devices import DEVICES
from adaline_model.errors import InputError
from adaline_model.tables.selection import Selection
from adaline_sim.cli import board, export, options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish, section, showing_progress

if TYPE_CHECKING:
    from adaline_hdl.fpga.flow import Measurement
    from adaline_sim.commands.synth import Synthesis

_BOARD_ONLY = ("capacity", "baud", "i2s", "sample_rate")
_NOT_FOR_BOARDS = (
    "device",
    "liberty",
    "tag_bits",
    "setting_ports",
    "constant",
    "shrink",
    "raw",
    "converter",
    "seeds",
    "yowasp_only",
)
_NOT_FOR_SOUND = {
    "inputs": "it is for a filter",
    "entries": "the codec's two channels feed one filter",
    "capacity": "the samples come from the codec, and no pattern is stored",
    "zero_weights": "a live filter always starts from zero weights",
}


@click.command("synth", cls=GroupedCommand)
@options.saved
@options.inputs
@click.option(
    "--device",
    type=click.Choice(list(DEVICES), case_sensitive=False),
    default="hx8k",
    show_default=True,
    help="An FPGA, or asic for the standard cells of --liberty.",
)
@click.option("--liberty", metavar="FILE", help="The cell library of --device asic.")
@click.option("--check", is_flag=True, help="Simulate the synthesised gates beside the model.")
@export.build_options
@click.option("--seed", type=int, default=1, metavar="N", help="The first placement seed.")
@click.option("--seeds", type=int, default=1, metavar="N", help="Take the median of N placements.")
@click.option("--yowasp", "yowasp_only", is_flag=True, help="Use YoWASP, and not your own tools.")
@click.option("--board", "board_name", metavar="NAME", help="Build a bitstream for this board.")
@board.capacity
@board.baud
@click.option("--i2s", is_flag=True, help="Filter live sound, through a Pmod I2S2 on the board.")
@click.option(
    "--sample-rate",
    type=int,
    metavar="HZ",
    help="The codec's, to within 2.5%.  [default: the recording's; with --taps, 16000]",
)
@click.option(
    "--out", type=options.FOLDER, metavar="DIR", help="Keep the netlist and logs, or the bitstream."
)
@options.as_json
@selection_options
def command(board_name: str | None, selection: Selection, as_json: bool, **given: Any) -> None:
    """Area and clock rate with Yosys and nextpnr, or a bitstream.

    SAVED is anything that --out saved. Without one, give --inputs or --taps.
    The options from --label on say how the DATA of --raw or --shrink is read.
    """
    if board_name is None:
        from adaline_sim.commands.synth import synth

        options.drop(given, _BOARD_ONLY, "needs --board")
        with showing_progress() as progress:
            result = synth(selection=selection, progress=progress, **given)
        agrees = result.check is None or result.check.passed
        finish(as_json, result.summary(), _lines(result), agrees=agrees)
        return

    from adaline_sim.commands.bitstream import bitstream, live_bitstream

    options.drop(given, _NOT_FOR_BOARDS, "does not go with --board")
    if selection != Selection():
        raise InputError("options that say how data is read do not go with --board")
    if given.pop("i2s"):
        for name, because in _NOT_FOR_SOUND.items():
            options.drop(given, [name], f"does not go with --i2s, since {because}")
        with showing_progress() as progress:
            live = live_bitstream(board_name, progress=progress, **given)
        finish(as_json, live.summary(), board.live_lines(live), agrees=live.agrees)
        return

    options.drop(given, ["sample_rate"], "needs --i2s")
    options.drop(given, ["check"], "does not go with --board, except under --i2s")
    with showing_progress() as progress:
        built = bitstream(board_name, progress=progress, **given)
    finish(as_json, built.summary(), board.bitstream_lines(built))


def _lines(result: "Synthesis") -> Iterator[str]:
    from adaline_model.support.wording import counted

    pace, measured = result.circuit.pace, result.measurement
    yield from section("Result", _answer(result))
    yield from section("Area", _area(measured))
    yield from section("Clock", *_clock(measured))
    which = "the longest" if pace.saved_per_skip else "an"
    paces = {
        "Recognition": pace.cycles_per_recognition,
        "Training with no update": pace.cycles_per_training,
        f"Training with {which} update": pace.cycles_per_update,
    }
    speeds = []
    for what, cycles in paces.items():
        rate = f", {each:,} patterns a second" if (each := result.per_second(cycles)) else ""
        speeds += [f"{what}: {counted(cycles, 'cycle')}{rate}."] if cycles else []
    yield from section("Speed", *speeds, f"Latency: {counted(pace.latency, 'cycle')}.")
    if result.check:
        yield from section("Check", f"The bench, on the gates: {result.check.verdict}.")
    yield from section("Design", result.circuit.sheet.title, *result.circuit.sheet.words())
    yield from section("Tools", ", ".join(map(" ".join, measured.versions.items())))
    if result.files:
        yield from section("Written", *map(str, result.files))


def _answer(result: "Synthesis") -> str:
    device, figures = result.measurement.device, result.measurement.median
    if result.check and not result.check.passed:
        return "The synthesised gates FAIL the bench."
    unit = "cells" if device.family.router or device.library else "LUTs"
    bound = "at most" if result.measurement.netlist.untimed else "about"
    rate = f", and runs at {bound} {figures.fmax_mhz:.0f} MHz" if figures.fmax_mhz else ""
    return f"It takes {figures.logic_cells:,} {unit} of the {device.title}{rate}."


def _area(measured: "Measurement") -> str:
    device, figures, multipliers = measured.device, measured.median, measured.netlist.multipliers
    if figures.area_um2 is not None:
        return (
            f"{figures.area_um2:,.0f} µm² in {figures.logic_cells:,} cells of the {device.title}, "
            "with memories as flip-flops. No layout has been run."
        )
    if not device.family.router:
        return (
            f"On the {device.title}: LUTs {figures.logic_cells:,}, block RAMs of 18 Kb "
            f"{figures.block_rams}, multipliers {multipliers}."
        )
    used = f"; {multipliers} of its {device.multipliers} multipliers" if multipliers else ""
    if large := measured.netlist.cells.get("SB_SPRAM256KA"):
        used += f"; {large} of its 4 single-port RAMs"
    return (
        f"{figures.logic_cells:,} of the {device.title}'s {device.logic_cells:,} logic cells, "
        f"with the measuring harness's {measured.harness_cells:,}; "
        f"{figures.block_rams} of its {device.block_rams} block RAMs{used}."
    )


def _clock(measured: "Measurement") -> Iterator[str]:
    device, figures = measured.device, measured.median
    if figures.fmax_mhz:
        rates = ", ".join(f"{placement.fmax_mhz:.1f}" for placement in measured.placements)
        seeds = f", the median of {rates}" if len(measured.seeds) > 1 else ""
        wires = ", with no wires, buffers or clock tree" if device.library else ""
        yield f"{figures.fmax_mhz:.1f} MHz{seeds}{wires}."
        yield from board.untimed_words(measured.netlist)
        yield f"Critical path: {figures.critical_path}."
    elif not device.library:
        yield "Not known. This family gets area only, since nothing is placed or routed."
    elif "sta" in measured.versions:
        yield "Not known, since the library has no timing tables."
    else:
        yield "Not known. Install OpenSTA (apt install opensta), or set STA to its program."
