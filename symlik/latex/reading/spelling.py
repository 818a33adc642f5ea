"""One spelling for each thing in a formula: sizes, spaces, colours and labels go, and synonyms merge."""

import unicodedata
from collections.abc import Sequence

from symlik.latex.reading.tokens import PARAGRAPH, Token, argument, past_option, word, words_in

GREEK = words_in(
    """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
    psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell """
)
TEXTS = frozenset({"\\text", "\\intertext"})

_SYNONYMS = {
    "\\frac": r"\dfrac \tfrac \cfrac",
    "\\binom": r"\dbinom \tbinom",
    "\\le": r"\leq \leqslant \leqq ≤ ⩽",
    "\\ge": r"\geq \geqslant \geqq ≥ ⩾",
    "\\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    "-": "− – ‐",
    "'": r"\prime ′ ’",
    "*": r"\ast \star ∗",
    "\\cdot": r"\times × · ⋅",
    "/": r"\div ÷ \slash",
    "\\approx": r"\simeq \cong \doteq \approxeq ≈",
    "\\propto": r"\varpropto ∝",
    "\\gtrless": r"\gtreqless \gtreqqless ≷",
    "\\lessgtr": r"\lesseqgtr \lesseqqgtr ≶",
    ":=": r"\coloneqq \coloneq \triangleq \defeq ≔",
    "=:": r"\eqqcolon",
    "\\implies": r"\Rightarrow \Longrightarrow \therefore \leadsto ⇒ ⟹ ∴",
    "\\impliedby": r"\Leftarrow \Longleftarrow",
    "\\iff": r"\Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow ⇔ ⟺",
    "\\to": r"\rightarrow \longrightarrow \downarrow \uparrow →",
    "\\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \vdots …",
    "\\{": r"\lbrace",
    "\\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "|": r"\vert",
    "\\|": r"\Vert \lVert \rVert",
    "\\mid": "∣",
    ":": r"\colon",
    "\\quad": r"\qquad \hfill",
    "\\\\": r"\cr \newline",
    "\\hat": r"\widehat",
    "\\bar": r"\overline",
    "\\tilde": r"\widetilde",
    "\\log": r"\ln",
    "\\text": r"\textrm \textit \textbf \textnormal \textsf \texttt \textup \textsc \mbox \hbox \emph",
    "\\intertext": r"\shortintertext",
    "\\mathrm": r"\operatorname \mathit \mathsf \mathtt",
    "\\mathbf": r"\boldsymbol \bm \vec \pmb \underline",
    "\\mathbb": r"\mathbbm \mathds \Bbb",
    "\\mathcal": r"\mathscr \mathfrak",
    "\\overset": r"\stackrel",
    "\\epsilon": r"\varepsilon",
    "\\theta": r"\vartheta",
    "\\phi": r"\varphi",
    "\\rho": r"\varrho",
    "\\ell": "ℓ",
    "\\sum": "∑",
    "\\prod": "∏",
    "\\int": "∫",
    "\\infty": "∞",
    "\\partial": "∂",
    "\\sim": "∼",
    "\\in": "∈",
    "\\pm": "±",
    "\\top": r"\intercal",
    "\\land": r"\wedge",
    "\\lor": r"\vee",
    "\\lambda": "λ",
    "\\mu": "µ",
    "P": r"\Pr",
}
_STANDARD = {other: usual for usual, others in _SYNONYMS.items() for other in others.split()}
_PAIRS = {("<", "="): "\\le", (">", "="): "\\ge", (":", "="): ":=", ("=", ":"): "=:", ("\\not", "="): "\\ne"}
_PAIRS |= {("=", ">"): "\\implies", ("\\le", ">"): "\\iff", (".", "."): "\\dots", ("\\dots", "."): "\\dots"}
_SILENT = words_in(
    r"""\, \; \: \! \> ~ \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \thinspace
    \enspace \medspace \thickspace \allowbreak \qedhere \qed \square \blacksquare \checkmark \mathstrut
    \strut \relax \hline \small \large \Large \normalsize \footnotesize \scriptsize \displaybreak \mathop
    \mathrel \mathbin \mathord \toprule \midrule \bottomrule \boxed \fbox \lefteqn \smash \mathclap
    \shoveleft \shoveright \cancel \bcancel \underbracket \/ \- \centering """
) | {" ", PARAGRAPH, "\u200b", "\ufeff"}
_UNWRAPPED = words_in(r"\boxed \fbox \lefteqn \shoveleft \shoveright \mathrel \mathbin")
_SILENT_WITH_ARGUMENT = words_in(r"\label \tag \hspace \vspace \phantom \vphantom \hphantom \color \textcolor")
_SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))
_OLD_FONTS = {"\\rm": "\\mathrm", "\\cal": "\\mathcal", "\\bf": "\\mathbf", "\\it": "\\mathrm"}
_BARS = {"\\left": "\\lvert", "\\right": "\\rvert", "\\middle": "\\mid"}


def standardise(tokens: Sequence[Token]) -> list[Token]:
    """Spaces survive only inside \\text. A row of `align` keeps its & and \\\\."""
    done: list[Token] = []
    unwanted: set[int] = set()  # the braces of \boxed and its kin, whose contents are part of the row
    at = 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        text = _STANDARD.get(token.text, token.text)
        if text in _UNWRAPPED:
            inside, after = argument(tokens, at)
            unwanted |= {after - len(inside) - 2, after - 1} if tokens[after - 1].text == "}" else set()
        if text in _SILENT or at - 1 in unwanted or text[0] == "%" or text in _SIZES:
            continue
        if text in _SILENT_WITH_ARGUMENT:
            at = argument(tokens, past_option(tokens, at))[1]
        elif text in TEXTS:
            inside, at = argument(tokens, at)
            done += [token.respelt(text), token.respelt("{"), *inside, token.respelt("}")]
        elif text in _BARS:
            inside, at = argument(tokens, at)
            bracket = _STANDARD.get(inside[0].text, inside[0].text) if inside else "."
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
    name, plain = unicodedata.name(character, ""), unicodedata.normalize("NFKC", character)
    if name.startswith(("SUPERSCRIPT", "SUBSCRIPT", "LATIN SUBSCRIPT")):
        return ["_" if "SUB" in name else "^", plain]
    if plain != character and len(plain) == 1:
        return [_STANDARD[plain]] if plain in _STANDARD else _plain(plain)
    letter = name.rpartition(" ")[2]
    letter = letter.capitalize() if "CAPITAL" in name else letter.lower()
    return [f"\\{letter}" if name.startswith("GREEK") and letter in GREEK else character]


def environment_end(tokens: Sequence[Token], at: int) -> tuple[int, int]:
    """Where the body that starts at `at` ends, and the position after its \\end{...}."""
    depth = 1
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "\\begin") - (tokens[end].text == "\\end")
        if depth == 0:
            return end, word(tokens, end + 1)[1]
    return len(tokens), len(tokens)


def cells(tokens: Sequence[Token]) -> list[list[list[Token]]]:
    """The body of a table, a matrix or `cases`, by row and column."""
    rows: list[list[list[Token]]] = [[[]]]
    depth = 0
    for token in tokens:
        depth += (token.text in ("{", "\\begin", "\\(")) - (token.text in ("}", "\\end", "\\)"))
        if depth == 0 and token.text == "\\\\":
            rows.append([[]])
        elif depth == 0 and token.text == "&":
            rows[-1].append([])
        else:
            rows[-1][-1].append(token)
    return [row for row in rows if any(token.text not in _SILENT for cell in row for token in cell)]
