"""The context of a write-up: its page, its letters, and what is supposed where the text stands.

A passage may put a claim to the kernel under what is supposed, as in `page.proves(Holds(premise))`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from symlik.kernel.claims import Claim, prove
from symlik.kernel.expr import Expr
from symlik.kernel.expr.conditions import TRUE, all_of
from symlik.models.problem import Problem
from symlik.writeup.document import literal
from symlik.writeup.names import Names
from symlik.writeup.notation.symbols import accented, name_parts, script
from symlik.writeup.page import Page
from symlik.writeup.passages.phrases.notation import notation_for


class Context(Page):
    def __init__(self, problem: Problem, main: Sequence[Expr], observed: Iterable[str]) -> None:
        self.letters = Names(problem.names)
        accents = (r"\hat", r"\tilde", r"\check")
        tex = replace(
            notation_for(problem, *main),
            stems={name: self.letters.observation(name) for name in sorted(observed)},
            unbarred=frozenset(name for name in problem.samples if not self._may_carry(r"\bar", name)),
            accent=next((a for a in accents if all(self._may_carry(a, x.value) for x in main)), accents[0]),
        )
        super().__init__(tex, literal(problem.title))
        self.given = TRUE

    def _may_carry(self, accent: str, name: str) -> bool:
        stem, subscript = name_parts(name)
        return self.letters.is_free(accented(accent, stem) + script("_", subscript))

    def suppose(self, *conditions: Expr) -> None:
        """From here on. The text has to say so too, unless the problem does."""
        self.given = all_of(self.given, *conditions)

    def proves(self, claim: Claim) -> bool:
        """Whether the kernel proves it, under what is supposed."""
        return prove(claim, self.given) is not None
