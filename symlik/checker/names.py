"""What a decorated letter stands for: a symbol, an observation, a sample mean or an estimate."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from symlik.latex.reading.syntax import EMPTY, Node

_ESTIMATE_TAGS = {"ML": "", "MLE": "", "ml": "", "mle": "", "MV": "", "MAP": "MAP", "map": "MAP"}
LIKELIHOODS = frozenset({"L", "calL", "lik", "Lik"})
LOG_LIKELIHOODS = frozenset({"ell", "l", "LL", "calL", "loglik"})
DENSITIES = frozenset({"p", "P", "f", "pi"})
_TRANSPOSES = (Node("name", "T"), Node("star", "\\top"))
OBSERVATIONS = frozenset("ij")  # subscripts that run over a sample, even where no sum binds them


class Name(NamedTuple):
    stem: str
    accent: str = ""  # hat, bar, tilde, star or bold
    subscript: Node = EMPTY
    tag: str = ""  # of an estimate: MAP, or the author's own mark
    primes: int = 0

    @property
    def plain(self) -> str:
        """Without its accent: the problem's mu0 for \\mu_0."""
        label = self.subscript.label
        return self.stem + (label if label.isdigit() or not label else "_" + label)

    def as_entry(self, indices: Container[str]) -> Name:
        """x_{1,i} and x_{1i} are entries of a sample x1."""
        parts = self.subscript.args if self.subscript.kind in ("term", "group") else ()
        if len(parts) != 2 or parts[0].kind not in ("number", "name") or parts[0].text in OBSERVATIONS:
            return self
        is_entry = parts[1].kind == "name" and parts[1].text in indices
        return self._replace(stem=self._replace(subscript=parts[0]).plain, subscript=parts[1]) if is_entry else self

    @property
    def is_estimate(self) -> bool:
        return self.accent in ("hat", "tilde", "star")


def name_of(node: Node) -> Name | None:
    if node.kind == "name":
        return Name(node.text)
    base = name_of(node.args[0]) if node.kind in ("accent", "sub", "sup", "prime") else None
    if base is None:
        return None
    if node.kind == "prime":
        return base._replace(primes=len(node.text))
    if node.kind == "accent":
        return base if node.text == "bold" and base.accent else base._replace(accent=node.text)
    script = node.args[1]
    if script.label in _ESTIMATE_TAGS and not (base.stem in ("tau", "gamma", "eta") and not base.accent):
        return base._replace(accent=base.accent or "hat", tag=_ESTIMATE_TAGS[script.label])
    if node.kind == "sub":
        parts = script.args if script.kind == "group" and script.text == " , " else ()
        if parts and parts[-1].label in _ESTIMATE_TAGS:
            return base._replace(accent="hat", subscript=parts[0], tag=_ESTIMATE_TAGS[parts[-1].label])
        if base.accent in ("hat", "bar") and base.stem != "G" and script in (Node("name", "n"), Node("name", "N")):
            return base
        return base._replace(subscript=script) if base.subscript is EMPTY else base._replace(tag=script.label)
    if script == Node("star", "*"):
        return base._replace(accent=base.accent or "star")
    if (
        script.kind == "group"
        and script.text == "()"
        and script.args[0].text in tuple("ijkn")
        and base.subscript is EMPTY
    ):
        return base._replace(subscript=script.args[0])
    return None


def with_accent_inside(node: Node) -> Node:
    """A hat over sigma^2 is read as the square of sigma-hat."""
    if node.kind in ("accent", "sub") and name_of(node) is None:
        inner = with_accent_inside(node.args[0])
        if inner.kind == "sup" and name_of(inner.args[0]) and (node.text != "bar"):
            return Node("sup", "", (Node(node.kind, node.text, (inner.args[0], *node.args[1:])), inner.args[1]))
    return node


def is_transpose(node: Node) -> bool:
    return node.kind == "sup" and node.args[1] in _TRANSPOSES


@dataclass
class Survey:
    """What has to be known of a stretch of the document before its first formula is read."""

    sizes: dict[str, Node | None] = field(default_factory=dict)  # each sample, and the upper limit of its sums
    indices: set[str] = field(default_factory=lambda: set(OBSERVATIONS))
    matrices: set[str] = field(default_factory=set)
    has_spreads: bool = False  # whether the words speak of a sample variance or covariance
    has_gamma_cdf: bool = False  # whether they explain G_a(x)
    has_beta_cdf: bool = False  # or I_x(a, b)
    named: set[str] = field(default_factory=set)  # the symbols that are given a formula somewhere

    @staticmethod
    def of(trees: Iterable[Node], words: str) -> Survey:
        survey = Survey()
        survey.has_spreads = re.search(r"sample (co)?variance", words) is not None
        survey.has_gamma_cdf = re.search(r"gamma distribution (function|with shape)", words) is not None
        survey.has_beta_cdf = re.search(r"distribution function|quantile of|incomplete beta", words) is not None
        for tree in trees:
            survey._take(tree)
        return survey

    def _take(self, tree: Node) -> None:
        nodes = list(tree.walk())
        limits: dict[str, Node | None] = dict.fromkeys(OBSERVATIONS)
        for node in nodes:
            if node.kind == "operator" and node.text in ("sum", "prod") and (index := index_of(node)):
                limits[index] = node.args[1] if node.args[1] is not EMPTY else limits.get(index)
        for node in nodes:
            name = name_of(node) if node.kind in ("sub", "sup") else None
            name = name and name.as_entry(limits)
            if name and name.subscript.kind == "name" and name.subscript.text in limits and name.accent != "bar":
                self.sizes[name.stem] = self.sizes.get(name.stem) or limits[name.subscript.text]
                self.indices.add(name.subscript.text)
            elif name and name.subscript.text == "()":
                self.sizes.setdefault(name.stem, None)
        flipped = [node.args[0] for node in nodes if is_transpose(node) and node.args[0].kind != "number"]
        for row in (node.args for node in nodes if node.kind == "term"):
            self.sizes |= {
                b.text: None
                for a, b in pairwise(row)
                if is_transpose(a)
                and a.args[0] == b
                and b.text.islower()
                and len(b.text) == 1
                and b.text not in self.sizes
            }
        if flipped and not all(name_of(node) and node.label.islower() and len(node.label) == 1 for node in flipped):
            self.matrices |= {node.text for node in nodes if node.kind == "name" and node.text[0].isupper()} - set(
                "TPELN"
            )
            self.matrices |= {name.stem for node in flipped if (name := name_of(node))}
            self.matrices -= {"LL", "Gamma", "Var", "calN", "calL"}


def index_of(operator: Node) -> str | None:
    """The variable under a sum, a product or a maximum."""
    below = operator.args[0]
    names = [part for part in (below.args if below.kind == "relation" else (below,)) if part.kind == "name"]
    return names[0].text if names else None
