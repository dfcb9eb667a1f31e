"""The Typer application. A command's module is imported only if the application is to have it."""

from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__
from .messages import reporting

#: Each command's module and function.
COMMANDS = {
    "parse": ("parse", "parse"),
    "tag": ("parse", "tag"),
    "find": ("find", "find"),
    "triples": ("answers", "triples"),
    "entities": ("answers", "entities"),
    "opinions": ("answers", "opinions"),
    "enhance": ("parse", "enhance"),
    "train": ("train", "train"),
    "distil": ("distil", "distil"),
    "eval": ("evaluate", "evaluate"),
    "show": ("show", "show"),
    "info": ("info", "info"),
    "inspect": ("inspect", "inspect"),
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


def app_with(names: Iterable[str]) -> typer.Typer:
    built = typer.Typer(
        help="A fast dependency parser for CPUs.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
    )
    for name in names:
        module, function = COMMANDS[name]
        built.command(name)(reporting(getattr(import_module(f".{module}", __package__), function)))
    return built
