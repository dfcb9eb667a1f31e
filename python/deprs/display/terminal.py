"""Trees in box-drawing characters, a word per line."""

from __future__ import annotations

from .layout import Drawable, arcs, columns, tags_of, visible

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
#: Indexed by the sum of the directions in which a line leaves the cell.
_LINES = " │││─┘┐┤─└┌├─┴┬┼"
#: A drawing grows with words times levels, so deeper trees are listed with their heads instead.
_MOST_LEVELS = 60


def text(sentence: Drawable) -> str:
    """The tree, with arcs to the left of the words, and each word's tag and relation to their right."""
    placed = arcs(sentence)
    levels = max((arc.level for arc in placed), default=0)
    if levels > _MOST_LEVELS:
        margins = [
            f"{id} → {head if head >= 0 else None} " for id, head in enumerate(sentence.heads.tolist(), 1)
        ]
    else:
        grid = [[0] * (2 * levels) for _ in sentence.forms]
        for arc in placed:
            (top, bottom), column = arc.ends, 2 * (levels - arc.level)
            for row in range(top, bottom):
                grid[row][column] |= _DOWN
                grid[row + 1][column] |= _UP
            for row in arc.ends:
                grid[row][column] |= _RIGHT
                grid[row][column + 1 :] = [cell | _LEFT | _RIGHT for cell in grid[row][column + 1 :]]
        dependents = {arc.dependent for arc in placed}
        margins = [
            "".join(_LINES[cell] for cell in row) + ("► " if i in dependents else "─ " if any(row) else "  ")
            for i, row in enumerate(grid)
        ]
    forms = [visible(form) for form in sentence.forms]
    tags = [visible(tag) for tag in tags_of(sentence, "_")]
    form_width, tag_width = (min(max(map(columns, cells), default=0), 30) for cells in (forms, tags))
    return "\n".join(
        f"{margin}{_padded(form, form_width)}  {_padded(tag, tag_width)}  {visible(label or '_')}"
        for margin, form, tag, label in zip(margins, forms, tags, sentence.deprels, strict=True)
    )


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - columns(cell))
