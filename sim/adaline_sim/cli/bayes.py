"""`adaline bayes`."""

from typing import Any

import click

from adaline_sim.cli import options
from adaline_sim.cli.data_options import data_options
from adaline_sim.cli.findings import finish_run
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import showing_progress


@click.command("bayes", cls=GroupedCommand)
@data_options
@click.option("--input-bits", type=int, metavar="B", help="4 to 24.  [default: 12, or as needed]")
@click.option(
    "--coefficient-bits", type=int, metavar="C", help="4 to 40.  [default: 18, or as needed]"
)
@click.option("--lanes", type=int, metavar="N", help="Terms summed in one clock.  [default: 1]")
@options.stages
@click.option(
    "--regularise",
    type=float,
    metavar="R",
    help="Add R times each feature's variance to every covariance.  "
    "[default: 0.1, to singular ones only]",
)
@options.start_from
@options.engine_or_model
@options.held_out
@options.outputs("Save the classifier.")
def command(as_json: bool, **given: Any) -> None:
    """Fit the Gaussian rule to real-valued DATA, and run it on a quadratic summer in RTL.

    With --from, a saved classifier recognises DATA, labelled or not.
    """
    from adaline_model.networks.classifier import SummerChoices
    from adaline_sim.commands.bayes import bayes

    choices = SummerChoices(**{name: given.pop(name) for name in vars(SummerChoices())})
    with showing_progress() as progress:
        result = bayes(**given, choices=choices, progress=progress)
    finish_run(as_json, result)
