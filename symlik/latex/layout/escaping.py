"""Text that stays text: in a LaTeX paragraph, and inside a formula."""

import re
import unicodedata

from symlik.latex.commands import SPELLINGS

_TEXT = {
    **{character: "\\" + character for character in "%&#_${}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \item or \\ it would open an option
    "]": "{]}",
    "\u00a0": "~",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    "°": r"$^\circ$",
    "€": r"\texteuro{}",
    "£": r"\pounds{}",
    "§": r"\S{}",
    "©": r"\copyright{}",
    "•": r"$\bullet$",
    "¿": "?`",
    "¡": "!`",
    "«": r"$\ll$",
    "»": r"$\gg$",
    **{c: f"\\{name}{{}}" for c, name in zip("ßøØłŁæÆœŒı", "ss o O l L ae AE oe OE i".split(), strict=True)},  # noqa: SIM905
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0323"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvcd", strict=True))
_UNSAFE = re.compile(r"""(?<![^\s(])"|[^A-Za-z0-9 .,;:!?()'*+/=@-]""")
_IN_FORMULA = {"\\": r"\backslash", "~": r"\sim", "^": r"\wedge", "<": "<", ">": ">", "|": r"\vert", "$": r"\$"}


def escaped(text: str) -> str:
    """For pdflatex with no packages. A character that it has no glyph for is shown by its code point."""
    return _UNSAFE.sub(_replacement, text if text.isascii() else unicodedata.normalize("NFC", text))


def _replacement(match: re.Match[str]) -> str:
    if match[0] == '"':
        return "``" if match.start() == 0 or match.string[match.start() - 1] in " (" else "''"
    return _character(match[0])


def _character(character: str) -> str:
    if character in _TEXT:
        return _TEXT[character]
    if character in SPELLINGS:
        return f"${SPELLINGS[character]}$"
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cf"):
        return " " * character.isspace()
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if marks and letter.isascii() and all(mark in _ACCENTS for mark in marks):
        for mark in marks:
            letter = f"\\{_ACCENTS[mark]}{{{letter}}}"
        return letter
    similar = unicodedata.normalize("NFKC", character).replace("\u2044", "/")
    return escaped(similar) if similar != character else f"{{[}}U+{ord(character):04X}{{]}}\\allowbreak{{}}"


def as_text(words: str) -> str:
    """The author's words inside a formula."""
    pieces = re.split(r"([\\~^<>|$])", re.sub(r"[\s\x00-\x1f]+", " ", words))
    quoted = [
        _IN_FORMULA.get(piece) or r"\text{" + re.sub(r"[%&#_{}]", r"\\\g<0>", piece) + "}" for piece in pieces if piece
    ]
    return " ".join(quoted)


_WORDS_OR_SYMBOL = re.compile(r"(\\text(?:rm|bf|it|tt)?\s*\{)((?:\\.|\{\}|[^\\{}])*)\}|[^\x00-\x7f]")


def for_pdflatex(formula: str) -> str:
    """A formula with each character outside ASCII spelt as a command."""
    if formula.isascii():
        return formula

    def spell(match: re.Match[str]) -> str:
        if match[1]:
            return match[1] + re.sub(r"[^\x00-\x7f]", _replacement, match[2]) + "}"
        return SPELLINGS[match[0]] + " " if match[0] in SPELLINGS else rf"\text{{{_character(match[0])}}}"

    return _WORDS_OR_SYMBOL.sub(spell, formula)
