"""Pictures of trees: for terminals, and as SVG or HTML."""

from .svg import html, html_figure, svg
from .terminal import text

__all__ = ["html", "html_figure", "svg", "text"]
