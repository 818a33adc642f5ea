"""The mathematical commands that symlik can measure and spell out. They are also the only ones that it lets through
from an author's text: each is harmless, and works in KaTeX and with amsmath and amssymb."""


def _table(entries: str) -> dict[str, str]:
    words = entries.split()
    return {"\\" + name: text for name, text in zip(words[::2], words[1::2], strict=True)}


_GREEK = _table("""
    alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ lambda λ mu μ
    nu ν xi ξ pi π rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
""")
GREEK = frozenset(command[1:] for command in _GREEK)
LETTERS = _GREEK | _table("""
    ell ℓ infty ∞ partial ∂ nabla ∇ emptyset ∅ varnothing ∅ dots … ldots … cdots ⋯ vdots ⋮ ddots ⋱ prime ′ top ⊤
    forall ∀ exists ∃ neg ¬ hbar ħ dagger † checkmark ✓ square □ blacksquare ■ angle ∠ % % $ $ # # & & _ _
    nearrow ↗ searrow ↘ uparrow ↑ downarrow ↓ | ‖ vert | Vert ‖ backslash \\
""")
IMPLICATIONS = _table("""
    iff ⟺ implies ⟹ impliedby ⟸ Longleftrightarrow ⟺ Longrightarrow ⟹ Leftrightarrow ⇔ Rightarrow ⇒ Leftarrow ⇐
""")
EQUALITIES = {"=": "="} | _table("approx ≈ propto ∝ equiv ≡ simeq ≃ doteq ≐ triangleq ≜")
RELATIONS = {"<": "<", ">": ">", ":": ":"} | IMPLICATIONS | EQUALITIES
RELATIONS |= _table("""
    le ≤ leq ≤ leqslant ≤ ge ≥ geq ≥ geqslant ≥ ne ≠ neq ≠ lt < gt > ll ≪ gg ≫ sim ~ in ∈ notin ∉ subset ⊂ subseteq ⊆
    supset ⊃ supseteq ⊇ to → rightarrow → longrightarrow ⟶ leftarrow ← gets ← mapsto ↦ mid | gtrless ≷ lessgtr ≶ perp ⊥
""")
OPERATIONS = {"+": "+", "-": "-", "*": "*"}
OPERATIONS |= _table("""
    pm ± mp ∓ cdot · times × div ÷ cup ∪ cap ∩ setminus ∖ circ ∘ ast ∗ star ⋆ wedge ∧ land ∧ vee ∨ lor ∨ oplus ⊕
    bmod mod
""")
OPENERS = {"(": "(", "[": "["} | _table("{ { lbrace { lfloor ⌊ lceil ⌈ langle ⟨ lvert | lVert ‖")
CLOSERS = {")": ")", "]": "]"} | _table("} } rbrace } rfloor ⌋ rceil ⌉ rangle ⟩ rvert | rVert ‖")
OPERATORS = _table("sum Σ prod Π int ∫ iint ∬ bigcup ⋃ bigcap ⋂")
WITH_LIMITS = {"\\" + name: name for name in ("max", "min", "sup", "inf", "lim", "limsup", "liminf", "det", "Pr")}
FUNCTIONS = WITH_LIMITS | {
    "\\" + name: name
    for name in ("ln", "log", "exp", "arg", "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh")
}
SYMBOLS = LETTERS | RELATIONS | OPERATIONS | OPENERS | CLOSERS | OPERATORS | FUNCTIONS

SPACES = {r"\!": -0.17, r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, "\\ ": 0.33, "~": 0.33, r"\quad": 1.0, r"\qquad": 2.0}
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))
SILENT = SIZES | {r"\displaystyle", r"\textstyle", r"\limits", r"\nolimits", r"\nonumber", r"\notag"}

ACCENTS = {
    **dict.fromkeys((r"\hat", r"\widehat"), "\u0302"),
    **dict.fromkeys((r"\bar", r"\overline"), "\u0304"),
    **dict.fromkeys((r"\tilde", r"\widetilde"), "\u0303"),
    r"\dot": "\u0307",
    r"\ddot": "\u0308",
    r"\vec": "\u20d7",
}
FONTS = frozenset(rf"\math{font}" for font in ("rm", "bf", "it", "sf", "tt", "bb", "cal", "frak")) | {r"\boldsymbol"}
WRAPPERS = FONTS | {r"\boxed", r"\underline", r"\underbrace", r"\overbrace", r"\mathrel", r"\mathop", r"\substack"}
NAMED = frozenset({r"\operatorname", r"\operatorname*"})
TEXTS = frozenset({r"\text", r"\textrm", r"\textbf", r"\textit", r"\texttt"})
FRACTIONS = frozenset({r"\frac", r"\tfrac", r"\dfrac"})
BINOMIALS = frozenset({r"\binom", r"\tbinom", r"\dbinom"})
STACKS = frozenset({r"\overset", r"\underset", r"\stackrel"})
ARGUMENTS = dict.fromkeys((*ACCENTS, *WRAPPERS, *NAMED, r"\sqrt"), 1) | dict.fromkeys(FRACTIONS | BINOMIALS | STACKS, 2)
ENVIRONMENTS = frozenset({"cases", "aligned", "gathered", "array", "matrix", "pmatrix", "bmatrix", "vmatrix"})

# The command for a character that is typed as itself.
SPELLINGS = {text: command for command, text in reversed(SYMBOLS.items()) if not text.isascii()}
SPELLINGS |= {"−": "-", "µ": r"\mu", "∑": r"\sum", "∏": r"\prod", "√": r"\surd", "∼": r"\sim", "′": "{}'"}
SPELLINGS |= {"ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}", "ℕ": r"\mathbb{N}"}
SPELLINGS |= {mark: f"{{}}^{digit}" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
SPELLINGS |= {mark: f"{{}}_{digit}" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")}
