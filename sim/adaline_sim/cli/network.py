"""`adaline network`."""

from typing import Any

import click

from adaline_sim.cli import options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.findings import finish_run
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import showing_progress


@click.command("network", cls=GroupedCommand)
@click.argument("data", required=False)
@options.labels
@selection_options
@options.start_from
@options.stages
@options.engine_or_model
@options.held_out
@options.outputs("Save the network.")
def command(as_json: bool, **given: Any) -> None:
    """Construct a small layered network that gets every row of DATA right, and run it in RTL.

    With --from, take a network instead: a saved one, one typed by hand, or or, and, xor, triangle
    or two-triangles. It recognises DATA, or with no DATA shows what it answers.
    """
    from adaline_sim.commands.network import network

    with showing_progress() as progress:
        result = network(**given, progress=progress)
    finish_run(as_json, result)
