"""A document as LaTeX, Markdown, terminal text or plain data."""

from symlik.writeup.formats.data import to_dict
from symlik.writeup.formats.latex import to_latex
from symlik.writeup.formats.markdown import to_markdown
from symlik.writeup.formats.terminal import to_text

__all__ = ["to_dict", "to_latex", "to_markdown", "to_text"]
