"""The `shapewright` command. A sub-command is the `command` of the module that bears its name."""

import atexit
import gc
import importlib
import io
import os
import sys

import click

from ..base.errors import ShapewrightError

COMMANDS = ("app", "inspect", "train", "detect", "evaluate", "modes", "measure", "classify", "sweep", "export", "fetch")


class _Lazy(click.Group):
    """Imports only the command that runs, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f".{cmd_name}", __package__).command if cmd_name in COMMANDS else None


def _version(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        from ..workspace.versions import versions

        click.echo(f"shapewright {versions()['shapewright']}")
        context.exit()


@click.group(cls=_Lazy)
@click.option("--version", is_flag=True, expose_value=False, callback=_version, help="Show the release and exit.")
def shapewright() -> None:
    """Learn an object's shape from boxed photos and find it, outlined, in new ones."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # read as NumPy loads; `one_blas_thread` says why
    # Imports make many objects and no garbage. Searching those for cycles, now and at exit, would slow every command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # Windows writes files and pipes in a code page that lacks most letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        shapewright.main(prog_name="shapewright", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except (ShapewrightError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else str(error)
        click.echo(f"Error: {' '.join(message.splitlines())}", err=True)
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
