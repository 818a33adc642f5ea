"""One spelling for each thing in a formula: sizes, spaces, colours and labels go, and synonyms merge."""

import unicodedata
from collections.abc import Sequence

from symlik.latex.commands import ALPHABET, NAMED_LETTERS, SILENT, SPACES, STANDARD, words_in
from symlik.latex.tokens import PARAGRAPH, Token, argument, cells, past_option

TEXTS = frozenset({"\\text", "\\intertext"})

_PAIRS = {("<", "="): "\\le", (">", "="): "\\ge", (":", "="): ":=", ("=", ":"): "=:", ("\\not", "="): "\\ne"}
_PAIRS |= {("=", ">"): "\\implies", ("\\le", ">"): "\\iff", (".", "."): "\\dots", ("\\dots", "."): "\\dots"}
_UNWRAPPED = words_in(r"\boxed \fbox \lefteqn \shoveleft \shoveright \mathrel \mathbin")
_SILENT = words_in(
    r"""\> \scriptstyle \thinspace \enspace \medspace \thickspace \allowbreak \qedhere \qed \square \blacksquare
    \checkmark \mathstrut \strut \relax \hline \small \large \Large \normalsize \footnotesize \scriptsize \displaybreak
    \mathop \mathord \toprule \midrule \bottomrule \smash \mathclap \cancel \bcancel \underbracket \/ \- \centering"""
)
_SILENT |= SILENT | _UNWRAPPED | {" ", PARAGRAPH, "\u200b", "\ufeff"}
_SILENT |= SPACES.keys() - {"\\quad", "\\qquad"}  # a wide space may part two statements
_SILENT_WITH_ARGUMENT = words_in(r"\label \tag \hspace \vspace \phantom \vphantom \hphantom \color \textcolor")
_OLD_FONTS = {"\\rm": "\\mathrm", "\\cal": "\\mathcal", "\\bf": "\\mathbf", "\\it": "\\mathrm"}
_BARS = {"\\left": "\\lvert", "\\right": "\\rvert", "\\middle": "\\mid"}


def standardise(tokens: Sequence[Token]) -> list[Token]:
    """Spaces survive only inside \\text. A row of `align` keeps its & and \\\\."""
    done: list[Token] = []
    unwanted: set[int] = set()  # the braces of \boxed and its kin, whose contents are part of the row
    at = 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        text = STANDARD.get(token.text, token.text)
        if text in _UNWRAPPED:
            inside, after = argument(tokens, at)
            unwanted |= {after - len(inside) - 2, after - 1} if tokens[after - 1].text == "}" else set()
        if text in _SILENT or at - 1 in unwanted or text[0] == "%":
            continue
        if text in _SILENT_WITH_ARGUMENT:
            at = argument(tokens, past_option(tokens, at))[1]
        elif text in TEXTS:
            inside, at = argument(tokens, at)
            done += [token.respelt(text), token.respelt("{"), *inside, token.respelt("}")]
        elif text in _BARS:
            inside, at = argument(tokens, at)
            bracket = STANDARD.get(inside[0].text, inside[0].text) if inside else "."
            done += [] if bracket == "." else [token.respelt(_BARS[text] if bracket == "|" else bracket)]
        elif (
            text == "}"
            and [t.text for t in done[-2:]] in (["{", "-"], ["{", "+"])
            and not (len(done) > 2 and done[-3].text in "^_")
        ):
            del done[-2]
        elif text in _OLD_FONTS and done and done[-1].text == "{":
            done.insert(-1, token.respelt(_OLD_FONTS[text]))
        elif done and done[-1].offset + 2 >= token.offset > done[-1].offset and (done[-1].text, text) in _PAIRS:
            done[-1] = done[-1].respelt(_PAIRS[done[-1].text, text])
        else:
            if text in ("\\\\", "\\mathrm"):
                at = past_option(tokens, at)
            done += map(token.respelt, _plain(text)) if not text.isascii() else [token.respelt(text)]
    return done


def _plain(character: str) -> list[str]:
    """A character pasted from a PDF or a word processor, in TeX."""
    if len(character) > 1:
        return [character]
    title, plain = unicodedata.name(character, ""), unicodedata.normalize("NFKC", character)
    if title.startswith(("SUPERSCRIPT", "SUBSCRIPT", "LATIN SUBSCRIPT")):
        return ["_" if "SUB" in title else "^", plain]
    if plain != character and len(plain) == 1:
        return [STANDARD[plain]] if plain in STANDARD else _plain(plain)
    name = ALPHABET.get(character.replace("ς", "σ"))
    return [f"\\{name}" if name in NAMED_LETTERS else character]


def filled_rows(tokens: Sequence[Token]) -> list[list[list[Token]]]:
    """The cells of each row that holds more than rules and spaces."""
    return [row for row in cells(tokens) if any(token.text not in _SILENT for cell in row for token in cell)]
