"""`deprs triples`, `deprs entities` and `deprs opinions`."""

import sys
from collections.abc import Callable
from typing import Any

from ..formats import TABLE_FORMATS, format_of
from ..views import View
from .messages import is_terminal, write_line
from .options import FOR_WORDS, Files, Model, Output, Threads, choice, with_options
from .running import close, file_job, write_rows

Row = dict[str, Any]
To: Any = choice(
    ["text", *TABLE_FORMATS],
    help="The output's format. [default: by extension, else text on a terminal or jsonl]",
)


def _command(view: View, line_of: Callable[[Row], str], summary: str) -> Callable[..., None]:
    def command(
        files: Files = None,
        output: Output = None,
        to: To = None,
        model: Model = None,
        threads: Threads = None,
        **options: Any,
    ) -> None:
        is_shown = output in (None, "-") and is_terminal(sys.stdout)
        is_text = to == "text" or (to is None and (is_shown or format_of(output or "-") == "text"))
        job = file_job(view, files, output, model, threads, options | {"to": None if is_text else to})
        if not is_text:
            return write_rows(job, output)
        from ..display.layout import visible

        keep = job.options.write.keep or ()
        carried = [*filter(None, [options["file_column"]]), *keep]

        def line(row: Row) -> str:
            return visible(
                " | ".join(
                    [*(str(row.get(f"input_{name}", row.get(name))) for name in carried), line_of(row)]
                )
            )

        with job.open_output(output, "text") as target:
            done = job.with_options(keep=keep).each_row(lambda row: write_line(target, line(row)))
        return close(job, done)

    command.__doc__ = f"{summary}\n\nTreebanks and stored words keep their trees; text is parsed on the way."
    without = set(FOR_WORDS) - {"labels"} if view.kind == "entities" else FOR_WORDS
    return with_options(without=without)(command)


def _triple_line(row: Row) -> str:
    # A negation is shown once. The predicate's text may hold one, and its lemma does not.
    needs_not = row["negated_part"] == "predicate"
    predicate = f"NOT {row['predicate_lemma']}" if needs_not else row["predicate"]
    cells = [row["subject"], predicate, row["object"] or ""]
    # Without its auxiliary, as in "a cat named Tom", a passive would read as an active.
    is_bare_passive = (
        row["passive"] and not needs_not and row["predicate_lemma"] == f"be {row['predicate']}".lower()
    )
    notes = ", ".join(filter(None, [row["qualifier"], "passive" * is_bare_passive]))
    return " | ".join(cells).rstrip() + (f" ({notes})" if notes else "")


def _opinion_line(row: Row) -> str:
    return f"{row['aspect']} | {'NOT ' * row['negated']}{row['opinion']}" + (
        f" ({row['qualifier']})" if row["qualifier"] else ""
    )


triples = _command(View("triples"), _triple_line, "List who did what: subject, predicate and object.")
entities = _command(
    View("entities"),
    lambda row: f"{row['entity']} | {row['label']}",
    "List the names of people, organisations and places.",
)
opinions = _command(View("opinions"), _opinion_line, "List things and what is said of them, as in reviews.")
