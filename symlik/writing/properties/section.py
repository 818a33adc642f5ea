"""The notation and the sentences that the sections share."""

from collections.abc import Callable
from dataclasses import replace

from symlik.algebra.conditions import TRUE
from symlik.algebra.expr import INF, MINUS_INF, ZERO, Expr, node
from symlik.algebra.functions import INVERSES
from symlik.algebra.numbers import Point
from symlik.algebra.rewrite import transform
from symlik.derivation.properties import Lack
from symlik.errors import InputError, Unsolved
from symlik.estimation.properties import Properties
from symlik.models.laws import Account
from symlik.models.statement import Statement
from symlik.writing.document import literal
from symlik.writing.notation import Notation, symbols
from symlik.writing.page import Page
from symlik.writing.phrases import glossary, in_words, law, support_of

_SPECIAL = frozenset({"polygamma", "root", *INVERSES})
_INVERTED = {inverse: name for name, inverse in INVERSES.items()}
_REASONS = {
    "map": "By a change of variable,",
    "sum": "As a sum of independent terms,",
    "squares": "As a sum of squared residuals of a normal sample,",
    "excess": "Exponential terms have no memory, so",
}


class Section:
    def __init__(self, page: Page, properties: Properties, is_full: bool) -> None:
        self.page, self.properties, self.is_full = page, properties, is_full
        self.problem = problem = properties.record.problem
        kept = {e: name for e, name in page.tex.names.items() if e.op == "sum"}
        page.tex = replace(page.tex, names=kept | self._decimals())
        self.data = Point(
            {
                name: value
                for name, value in problem.data.items()
                if not any(x.value == name for x in problem.parameters)
            }
        )
        self._explained: set[str] = set()
        self._stated: set[Expr] = set()

    def _decimals(self) -> dict[Expr, str]:
        level = self.problem.level
        shares = () if level is None or level.op != "num" else (level, 1 - level, (1 - level) / 2, (1 + level) / 2)
        return {e: text for e in shares if e.value.denominator > 4 and (text := symbols.decimal(e.value, places=8))}

    @property
    def random(self) -> Notation:
        """With the observations as random variables."""
        return self.page.tex.random(*[variable for s in self.problem.model for variable in s.variables])

    def hat(self, target: Expr) -> str:
        return self.page.tex.hat(target, "MAP" if self.problem.prior else "")

    def words(self, condition: Expr) -> str:
        return in_words(condition, self.page.tex)

    def provided(self, guard: Expr) -> str:
        """To end a clause that leads to a formula."""
        return "" if guard is TRUE else f", if {self.words(guard)},"

    @property
    def percent(self) -> str:
        level = self.problem.level
        text = symbols.decimal(100 * level.value, places=6) if level is not None and level.op == "num" else None
        whole = str(100 * level.value) if level is not None and (100 * level).is_integer else text
        return rf"${whole}\%$" if whole else self.page.prose("level-@", level or "")

    def explain(self, *expressions: Expr) -> None:
        """Say what the special functions are, the first time that they appear."""
        used = {_INVERTED.get(op, op) for e in expressions for op in e.ops}
        new, self._explained = (_SPECIAL & used) - self._explained, self._explained | used
        self.page.say("@", glossary(*[node(op, (ZERO,) * 4) for op in new]))

    def state_lack(self, subject: str, lack: Lack, guard: Expr = TRUE) -> None:
        """`subject` is what has no value, as in "the variance"."""
        clause = (
            literal(lack.reason) if lack.kind == "absent" else f"{subject} could not be derived: {literal(lack.reason)}"
        )
        self.page.say("@.", capital(clause) if guard is TRUE else f"If {self.words(guard)}, {clause}")

    def has_stated(self, account: Account) -> bool:
        return account.statistic in self._stated

    def state_law(self, account: Account) -> None:
        """One or two sentences that give the distribution of a statistic."""
        page, tex, statement = self.page, self.random, account.statement
        if statement is None or account.rule == "given":
            return
        self._stated.add(account.statistic)
        if account.rule == "extreme":
            self._state_extreme(account, statement)
            return
        for part in account.parts if self.is_full and account.rule in ("sum", "excess") else ():
            if part.rule == "map" and part.statement is not None:
                page.say(r"By a change of variable, $@ \sim @$.", tex.inline(part.statistic), law(part.statement, tex))
        page.say(_REASONS.get(account.rule, "Here"))
        page.display(r"@ \sim @.", tex(account.statistic), law(statement, tex))

    def _state_extreme(self, account: Account, statement: Statement) -> None:
        page, tex, t = self.page, self.random, statement.variables[0]
        side = "below" if account.statistic.op == "greatest" else "above"
        page.say("The statistic $@$ is @ @ exactly when every term is. Differentiating that probability gives its density,",
                 tex.inline(account.statistic), side, t)  # fmt: skip
        support = support_of(replace(statement, support=open_ends(statement.support)), tex)
        page.display("@" + (r", \qquad @." if support else "@."), statement.density, support)

    def example(self, describe: Callable[[], str]) -> None:
        """A sentence of numbers, if the problem's data give them."""
        if self.problem.data:
            try:
                self.page.say("@", describe())
            except InputError:
                pass
            except Unsolved as error:
                self.page.say("For these data there is no value: @.", literal(str(error)))


def open_ends(support: Expr) -> Expr:
    return transform(support, lambda e: node({"le": "lt", "ge": "gt"}[e.op], e.args) if e.op in ("le", "ge") else e)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def value_in_words(value: Expr, tex: Notation) -> str:
    return "infinite" if value is INF else r"$-\infty$" if value is MINUS_INF else f"${tex.inline(value)}$"
