"""`adaline export`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from adaline_sim.cli import board, options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish, section, showing_progress

if TYPE_CHECKING:
    from adaline_sim.commands.export import Export

# These join the `hardware_choices`.
_stated_format = options.together(
    click.option(
        "--fraction-bits",
        type=int,
        metavar="P",
        help="Of a filter's weights. It makes a textbook LMS filter, with nothing sized.",
    ),
    click.option(
        "--output-bits", type=int, metavar="R", help="Of that filter's output.  [default: B]"
    ),
    click.option(
        "--coefficient-bits",
        type=int,
        metavar="C",
        help="The top bits of its weights that multiply.  [default: W]",
    ),
)

# The fields of `Build`, which verify and synth take too.
build_options = options.together(
    options.hardware_choices,
    _stated_format,
    click.option(
        "--entries",
        type=int,
        metavar="E",
        help="E copies, such as channels, behind one datapath; each pattern names one.",
    ),
    click.option(
        "--tag-bits", type=int, metavar="N", help="The width of a table's tags.  [default: 8]"
    ),
    click.option(
        "--zero-weights", is_flag=True, help="Start a saved element from zero, not as trained."
    ),
    click.option(
        "--setting-ports",
        is_flag=True,
        help="Take the rule, dead zone, target and shift from input ports, with each pattern.",
    ),
    click.option(
        "--constant", is_flag=True, help="Recognition only, with the weights in the gates."
    ),
    click.option(
        "--shrink",
        metavar="DATA",
        help="Like --constant, with the cheapest weights found that keep the verdicts on DATA.",
    ),
    click.option(
        "--raw",
        is_flag=False,
        flag_value="",
        metavar="[DATA]",
        callback=lambda context, option, given: given is not None and (given or True),
        help="Add the encoder, to take a row's own columns. "
        "DATA sets the scales and feeds the bench.",
    ),
    click.option(
        "--converter",
        multiple=True,
        metavar="[NAME=]CODES:STEP[:ZERO]",
        help="Wire a column, or a filter's input or desired, to a converter: volts=u12:0.0008 is "
        "12 unsigned bits of 0.0008 each. Repeat it, or give no name for all.",
    ),
)


@click.command("export", cls=GroupedCommand)
@options.saved
@options.inputs
@click.option("--out", type=options.FOLDER, required=True, metavar="DIR", help="Where to write.")
@click.option("--name", default="adaline", show_default=True, help="Of the module and its files.")
@build_options
@click.option(
    "--bus",
    type=click.Choice(["axi4-lite", "wishbone"]),
    help="Make it a peripheral with registers, a pattern memory and a C driver.",
)
@board.capacity
@click.option(
    "--keep-streams",
    is_flag=True,
    help="With --bus: patterns stay on AXI4-Stream, and the bus has the weights and settings.",
)
@click.option("--reset-low", is_flag=True, help="On AXI4-Lite, aclk and an active-low aresetn.")
@click.option("--tiny-tapeout", is_flag=True, help="Make it a project for Tiny Tapeout.")
@options.as_json
@selection_options
def command(out: Path, saved: Path | None, as_json: bool, **given: Any) -> None:
    """Write Verilog, with a datasheet, a bench and a FuseSoC core.

    SAVED is anything that --out saved, and keeps its sizing and its weights. Without one, give
    --inputs or --taps.
    """
    from adaline_sim.commands.export import export

    with showing_progress() as progress:
        result = export(out, saved, progress=progress, **given)
    finish(as_json, result.summary(), _lines(result))


def _lines(result: "Export") -> Iterator[str]:
    circuit = result.circuit
    start = circuit.sheet.reset_weights
    yield from section("Caution", *circuit.record.cautions)
    yield from section("Result", f"The Verilog is in {result.files[0]}. {result.title}")
    if sheet := next((file for file in result.files if file.suffix == ".md"), None):
        yield from section("Next", f"Read {sheet}, which says how to connect and drive it.")
    yield from section("Written", *map(str, result.files))
    yield from section("Module", result.name)
    yield from section(
        "Circuit", *circuit.sheet.words(), *([f"Reset gives {start}."] if circuit.STEP else [])
    )
    if result.tiles:
        advice = (
            "Put your name in info.yaml, and copy the files over Tiny Tapeout's IHP template. The "
            "module's name must be unique on the shuttle, so include your GitHub name in --name."
        )
        yield from section("Tiles", str(result.tiles), advice)
