"""`adaline board`, and the options and printing of `adaline synth --board`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from adaline_model.errors import InputError
from adaline_model.peripheral.framing import DEFAULT_BAUD
from adaline_model.tables.selection import Selection
from adaline_sim.cli import filter as filter_command
from adaline_sim.cli import options
from adaline_sim.cli import run as run_command
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish, section, showing_progress

if TYPE_CHECKING:
    from adaline_hdl.fpga.flow import Netlist
    from adaline_sim.commands.bitstream import BoardBuild, LiveBuild
    from adaline_sim.commands.board import BoardRun

_OWN_OPTIONS = ("port", "simulate", "baud", "board_name", "inputs", "capacity")
_FOR_RECOGNITION = (
    *("port", "simulate", "baud", "board_name", "recognise", "start_from"),
    *("choices", "multiclass", "engine", "test", "vcd", "report"),
)

baud = click.option(
    "--baud", type=int, metavar="N", help=f"The serial rate.  [default: {DEFAULT_BAUD}]"
)
capacity = click.option(
    "--capacity", type=int, metavar="N", help="Patterns that the pattern memory holds."
)


@click.command("board", cls=GroupedCommand)
@click.argument("data", required=False)
@options.labels
@selection_options
@options.regress
@click.option("--port", metavar="PORT", help="The board's serial port: /dev/ttyUSB1, COM4, …")
@click.option("--simulate", is_flag=True, help="Use the simulated board, UART included.")
@baud
@click.option(
    "--board",
    "board_name",
    metavar="NAME",
    help="The board to simulate, or to give advice for.  [default: icebreaker]",
)
@click.option(
    "--inputs",
    type=int,
    metavar="N",
    help="Simulate a single element's bitstream of N inputs.  [default: one built for DATA]",
)
@capacity
@run_command.kinds
@filter_command.signals
@options.any_choices
@options.epochs
@options.seconds
@options.presentation
@options.engine
@run_command.starts
@click.option(
    "--recognise", is_flag=True, help="With --from: only recognise DATA, labelled or not."
)
@options.held_out
@options.outputs("Save what was trained, and a filter's error and output.")
def command(data: str | None, selection: Selection, as_json: bool, **given: Any) -> None:
    """Do what `run` or `filter` does on a board, checked against the golden model.

    Give DATA, or a filter's signals with --input and --desired. Build the bitstream with
    `adaline synth --board`. No physical board has been tried.
    """
    from adaline_sim.commands.board import board

    if (data is None) == (given["input"] is None):
        raise click.UsageError("Give either DATA, or a filter's signal with --input.")
    if data is None:
        _keep_options_of(filter_command.command, given, "is for DATA, not for signals")
    else:
        _keep_options_of(run_command.command, given, "is for the signals of --input, not for DATA")
        run_command.read_weights(given, selection)
        if given["recognise"]:
            training = [name for name in given if name not in _FOR_RECOGNITION]
            options.drop(given, training, "does not go with --recognise; leave one of them out")
    given["baud"] = DEFAULT_BAUD if given["baud"] is None else given["baud"]
    with showing_progress() as progress:
        result = board(data, selection, progress=progress, **given)
    finish(as_json, result.summary(), lines(result), agrees=result.agrees)


def _keep_options_of(other: click.Command, given: dict[str, Any], objection: str) -> None:
    """Of the options that are neither the board's nor the `other` command's, none may be typed."""
    context = click.get_current_context()
    kept = {*_OWN_OPTIONS, *(option.name for option in other.params)}
    for option in context.command.params:
        if option.name and option.name not in kept:
            if context.get_parameter_source(option.name) is not ParameterSource.DEFAULT:
                raise InputError(f"{option.opts[0]} {objection}; leave it out")
            given.pop(option.name, None)


def lines(result: "BoardRun") -> Iterator[str]:
    from adaline_model.support.wording import counted
    from adaline_sim.cli import findings
    from adaline_sim.system.designs import held_words

    place = "Simulated" if result.port is None else f"On {result.port}"
    memory = f", memory for {counted(result.capacity, 'pattern')}" if result.capacity else ""
    paragraphs = [
        f"{place}, at {result.baud:,} baud: {held_words(result.description)}{memory}.",
        *result.notes,
    ]
    if result.streamed:
        paragraphs.append(
            f"{counted(result.streamed, 'row')} did not fit the memory and crossed the line in "
            "every epoch; a larger --capacity is faster."
        )
    if result.repeats:
        paragraphs.append(f"{counted(result.repeats, 'frame')} had to be sent again.")
    yield from findings.lines(result.run)
    yield from section("Board", *paragraphs)


def untimed_words(netlist: "Netlist") -> Iterator[str]:
    if cells := ", ".join(netlist.untimed):
        yield f"That rate is an upper bound, since nextpnr times no path through {cells}."


def bitstream_lines(result: "BoardBuild") -> Iterator[str]:
    from adaline_model.support.wording import counted

    memory = f"Memory for {counted(result.capacity, 'pattern')}" if result.capacity else "No memory"
    yield from _built_lines(result, f"{memory}; serial port at {result.baud:,} baud.")
    yield f"\nLoad it, then {'train' if result.circuit.STEP else 'recognise'} on it:"
    yield f"  {result.programmer}"
    if result.circuit.entries > 1:
        yield "  No data file names an entry, so use the Python driver, and its select_entry:"
        yield f'  adaline_model.peripheral.serial_port.connect("PORT", {result.baud})'
    else:
        yield f"  adaline board {result.usage} {_port_options(result)}"


def live_lines(result: "LiveBuild") -> Iterator[str]:
    live, check = result.live, result.check
    if check and not check.passed:
        failed = "The synthesised gates FAIL their check, so no bitstream was written."
        yield from section("Result", failed, *check.faults)
        return
    assert result.board.pmod
    yield from _built_lines(result, f"Serial port at {result.baud:,} baud.")
    yield from section(
        "Sound",
        f"{live.clock.rate:,.0f} samples a second. Each takes at most {live.busy:,} of its "
        f"{live.clock.frame:,} clocks.",
        *live.notes,
    )
    yield from section(
        "Wiring",
        f"A Pmod I2S2 in {result.board.pmod[1]}, with its jumper on SLV. Line In takes the far end "
        "on the left, and the microphone, at line level, on the right. Line Out gives the error.",
    )
    if check:
        agreed = f"{check.samples:,} samples through the gates, and the taps, equal the model's."
        yield from section("Check", agreed)
    yield "\nLoad it, then read its taps while it runs:"
    yield f"  {result.programmer}"
    yield f"  adaline taps {result.usage} {_port_options(result)}"


def _port_options(result: "BoardBuild") -> str:
    return "--port PORT" + (f" --baud {result.baud}" if result.baud != DEFAULT_BAUD else "")


def _built_lines(result: "BoardBuild", around_the_core: str) -> Iterator[str]:
    board, device, figures = result.board, result.board.device, result.figures
    multipliers = result.netlist.multipliers
    yield from section("Caution", *result.circuit.record.cautions)
    yield from section(
        "Result",
        f"It fits and meets the board's clock. The bitstream is {result.path}.",
        "No physical board has been tried with this design.",
    )
    yield from section("Board", f"{board.title}, with the {device.title}.")
    yield from section("Core", *result.circuit.sheet.words(), around_the_core)
    yield from section(
        "Area",
        f"{figures.logic_cells:,} of {device.logic_cells:,} logic cells, "
        + (f"{multipliers} of {device.multipliers} multipliers, " if multipliers else "")
        + f"{figures.block_rams} of {device.block_rams} block RAMs.",
    )
    yield from section(
        "Clock",
        f"Reaches {figures.fmax_mhz:g} MHz; the board runs at {result.clock_hz / 1e6:g} MHz.",
        *untimed_words(result.netlist),
    )
    yield from section("Tools", ", ".join(map(" ".join, result.versions.items())))
