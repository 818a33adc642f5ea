"""Markdown as the tokens of the LaTeX that says the same, so that one reader serves both."""

import re

from symlik.latex.tokens import PARAGRAPH, SourceFile, Token, tokenise

_LINE = r"(?:[^$\n\\]|\\.|\n(?![ \t]*\n))"
_PIECE = re.compile(
    rf"""\A---[ \t]*\n(?:[\w-]+:.*?\n)(?:---|\.\.\.)[ \t]*$
      | ^[ \t>]*(?P<fence>```+|~~~+)[ \t]*\{{?(?P<language>[\w=]*)[^\n`]*\n(?P<fenced>.*?)(?:^[ \t>]*(?P=fence)|\Z)
      | <!--(?P<comment>.*?)(?:-->|\Z)
      | \$`(?P<ticked>[^`\n]+)`\$
      | `[^`\n]+`
      | \$\$(?P<display>.*?)(?P<closed>\$\$|\Z)
      | \\\\?\[(?P<bracketed>(?:(?!\\\[|\n[ \t]*\n).)*?)\\\\?\]
      | \\\\?\((?P<parenthesised>(?:(?!\\\(|\n[ \t]*\n).)*?)\\\\?\)
      | (?P<environment>\\begin\{{(?P<name>[a-z]+\*?)\}}.*?(?:\\end\{{(?P=name)\}}|\Z))
      | (?P<definition>^\\(?:(?:re)?newcommand|def|DeclareMathOperator)[^\n]*)
      | \$(?P<inline>(?!\d){_LINE}+(?=\$)|\d{_LINE}*(?<!\s)(?=\$(?!\d)))\$
      | ^[ ]{{0,3}}(?P<heading>\#{{1,6}})[ \t]
      | (?P<row>^[ \t]*\|)
      | (?P<item>^[ \t]*(?:[-*+]|\d{{1,3}}[.)])[ \t])
      | \]\([^)\s]*\)
      | (?P<newline>\n(?:[ \t]*\n)*)
      | (?P<plain>\\[$|]|[a-zA-Z]+|.)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MATHEMATICS = {
    **dict.fromkeys(("display", "bracketed", "fenced"), ("\\[", "\\]")),
    **dict.fromkeys(("inline", "ticked", "parenthesised"), ("\\(", "\\)")),
    **dict.fromkeys(("environment", "definition"), (" ", " ")),
}
_SETUP = re.compile(r"\s*symlik:(.*)")


def tokenise_markdown(source: SourceFile) -> list[Token]:
    tokens: list[Token] = []
    line, within = 1, ""  # within a "heading" or a table's "row", both of which end with the line

    def emit(*texts: str) -> None:
        tokens.extend(Token(text, source, line, match.start()) for text in texts)

    for match in _PIECE.finditer(source.text + "\n"):
        kind = match.lastgroup
        if kind == "plain":
            text = match.group()
            emit("&" if text == "|" and within == "row" else " " if text in "\\{}$%&*[]\t" else text.lstrip("\\"))
        elif kind == "newline":
            if within == "row":
                emit("\\\\")
                if match.group() != "\n" or not source.text[match.end() : match.end() + 80].lstrip(" \t").startswith(
                    "|"
                ):
                    within = ""
                    emit("\\end", "{", "tabular", "}")
            elif within:
                within = ""
                emit("}")
            emit(" " if match.group() == "\n" else PARAGRAPH)
        elif kind == "row" and not within:
            within = kind
            emit("\\begin", "{", "tabular", "}", "{", "}")
        elif kind == "heading":
            within = kind
            emit("\\section", "{")
        elif kind == "item":
            emit("\\item", " ")
        elif kind == "comment":
            for step, text in enumerate(match["comment"].split("\n")):
                if setup := _SETUP.match(text):
                    tokens.append(Token("%" + setup[1], source, line + step, match.start()))
        else:
            tokens += _mathematics(match, source, line)
        line += match.group().count("\n")
    return tokens


def _mathematics(match: re.Match[str], source: SourceFile, line: int) -> list[Token]:
    kind = next((kind for kind in _MATHEMATICS if match[kind] is not None), None)
    if kind is None or (kind == "fenced" and match["language"] != "math"):
        return []
    opener, closer = (Token(text, source, line, match.start()) for text in _MATHEMATICS[kind])
    if kind == "display" and not match["closed"]:
        raise opener.error("this $$ is never closed")
    start, end = match.span(kind)
    inside = tokenise(source, start, end, line + source.text.count("\n", match.start(), start))
    if source.text[source.text.rfind("\n", 0, match.start()) + 1 : start].lstrip().startswith(">"):
        inside = [
            t for t in inside if t.text != ">" or source.text[source.text.rfind("\n", 0, t.offset) : t.offset].strip()
        ]
    return [opener, *inside, closer]
