"""`adaline separability`."""

import re
import sys
from fractions import Fraction

import click

from adaline_model.tables.selection import Selection
from adaline_sim.cli import options
from adaline_sim.cli.data_options import data_options
from adaline_sim.cli.help import GroupedCommand
from adaline_sim.cli.output import finish, showing_progress
from adaline_sim.commands.separability_questions import Questions

_NUMBER = re.compile(r"[+-]?(\d{1,1000}(\.\d{1,1000}|/0{0,9}[1-9]\d{0,1000})?)")


def _typed_weights(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> list[Fraction] | None:
    if text is None:
        return None
    items = text.replace("−", "-").strip("[]() ").replace(",", " ").split()
    for item in items:
        if not _NUMBER.fullmatch(item):
            raise click.BadParameter(f"{item!r} is not a number such as 3, -0.5 or 1/3")
    return list(map(Fraction, items))


def _flag(name: str, text: str) -> options.Decorator:
    return click.option(name, is_flag=True, help=text)


@click.command(
    "separability",
    cls=GroupedCommand,
    own=("weight_bits", "dead_zone", "weights", "seconds", "quadratic"),
)
@options.bundle(
    "questions",
    Questions,
    _flag("--explain", "Show the paper's procedure step by step, on a small set."),
    click.option(
        "--weight-bits", type=int, metavar="W", help="Find the largest dead zone in this width."
    ),
    click.option(
        "--dead-zone",
        type=int,
        metavar="D",
        help="Find the least width for this dead zone, and ask solutions to clear it.",
    ),
    _flag("--minimal", "Find integer weights with the least sum of magnitudes."),
    _flag("--essential", "List the rows whose inequalities no others imply."),
    _flag("--ranges", "Find each weight's range among the solutions in --weight-bits."),
    click.option("--draw", default=0, metavar="N", help="Draw this many different solutions."),
    click.option("--seed", default=0, metavar="N", help="The seed for --draw."),
    click.option(
        "--weights",
        metavar="W0,W1,...",
        callback=_typed_weights,
        help="Check whether these weights are a solution.",
    ),
    click.option(
        "--seconds",
        type=float,
        metavar="S",
        help="Processor time for each search, in place of a fixed amount of work.",
    ),
    options.quadratic,
    _flag("--real", "Test the numbers exactly as written, with no encoding."),
)
@data_options
@options.as_json
def command(data: str, selection: Selection, questions: Questions, as_json: bool) -> None:
    """Prove whether one threshold element can separate DATA.

    DATA is a file, a built-in example (see `adaline examples`), or - for standard input.
    """
    from adaline_sim.cli.separability_text import lines
    from adaline_sim.commands.separability import separability

    with showing_progress() as progress:
        result = separability(data, selection, questions, progress)
    # On thousands of inputs, multipliers have more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    finish(as_json, result.summary(), lines(result), agrees=result.agrees)
