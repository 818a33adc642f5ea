"""A model as it was stated, and the step from there to the density of what is observed."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from symlik.kernel.algebra.calculus import domain
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.claims import Equal
from symlik.kernel.expr import ONE, Expr, add, mul, node
from symlik.kernel.expr.conditions import all_of
from symlik.kernel.functions import aggregate
from symlik.models.laws.densities import interior
from symlik.models.statement import Origin, Statement, depends, names_of
from symlik.writeup.notation import applied, ordered_product, ordered_sum
from symlik.writeup.passages.phrases import models
from symlik.writeup.passages.phrases.conditions import in_words, listed

if TYPE_CHECKING:
    from symlik.writeup.passages.context import Context

_LAWS = "the laws of statistics"


class FromParts:
    """Of one statement. `left` is LaTeX for its density's name."""

    def __init__(self, page: "Context", statement: Statement, origin: Origin, lead: str, left: str, capitals: bool):
        self.page, self.statement, self.origin, self.lead, self.left = page, statement, origin, lead, left
        self.capitals, self.first = capitals, origin.parts[0]
        self.random = (
            page.tex.random(*statement.variables, *[x for s in origin.parts for x in s.variables])
            if capitals
            else page.tex
        )
        own = [
            s.for_each(s.space) for s in (*origin.parts, statement) if s.space.free.isdisjoint(names_of(origin.parts))
        ]
        inside = statement.support if statement.discrete else interior(statement.support)
        self.where = all_of(*own, statement.space, inside, domain(statement.density))

    def state(self) -> None:
        _RULES.get(self.origin.rule, FromParts._from_parts)(self)
        self.page.explain(self.statement.density)

    def _density(self, *middle: Expr) -> None:
        models.state_density(self.page, self.statement, self.left, *middle)

    def _each(self) -> str:
        """Markup for the subject of a sentence about one term."""
        return f"${models.sample_of(replace(self.statement, size=None), self.random)}$"

    def _open(self, clause: str) -> None:
        if self.statement.size is None:
            self.page.say("@ @ @", self.lead, self._each(), clause)
        else:
            terms = models.sample_of(self.statement, self.random)
            self.page.say("@ $@$ are independent, and each @", self.lead, terms, clause)

    def _law(self, part: Statement) -> str:
        """A noun for a distribution inside another."""
        page, tex = self.page, self.page.tex
        if part.arguments:
            return f"${models.law(part, tex)}$"
        if len(part.entries) == 1:
            return page.prose("a point mass at @", part.entries[0][0])
        if part.entries:
            return "the table " + listed([page.prose("$@ \\mapsto @$", value, p) for value, p in part.entries])
        support = models.support_of(part, tex)
        kind = "mass function" if part.discrete else "density"
        return page.prose("the @ @", kind, part.density) + (f" for ${support}$" if support else "")

    def _truncated(self) -> None:
        self._open(f"follows {self._law(self.first)}, given that {in_words(self.origin.event, self.random)}.")
        self.page.say("Dividing by the probability of that event gives")
        self._density()

    def _mixture(self) -> None:
        pairs = zip(self.origin.parts, self.origin.factors, strict=True)
        ways = [self.page.prose("@ with probability @", self._law(part), weight) for part, weight in pairs]
        self._open(f"comes from {listed(ways)}.")
        self.page.say("By the law of total probability,")
        self._density()

    def _constant(self) -> None:
        self._open(f"has {self._law(self.first)}.")
        for c, value in self.origin.definitions:
            self.page.say("Its @ is $1$ only if $@ = @$, so", "sum" if self.first.discrete else "integral", c, value)
        self._density()

    def _censored(self) -> None:
        page, (a, *others) = self.page, self.statement.variables
        if not others:
            models.state_model(page, [self.first], self.lead)
            return
        page.say("@ the lifetimes are independent, and each follows @.", self.lead, self._law(self.first))
        page.say("One is known only to lie in $(@, @]$, and contributes the probability of that;", a, others[0])
        page.say(
            "if $@ = @$ it is exact, and contributes its @. So",
            a,
            others[0],
            "mass" if self.first.discrete else "density",
        )
        self._density()

    def _state_parts(self) -> None:
        page, parts = self.page, self.origin.parts
        for position, part in enumerate(parts):
            parents = [page.prose("@", x) for other in parts if depends(part, other) for x in other.variables]
            lead = f"Given {listed(parents)}," if parents else "Independently of this," if position else self.lead
            if part.arguments:
                one = replace(part, size=None) if parents and any(s.size for s in parts if depends(part, s)) else part
                page.say("@ @.", lead, models.distributed(replace(one, origin=None), page.tex))
            else:
                models.state_model(page, [part], lead, f"{self.random(node('sym', (), part.variables[0].value))}")

    def _chain(self) -> None:
        self._state_parts()
        self.page.say("Together," if self.origin.parts[1:] else "With one factor for each state that it may come from,")
        self._density()

    def _from_parts(self) -> None:
        page, origin, statement = self.page, self.origin, self.statement
        self._state_parts()
        defined = [
            f"${self.random(y)} = {self.random.inline(models.signal_first(page.defines(g, domain(g)), origin.parts))}$"
            for y, g in origin.definitions
        ]
        stated = [f"${self.random(x)}$" for x in statement.variables if x not in dict(origin.definitions)]
        page.say("We observe @@.", "only " * (not defined), listed([*stated, *defined]))
        if origin.rule == "shared":
            self._shared()
            return
        is_closed = all(part.family == statement.family for part in origin.parts) and bool(statement.arguments)
        middle = [] if is_closed and (origin.rule == "map" or statement.family == "Normal") else self._step()
        if middle:
            self._density(*middle)
            page.say(f"That is, {self._drawn()}." if statement.arguments else "")
        elif statement.arguments:
            is_normal = is_closed and origin.parts[1:] and statement.family == "Normal"
            reason = "As a linear function of independent normal variables," if is_normal else "Then"
            page.say("@ @, so that", reason, self._drawn())
            self._density()
        else:
            page.say("Then")
            self._density()

    def _drawn(self) -> str:
        own = self.statement
        is_chain = not own.names.isdisjoint(self.page.tex.listing.lags)
        return models.distributed(replace(own, origin=None, size=own.size if is_chain else None), self.page.tex)

    def _step(self) -> list[Expr]:
        """After a sentence that leads up to it, the form that the density first takes."""
        page, origin, density = self.page, self.origin, self.statement.density
        if origin.operations:
            operation = origin.operations[0][0]
            page.cites(_LAWS, Equal(*origin.operations[0]), self.where)
            hidden = [x for x in (operation.index,) if operation.op in ("sum", "integral")] or self.first.variables
            verb = "Integrating" if operation.op == "integral" else "Summing"
            page.say("@ over the values of $@$ gives", verb, self.random(self._variable(hidden[0])))
            return [operation]
        x = self.first.variables[0]
        terms = [substitute(self.first.density, {x: back}) * slope for back, slope in origin.inverses]
        if origin.rule == "map" and terms and page.proves(Equal(add(*terms), density), self.where):
            name = f"{page.letters('density', 'f', 'g', 'h')}_{{{self.random(node('sym', (), x.value))}}}"
            backs = listed([page.prose("@", back) for back, _ in origin.inverses], "or")
            page.say("Then $@$ is @.", x, backs)
            page.say("With $@$ for the density of $@$, the change of variable gives", name, self.random(x))
            return [ordered_sum(*[ordered_product(slope, applied(name, back)) for back, slope in origin.inverses])]
        jacobian = mul(ONE, *[slope for _, slope in origin.inverses])
        if origin.rule == "joint" and origin.inverses and jacobian.free.isdisjoint(names_of(origin.parts)):
            page.say("The inverse of this map has the Jacobian @ in size.", page.defines(jacobian, domain(jacobian)))
        return []

    def _variable(self, index: Expr) -> Expr:
        """The hidden variable that an integral's own variable stands for."""
        hidden = [x for part in self.origin.parts for x in part.variables]
        return next((x for x in hidden if x.value == index.value), index)

    def _shared(self) -> None:
        page, statement = self.page, self.statement
        (own, factor), index, size = self.origin.factors, statement.index or ONE, statement.size or ONE
        shared = listed([f"${self.random(x)}$" for s in self.origin.parts if s.index is None for x in s.variables])
        page.say("These share @, so they are not independent.", shared)
        page.say(
            "Their joint @ is the mean, over @, of the one that they have given it:",
            "mass function" if statement.discrete else "density",
            shared,
        )
        product = aggregate("product", own, index, size)
        forms = [ordered_product(product, e) for e in (*[operation for operation, _ in self.origin.operations], factor)]
        for operation in self.origin.operations:
            page.cites(_LAWS, Equal(*operation), statement.for_each(self.where))
        page.defines(product * factor, statement.for_each(self.where))
        name = self.left.partition("(")[0]
        page.display("@(@) = @.", name, models.sample_of(statement, page.tex), " = ".join(map(page.tex, forms)))


_RULES: dict[str, Callable[[FromParts], None]] = {
    "truncated": FromParts._truncated,
    "mixture": FromParts._mixture,
    "constant": FromParts._constant,
    "censored": FromParts._censored,
    "chain": FromParts._chain,
}
