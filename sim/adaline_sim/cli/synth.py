"""`adaline synth`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from adaline_hdl.fpga.devices import PLACED_DEVICES
from adaline_model.errors import InputError
from adaline_model.tables.selection import Selection
from adaline_sim.cli import board, export, options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish, section, showing_progress

if TYPE_CHECKING:
    from adaline_sim.commands.synth import Synthesis

_BOARD_ONLY = ("capacity", "baud")
_NOT_FOR_BOARDS = (
    "device",
    "zero_weights",
    "setting_ports",
    "constant",
    "shrink",
    "seeds",
    "yowasp_only",
)


@click.command("synth", cls=GroupedCommand)
@options.saved
@options.inputs
@click.option(
    "--device",
    type=click.Choice(list(PLACED_DEVICES), case_sensitive=False),
    default="hx8k",
    show_default=True,
    help="The FPGA.",
)
@options.choices
@export.zero_weights
@export.setting_ports
@export.constant
@export.shrink
@click.option("--seed", type=int, default=1, metavar="N", help="The first placement seed.")
@click.option("--seeds", type=int, default=1, metavar="N", help="Take the median of N placements.")
@click.option("--yowasp", "yowasp_only", is_flag=True, help="Use YoWASP, and not your own tools.")
@click.option("--board", "board_name", metavar="NAME", help="Build a bitstream for this board.")
@board.capacity
@board.baud
@click.option(
    "--out", type=options.FOLDER, metavar="DIR", help="Keep the netlist and logs, or the bitstream."
)
@options.as_json
@selection_options
def command(board_name: str | None, selection: Selection, as_json: bool, **given: Any) -> None:
    """Area and clock rate with Yosys and nextpnr, or a bitstream.

    SAVED is an element from `adaline run --out`, or a saved network. Without one, give --inputs.
    The options from --label on say how the DATA of --shrink is read.
    """
    if board_name is None:
        from adaline_sim.commands.synth import synth

        options.drop(given, _BOARD_ONLY, "needs --board")
        with showing_progress() as progress:
            result = synth(selection=selection, progress=progress, **given)
        finish(as_json, result.summary(), _lines(result))
        return

    from adaline_sim.commands.bitstream import bitstream

    options.drop(given, _NOT_FOR_BOARDS, "does not go with --board")
    if selection != Selection():
        raise InputError("options that say how data is read do not go with --board")
    with showing_progress() as progress:
        built = bitstream(board_name, progress=progress, **given)
    finish(as_json, built.summary(), board.bitstream_lines(built))


def _lines(result: "Synthesis") -> Iterator[str]:
    from adaline_model.tables.cells import counted

    pace, measured = result.circuit.pace, result.measurement
    device, median = measured.device, measured.median
    yield from section("Design", result.circuit.title, *result.circuit.words())
    yield from section(
        "Area",
        f"{median.logic_cells:,} of the {device.title}'s {device.logic_cells:,} logic cells, "
        f"with the measuring harness's {measured.harness_cells:,}; "
        f"{median.block_rams} of its {device.block_rams} block RAMs.",
    )
    rates = ", ".join(f"{placement.fmax_mhz:.1f}" for placement in measured.placements)
    seeds = f", the median of {rates}" if len(measured.seeds) > 1 else ""
    yield from section(
        "Clock", f"{median.fmax_mhz:.1f} MHz{seeds}.", f"Critical path: {median.critical_path}."
    )
    paces = {
        "Recognition": pace.cycles_per_recognition,
        "Training with no update": pace.cycles_per_training,
        "Training with an update": pace.cycles_per_update,
    }
    yield from section(
        "Speed",
        *(
            f"{what}: {counted(cycles, 'cycle')}, {result.per_second(cycles):,} patterns a second."
            for what, cycles in paces.items()
            if cycles
        ),
        f"Latency: {counted(pace.latency, 'cycle')}.",
    )
    yield from section("Tools", ", ".join(map(" ".join, measured.versions.items())))
    if result.files:
        yield from section("Written", *map(str, result.files))
