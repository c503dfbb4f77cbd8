"""The `adaline` command: its subcommands, and the exit status of errors."""

import atexit
import errno
import gc
import importlib
import os
import sys
from typing import Any

import click

from adaline_model.errors import ON_COMMAND_LINE, AdalineError
from adaline_sim.cli.output import plain, spell_out_what_cannot_be_encoded

# Imports and elaboration make many objects and little garbage. Searching them for it, above all
# at exit, would take a sixth of a short run.
gc.set_threshold(20_000)
atexit.register(gc.freeze)

# Each is the `command` of the module of that name in this package.
COMMANDS = (
    "run",
    "separability",
    "census",
    "network",
    "regions",
    "bayes",
    "sweep",
    "export",
    "verify",
    "synth",
    "board",
    "examples",
)


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spell_out_what_cannot_be_encoded()
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"adaline_sim.cli.{cmd_name}").command
        # Click would cut the summary short, and not wrap it.
        command.short_help = " ".join((command.help or "").partition("\n\n")[0].split())
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Left to click or Python, each of these would exit with 1, which says a check disagreed.
        before = ON_COMMAND_LINE.set(True)
        try:
            return super().invoke(ctx)
        except AdalineError as error:
            raise _Refusal(plain(str(error))) from error
        except MemoryError as error:
            raise _Refusal("out of memory; use fewer rows or inputs") from error
        except BrokenPipeError:
            _drop_unwritten_output()
            ctx.exit(141)
        except OSError as error:
            if error.errno == errno.ENOSPC:
                _drop_unwritten_output()
            raise _Refusal(plain(str(error))) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        finally:
            ON_COMMAND_LINE.reset(before)


def _drop_unwritten_output() -> None:
    """Python would try again as it exits, and print that failure."""
    sys.stdout = open(os.devnull, "w")  # noqa: SIM115, PTH123


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="adaline-hdl")
def main() -> None:
    """A learning threshold core, and the proof that it works.

    Start with `adaline run letters`. Exit status: 0 when every check agrees, 1 when a check
    disagrees, 2 for bad input or a missing tool.
    """
