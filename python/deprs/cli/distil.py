"""`deprs distil`."""

from typing import Annotated

import typer

from .info import format_scores
from .messages import progress_bar, say
from .options import Encoding, Threads, thread_count


def distil(
    text: Annotated[
        list[str],
        typer.Argument(metavar="TEXT", help="Files or folders of raw text, a paragraph on each line."),
    ],
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="MODEL",
            help="The model file to write, or FOLDER/ for a language's folder.",
        ),
    ],
    language: Annotated[str, typer.Option(metavar="CODE", help="The text's language.")],
    teacher: Annotated[str, typer.Option(metavar="MODEL", help="The model that labels it.")] = "multilingual",
    words: Annotated[int, typer.Option(min=1, metavar="N", help="The most words to label.")] = 1_000_000,
    treebank: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A treebank to mix in, as a file or UD folder. May be repeated."),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", help="Passes over the labelled text. [default: by its size]")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint of an interrupted run.")
    ] = False,
    pytorch: Annotated[
        bool, typer.Option("--pytorch", help="Label and train with PyTorch, which is for a GPU.")
    ] = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Make a small, fast model of one language from raw text, which a large model labels."""
    from ..training import Epoch, distil

    def show(epoch: Epoch) -> None:
        say(f"epoch {epoch.number}/{epoch.epochs}  dev {format_scores(epoch.scores)}")

    with progress_bar("Training") as on_progress:
        info = distil(
            text,
            output,
            language=language,
            teacher=teacher,
            words=words,
            treebanks=treebank or (),
            epochs=epochs,
            resume=resume,
            pytorch=int(pytorch),
            threads=thread_count(threads),
            encoding=encoding,
            on_labelled=lambda done: say(f"labelled {done:,} words"),
            on_epoch=show,
            on_progress=on_progress,
        ).info
    say(f"wrote {output}: epoch {info['best_epoch']}, dev {format_scores(info['scores'])}")
