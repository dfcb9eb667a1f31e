"""`deprs eval`."""

import json
from dataclasses import asdict, astuple
from typing import Annotated, Any, Literal

import typer

from .messages import emit, table
from .options import Encoding, Json, TreebankFormat


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The right answers.")],
    system: Annotated[
        str, typer.Argument(metavar="SYSTEM", help="An analysis of the same text; - for standard input.")
    ],
    as_json: Json = False,
    no_punct: Annotated[
        bool,
        typer.Option("--no-punct", help="Leave out gold UPOS PUNCT or, without UPOS, the tags `` '' : , ."),
    ] = False,
    by: Annotated[
        Literal["deprel", "length"] | None,
        typer.Option(help="Break LAS down by relation or sentence length."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="OTHER", help="Show where SYSTEM is better or worse than this analysis."),
    ] = None,
    format: TreebankFormat = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a parse by the official Universal Dependencies metrics.

    Tokens and sentences may differ from the gold's.
    """
    from ..evaluation.analysis import changes_of, confusions_of, repeatable, rows_of
    from ..evaluation.metrics import Tally, scores_of, tally

    golds = repeatable(gold, format, encoding) if against else gold

    def tally_of(path: str) -> Tally:
        # Only the gold is in the format that was named, if the other is our own output.
        is_ours = path != gold and path.lower().endswith(".conllu")
        return tally(golds, path, no_punct, format, encoding, "conllu" if is_ours else None)

    counts = tally_of(system)
    scores = scores_of(counts)
    results: dict[str, Any] = dict(scores)
    punctuation = "left out" if no_punct else "counted"
    conventions = f"F1 as in the official UD scorer: relation subtypes ignored, punctuation {punctuation}."
    sections = [table(["Metric", "F1"], scores.items()), conventions]
    if by:
        rows = rows_of(counts, by)
        confused = confusions_of(counts)[:10]
        results["breakdown"] = [asdict(row) for row in rows]
        results["confusions"] = [{"gold": g, "system": s, "count": count} for g, s, count in confused]
        sections.append(
            table([by, "gold", "system", "correct", "precision", "recall", "LAS F1"], map(astuple, rows))
        )
        sections.append("Commonest confusions\n" + table(["gold", "system", "count"], confused))
    if against:
        other_counts = tally_of(against)
        other = scores_of(other_counts)
        changes = changes_of(rows_of(counts, by or "deprel"), rows_of(other_counts, by or "deprel"))
        results["against"] = {"scores": other, "changes": [asdict(change) for change in changes]}
        overall = f"LAS {scores['LAS']:.2f} against {other['LAS']:.2f} ({scores['LAS'] - other['LAS']:+.2f})"
        verdicts = (
            (*astuple(c), "better" if c.difference > 0 else "worse" if c.difference < 0 else "same")
            for c in changes
        )
        sections.append(
            f"{overall}\n" + table([by or "deprel", "gold", "system", "other", "change", ""], verdicts)
        )
    emit(json.dumps(results, indent=2) if as_json else "\n\n".join(sections))
