"""The pieces as one LaTeX and one Markdown document, each with its title and contents."""

import re
from collections import Counter
from collections.abc import Sequence

from symlik.notes.contents import Contents
from symlik.notes.pieces import RenderedPiece
from symlik.notes.sections import declarations
from symlik.writeup.document import literal
from symlik.writeup.formats import latex, markdown, terminal

_LINKS = "\\usepackage[hidelinks]{hyperref}\n\\setcounter{tocdepth}{2}\n"


def as_latex(contents: Contents, pieces: Sequence[RenderedPiece], preamble: str = "") -> str:
    writer = latex.LatexWriter(latex.PAGE)
    title, author = (writer.inline(literal(text)) for text in (contents.title, contents.author))
    extra = dict.fromkeys(part for text in (preamble, *(p.preamble for p in pieces)) for part in declarations(text))
    return "".join(
        [
            latex.PREAMBLE,
            *(f"{lines}\n" for lines in extra),
            _LINKS,
            f"\\title{{{title}}}\n\\author{{{author}}}\n\\date{{}}\n",
            "\\begin{document}\n\\maketitle\n{\\setlength{\\parskip}{0pt}\\tableofcontents}\n",
            "\\clearpage\n" * (len(pieces) > 8),
            *(f"\n{piece.latex}\n" for piece in pieces),
            "\n\\end{document}\n",
        ]
    )


def as_markdown(contents: Contents, pieces: Sequence[RenderedPiece]) -> str:
    seen: Counter[str] = Counter()
    links, indent = [], ""
    for heading in (heading for piece in pieces for heading in piece.headings):
        anchor = re.sub(r"[^\w -]", "", terminal.inline(heading.text).lower()).replace(" ", "-")
        repeat = f"-{seen[anchor]}" if seen[anchor] else ""
        seen[anchor] += 1
        links.append(f"{indent * (heading.level > 1)}- [{markdown.inline(heading.text)}](#{anchor}{repeat})")
        indent = "  " if heading.level == 1 else indent
    title, author = (markdown.inline(literal(text)) for text in (contents.title, contents.author))
    return "\n\n".join(filter(None, [f"# {title}", author, "\n".join(links), *(p.markdown for p in pieces)])) + "\n"
