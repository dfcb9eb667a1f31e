"""Pictures of trees: for terminals, and as SVG or HTML."""

from .page import html, html_figure
from .svg import svg
from .terminal import text

__all__ = ["html", "html_figure", "svg", "text"]
