"""A document as lists and dicts that `json` can write. Prose is Markdown; a formula is both LaTeX and plain text."""

from collections.abc import Iterable
from typing import Any

from symlik.latex.layout.plain import plain
from symlik.writeup import document as d
from symlik.writeup.formats import layout, terminal
from symlik.writeup.formats.markdown import inline


def to_dict(document: d.Document) -> dict[str, Any]:
    return {"title": terminal.inline(document.title), "blocks": _blocks(document.blocks)}


def _blocks(blocks: Iterable[d.Block]) -> list[dict[str, Any]]:
    shown = (block for block in layout.expanded(blocks) if not isinstance(block, d.Comment | d.Figure))
    return [{"kind": type(block).__name__.lower(), **_fields(block)} for block in shown]


def _fields(block: d.Block) -> dict[str, Any]:
    match block:
        case d.Paragraph(text) | d.Picture(_, text):
            return {"text": inline(text)}
        case d.Heading(text, level):
            return {"text": inline(text), "level": level}
        case d.Display(lines, boxed):
            return {"latex": list(lines), "text": [plain(line) for line in lines], "boxed": boxed}
        case d.Table(rows, marked):
            return {"rows": [[inline(cell) for cell in row] for row in rows], "marked": sorted(map(list, marked))}
        case d.Items(items, start):
            return {"items": [_blocks(item) for item in items], "start": start}
        case d.Quote(blocks):
            return {"blocks": _blocks(blocks)}
        case d.Code(source, language):
            return {"source": source, "language": language}
        case d.Algorithm(lines):
            return {"lines": [{"depth": depth, "latex": line} for depth, line in lines]}
    raise ValueError(f"no data for {block!r}")
