"""A section that the author wrote in LaTeX. It goes into the LaTeX notes as it is, and into the Markdown as nearly as
its headings, emphasis, lists and mathematics allow."""

import re
from collections.abc import Iterator

_COMMENT = re.compile(r"(?<!\\)%.*\n?")
_ARGUMENT = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_DOCUMENT = re.compile(r"(.*?)^[^%\n]*?\\begin\{document\}(.*?)(?:\\end\{document\}.*)?", re.DOTALL | re.MULTILINE)
_MACRO = re.compile(rf"\\(newcommand|renewcommand|DeclareMathOperator)\*?\{{?(\\[A-Za-z]+)\}}?{_ARGUMENT}")
_OURS = re.compile(
    r"\\documentclass\s*(?:\[[^]]*\])?\{\w+\}|\\usepackage\s*(?:\[[^]]*\])?\{(?:geometry|hyperref|fontenc|inputenc)\}"
    rf"|\\(?:title|author|date){_ARGUMENT}|\\(?:maketitle|tableofcontents)\b"
)
_MATHEMATICS = re.compile(
    r"(?<!\\)(\$\$.+?\$\$|\$.+?(?<!\\)\$|\\\[.+?\\\]|\\\(.+?\\\)|\\begin\{(?:equation|align|gather)\*?\}.+?"
    r"\\end\{(?:equation|align|gather)\*?\})",
    re.DOTALL,
)
_PROSE = (
    (rf"\\(?:label|index|[vh]space\*?){_ARGUMENT}|\\(?:noindent|medskip|bigskip|smallskip|newpage|centering)\b", ""),
    (rf"\\(?:(?:re)?newcommand|DeclareMathOperator)\*?\{{?\\\w+\}}?(?:\[\d\])?{_ARGUMENT}", ""),
    (rf"\\section\*?{_ARGUMENT}", r"\n\n# \1\n\n"),
    (rf"\\subsection\*?{_ARGUMENT}", r"\n\n## \1\n\n"),
    (rf"\\subsubsection\*?{_ARGUMENT}", r"\n\n### \1\n\n"),
    (rf"\\(?:textbf|paragraph){_ARGUMENT}", r"**\1**"),
    (rf"\\(?:emph|textit){_ARGUMENT}", r"*\1*"),
    (r"``|''", '"'),
    (rf"\\texttt{_ARGUMENT}", r"`\1`"),
    (r"\\begin\{(theorem|lemma|definition|example|remark|proof)\}", lambda name: f"\n\n**{name[1].capitalize()}.** "),
    (r"\\(?:begin|end)\{\w+\*?\}", r"\n\n"),
    (r"\s*\\item\b\s*", r"\n- "),
    (r"---", "—"),
    (r"--", "–"),
    (r"\\l?dots\b", "…"),
    (r"~|\\[ ,\\]", " "),
    (r"(?m)^[ \t]+", ""),
)


def split_document(text: str) -> tuple[str, str]:
    """What it adds to the preamble, and its body. A whole document loses its class, layout and title."""
    match = _DOCUMENT.fullmatch(text)
    return (_OURS.sub("", match[1]).strip(), _OURS.sub("", match[2]).strip()) if match else ("", text.strip())


def declarations(preamble: str) -> Iterator[str]:
    """A preamble cut where a line ends outside all braces, so that what several sections declare is declared once."""
    pending = ""
    for line in _COMMENT.sub("", preamble).splitlines():
        pending += line + "\n"
        if pending.count("{") <= pending.count("}"):
            yield from filter(None, [pending.strip()])
            pending = ""
    yield from filter(None, [pending.strip()])


def _expanded(text: str, definitions: str) -> str:
    """With the macros that take no arguments put in."""
    macros = {
        name: rf"\operatorname{{{body}}}" if kind == "DeclareMathOperator" else body
        for kind, name, body in _MACRO.findall(definitions)
    }
    return re.sub(
        r"\\[A-Za-z]+", lambda use: macros[use[0]] + " " if use[0] in macros else use[0], _MACRO.sub("", text)
    )


def latex_as_markdown(body: str, preamble: str = "") -> str:
    parts = _MATHEMATICS.split(_expanded(_COMMENT.sub("", body), _COMMENT.sub("", f"{preamble}\n{body}")))
    text = "\0".join(parts[::2])
    formulas = iter(re.sub(r"\\label\{[^{}]*\}", "", formula) for formula in parts[1::2])
    for pattern, replacement in _PROSE:
        text = re.sub(pattern, replacement, text)
    return re.sub("\0", lambda _: next(formulas, ""), text)
