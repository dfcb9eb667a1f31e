"""The `deprs` command. Each subcommand checks its options and calls the public API."""

from __future__ import annotations

import atexit
import gc
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Annotated

import typer

from .. import __version__
from .answers import entities, opinions, triples
from .distil import distil
from .evaluate import evaluate
from .find import find
from .info import info
from .inspect import inspect
from .messages import reporting
from .parse import enhance, parse, tag
from .show import show
from .train import train

_COMMANDS: dict[str, Callable[..., None]] = {
    "parse": parse,
    "tag": tag,
    "find": find,
    "triples": triples,
    "entities": entities,
    "opinions": opinions,
    "enhance": enhance,
    "train": train,
    "distil": distil,
    "eval": evaluate,
    "show": show,
    "info": info,
    "inspect": inspect,
}


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"dep-rs {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _app_with(names: Iterable[str]) -> typer.Typer:
    built = typer.Typer(
        help="A fast dependency parser for CPUs.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
    )
    for name in names:
        built.command(name)(reporting(_COMMANDS[name]))
    return built


app = _app_with(_COMMANDS)


def main() -> None:
    # Start-up makes many objects and next to no garbage, and the exit frees everything.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Leaving by an exception removes the temporary output.
    for name in ("SIGTERM", "SIGHUP"):
        # Under nohup, SIGHUP stays ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    # Typer inspects each option of each command that it has, which is slow.
    named = [name for name in sys.argv[1:2] if name in _COMMANDS]
    _app_with(named or _COMMANDS)(prog_name="deprs")
