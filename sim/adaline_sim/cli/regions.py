"""`adaline regions`."""

from typing import Any

import click

from adaline_sim.cli import options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.findings import finish_run
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import showing_progress


@click.command("regions", cls=GroupedCommand)
@click.argument("source", metavar="FILE", type=options.FILE)
@click.option("--input-bits", type=int, metavar="B", help="The width of a coordinate, 2 to 32.")
@click.option("--fraction-bits", type=int, metavar="F", help="How many are behind the point.")
@options.stages
@click.option(
    "--points",
    type=int,
    default=200,
    show_default=True,
    metavar="N",
    help="Points along each side of the picture, at most.",
)
@options.engine_or_model
@options.test
@selection_options
@click.option("--picture", type=options.FILE, metavar="FILE", help="Draw it as PNG, SVG or PDF.")
@options.outputs("Save the network and a picture.")
def command(as_json: bool, **given: Any) -> None:
    """Turn polygons and half-spaces into a network, and draw the region from its RTL.

    FILE is GeoJSON, or text with one part of the region on each line:

    \b
      x >= 0, y >= 0, x + y <= 1
      POLYGON ((0 0, 4 0, 4 4, 0 4), (1 1, 2 1, 2 2))
    """
    from adaline_sim.commands.regions import regions

    with showing_progress() as progress:
        result = regions(**given, progress=progress)
    finish_run(as_json, result)
