"""`adaline examples`"""

import click

from adaline_sim.cli import options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish


@click.command("examples", cls=GroupedCommand)
@options.as_json
def command(as_json: bool) -> None:
    """List the built-in examples, which any command takes as DATA."""
    from adaline_model.tables.examples import EXAMPLES, FAMILIES

    lines = ["Tables (the last four need the extra `datasets`)"]
    for name, example in EXAMPLES.items():
        lines.append(f"  {name:<20}{example.about}")
        if example.options:
            lines.append(f"  {'':<20}adaline run {name} {example.options}")
    lines += ["", "Boolean functions (end the name in a number of inputs, as in majority9)"]
    lines += [f"  {name:<20}{one.inputs} inputs; {one.about}" for name, one in FAMILIES.items()]
    lines += [f"  {'0xE8':<20}any truth table in hex, highest minterm first"]
    summary = {
        "tables": {
            name: {"about": example.about, "options": example.options}
            for name, example in EXAMPLES.items()
        },
        "functions": {
            name: {"about": family.about, "inputs": family.inputs}
            for name, family in FAMILIES.items()
        },
    }
    finish(as_json, summary, lines)
