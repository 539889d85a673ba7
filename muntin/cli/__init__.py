"""The `muntin` command. Heavy modules are imported inside the commands, so that `--help` is instant."""

import _thread
import atexit
import gc
import os
import signal
import sys
import threading
from typing import Any

import click

from index.errors import MuntinError
from muntin.cli import asking, keeping
from muntin.cli.common import on_one_screen


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MuntinError as error:
            raise click.ClickException(on_one_screen(str(error))) from None
        except KeyboardInterrupt:
            click.echo("Stopped. What was done is kept; run it again to go on.", err=True)
            ctx.exit(130)


@click.group(
    cls=Commands,
    commands=[*keeping.COMMANDS, *asking.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="muntin")
def muntin() -> None:
    """Find every window in building photos, model each façade, and search windows by example."""


def _interrupt_again(lost: sys.UnraisableHookArgs) -> None:
    """Python prints and drops a Ctrl-C that lands in a finaliser or in a callback from native code."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> None:
    sys.unraisablehook = _interrupt_again
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The matrices here are small, and idle BLAS threads spin on the cores that the workers need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage. Collecting among them took a quarter of a search's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        muntin()
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # all that is left is to let the workers go
