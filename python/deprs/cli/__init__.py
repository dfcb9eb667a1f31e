"""The `deprs` command. Each subcommand checks its options and calls the public API."""

from __future__ import annotations

import atexit
import gc
import signal
import sys


def main() -> None:
    # Start-up makes many objects and next to no garbage, and the exit frees everything.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Leaving by an exception removes the temporary output.
    for name in ("SIGTERM", "SIGHUP"):
        # Under nohup, SIGHUP stays ignored.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    from .commands import COMMANDS, app_with

    # Typer inspects each option of each command that it has, which is slow.
    named = [name for name in sys.argv[1:2] if name in COMMANDS]
    app_with(named or COMMANDS)(prog_name="deprs")
