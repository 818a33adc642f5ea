"""A document as LaTeX, Markdown, terminal text or plain data."""

from symlik.writing.formats.data import to_dict
from symlik.writing.formats.latex import to_latex
from symlik.writing.formats.markdown import to_markdown
from symlik.writing.formats.terminal import to_text

__all__ = ["to_dict", "to_latex", "to_markdown", "to_text"]
