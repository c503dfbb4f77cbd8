"""`adaline network`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from adaline_model.tables.cells import counted, listed
from adaline_sim.cli import answers, options
from adaline_sim.cli.data_options import selection_options
from adaline_sim.cli.output import finish, section, showing_progress

if TYPE_CHECKING:
    from adaline_sim.commands.network import NetworkRun

_TABLE_ROWS = 64


@click.command()
@click.argument("data", required=False)
@options.labels
@selection_options
@options.start_from
@options.stages
@options.engine
@options.test
@options.vcd
@click.option("--out", type=options.FOLDER, metavar="DIR", help="Save the network.")
@options.as_json
def command(as_json: bool, **given: Any) -> None:
    """Construct a small layered network that gets every row of DATA right, and run it in RTL.

    With --from, take a network instead: a saved one, one typed by hand, or or, and, xor, triangle
    or two-triangles. It recognises DATA, or with no DATA shows what it answers.
    """
    from adaline_sim.commands.network import network

    with showing_progress() as progress:
        result = network(**given, progress=progress)
    finish(as_json, result.summary(), lines(result), agrees=result.agrees)


def lines(result: "NetworkRun") -> Iterator[str]:
    from adaline_sim.findings import check_words

    answered = result.answered
    if answered and result.data:
        yield from answers.data_lines(answered, result.data.encoding)
    yield from answers.network_lines(result.network, *_construction(result))
    outcome = answered.words() if answered else _tally(result)
    yield from section("Result", f"In the RTL (engine: {result.engine}): {outcome}")
    if result.picture:
        yield from result.picture.text()
    elif not answered and len(result.x) <= _TABLE_ROWS:
        yield from _truth_table(result)
    yield from answers.held_out_lines(result.held_out)
    broken = ["DISAGREES: the network misses rows that it was constructed to get right."]
    checks = check_words(result.scoreboard) + broken * (not result.keeps_its_promise)
    yield from section("Checks", *checks)
    if result.saved_as:
        yield from section("Saved", str(result.saved_as))
    yield from answers.listing_lines(answered, result.held_out)


def _construction(result: "NetworkRun") -> Iterator[str]:
    if result.overruled:
        yield (
            "As it is encoded, no network gets every row right: equal patterns with "
            f"the other label outvote or tie with {counted(len(result.overruled), 'row')} "
            f"({listed(result.overruled, 12)})."
        )
        if result.data and (cut := [one.name for one in result.data.encoding.columns if one.cuts]):
            yield (
                f"Rows that differ only between two cuts of {listed(cut)} become equal patterns. "
                "--categorical gives each value of a column an input of its own."
            )
    elif result.overruled is not None and result.network.elements == 1:
        yield "The table is separable, so one element is enough."
    elif result.overruled is not None:
        yield "The table is not separable. Each element of the first layer cuts off a piece of it."


def _tally(result: "NetworkRun") -> str:
    network, verdicts = result.network, result.outputs.verdicts
    every = not network.fixed_point and len(result.x) == 2**network.inputs
    which = "all" if every else "a grid of" if result.picture else "a seeded sample of"
    high, low, neither = (int((verdicts == value).sum()) for value in (1, -1, 0))
    return (
        f"{which} {len(result.x):,} patterns gave {high:,} × +1, {low:,} × −1 and "
        f"{neither:,} unidentified."
    )


def _truth_table(result: "NetworkRun") -> Iterator[str]:
    from adaline_sim.networks.later_files import verdict_words

    yield f"{'':14}{' '.join(f'x{at + 1}' for at in range(result.network.inputs))}  verdict"
    for x, verdicts in zip(result.x, result.outputs.verdicts, strict=True):
        yield f"{'':14}{verdict_words(x)}  {verdict_words(verdicts)}"
