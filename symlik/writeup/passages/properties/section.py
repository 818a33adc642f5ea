"""The notation and the sentences that the sections share."""

from collections.abc import Callable
from dataclasses import replace

from symlik.inference.estimate.properties import Properties
from symlik.inference.estimate.properties.record import Lack, Statistic
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import INF, MINUS_INF, ONE, Expr
from symlik.kernel.expr.conditions import TRUE, all_of, conjuncts, gt, lt
from symlik.kernel.prover.numbers import Point
from symlik.models.laws import Account
from symlik.models.statement import Statement
from symlik.simplify.lengths import length
from symlik.writeup.document import literal
from symlik.writeup.notation import Notation, ratio, symbols, verbatim
from symlik.writeup.passages.context import Context
from symlik.writeup.passages.phrases import glossary, in_words, law, support_of

_LONG_INLINE = 14
_REASONS = {
    "map": "By a change of variable,",
    "sum": "As a sum of independent terms,",
    "excess": "Exponential terms have no memory, so",
}


class Section:
    def __init__(self, page: Context, properties: Properties, is_full: bool) -> None:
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
        self._letters: dict[Expr, str] = {}
        self._supposed: set[Expr] = set()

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

    def suppose(self, guard: Expr) -> None:
        """For the rest of the write-up."""
        if (new := self.unstated(guard)) is not TRUE:
            self.page.say("Suppose from now on that @.", self.words(new))
            self._supposed |= set(conjuncts(new))

    def unstated(self, guard: Expr) -> Expr:
        return all_of(*[condition for condition in conjuncts(guard) if condition not in self._supposed])

    def on(self, guard: Expr, clause: str) -> str:
        """The start of a sentence, with its condition if there is one."""
        guard = self.unstated(guard)
        return capital(clause) if guard is TRUE else f"If {self.words(guard)}, {clause}"

    @property
    def percent(self) -> str:
        level = self.problem.level
        text = symbols.decimal(100 * level.value, places=6) if level is not None and level.op == "num" else None
        whole = str(100 * level.value) if level is not None and (100 * level).is_integer else text
        return rf"${whole}\%$" if whole else self.page.prose("level-@", level or "")

    def explain(self, *expressions: Expr) -> None:
        """Say what the special functions are, the first time that they appear."""
        used = {"Q" if op == "Qinv" else op for e in expressions for op in e.ops} - {"indicator"}
        new, self._explained = used - self._explained, self._explained | used
        self.page.say("@", glossary(*new))

    def state_lack(self, subject: str, lack: Lack, guard: Expr = TRUE) -> None:
        """`subject` is what has no value, as in "the variance"."""
        clause = (
            literal(lack.reason) if lack.kind == "absent" else f"{subject} could not be derived: {literal(lack.reason)}"
        )
        self.page.say("@.", self.on(guard, clause))

    def name_of(self, statistic: Statistic) -> tuple[str, str]:
        """LaTeX for it as a random variable and for its value. All but a single observation get a letter."""
        if statistic.value.op == "sym":
            return self.random(statistic.value), self.page.tex(statistic.value)
        if statistic.value not in self._letters:
            taken = {name.lower() for name in self.problem.names} | set(self._letters.values())
            taken |= {name[0].lower() for name in self.page.tex.names.values()}
            usual = "w" if statistic.chi_squared else "m" * (statistic.account.rule == "extreme")
            free = next((letter for letter in usual + "swuvyzrq" if letter not in taken), None)
            self._letters[statistic.value] = free or f"s_{{{len(self._letters) + 1}}}"
        letter = self._letters[statistic.value]
        return capital(letter), letter

    def is_new(self, statistic: Statistic) -> bool:
        return statistic.value.op != "sym" and statistic.value not in self._letters

    def introduce(self, statistic: Statistic, lead: str = "Write") -> None:
        """Its name and its distribution, unless they have been given."""
        if not self.is_new(statistic):
            return
        page, account, name = self.page, statistic.account, self.name_of(statistic)[0]
        tex = self.random.naming({x: self.hat(x) for x in self.problem.parameters})
        if length(statistic.definition) > _LONG_INLINE:
            page.say("@", lead)
            page.display("@ = @.", name, tex(statistic.definition))
        else:
            page.say("@ $@ = @$.", lead, name, tex.inline(statistic.definition))
        if statistic.chi_squared is not None:
            freedom, variance = statistic.chi_squared
            page.say("For normal observations,")
            scaled = name if variance is ONE else page.tex(ratio(verbatim(name), variance))
            page.display(r"@ \sim \chi^2_{@}.", scaled, page.tex.inline(freedom))
        elif account.statement is not None and account.rule == "extreme":
            self._state_extreme(name, account, account.statement)
        elif account.statement is not None:
            self._state_named(name, account, account.statement)

    def _state_named(self, name: str, account: Account, statement: Statement) -> None:
        page, tex = self.page, self.random
        for part in account.parts if self.is_full and account.rule in ("sum", "excess") else ():
            if part.rule == "map" and part.statement is not None:
                page.say(r"By a change of variable, $@ \sim @$.", tex.inline(part.statistic), law(part.statement, tex))
        page.say(_REASONS.get(account.rule, "Then"))
        page.display(r"@ \sim @.", name, law(statement, tex))

    def _state_extreme(self, name: str, account: Account, statement: Statement) -> None:
        page, t = self.page, statement.variables[0]
        tex = page.tex.about(t).naming({t: name.lower()})
        side = "below" if account.statistic.op == "greatest" else "above"
        page.say("It is @ $@$ exactly when every term is.", side, tex(t))
        page.say("Multiplying their probabilities and differentiating gives its density,")
        bounds = [
            lt(*c.args) if c.args[1] is not t or c is not statement.support else gt(t, c.args[0])
            for c in conjuncts(statement.support)
        ]
        support = support_of(replace(statement, support=all_of(*bounds)), tex)
        page.display("f_{@}(@) = @@.", name, tex(t), tex(statement.density), support and rf", \qquad {support}")

    def example(self, describe: Callable[[], str]) -> None:
        """A sentence of numbers, if the problem's data give them."""
        if self.problem.data:
            try:
                self.page.say("@", describe())
            except InputError:
                pass
            except Unsolved as error:
                self.page.say("For these data there is no value: @.", literal(str(error)))


def punctuated(lines: list[str]) -> list[str]:
    return [line + "," for line in lines[:-1]] + [lines[-1] + "."]


def in_a_list(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def value_in_words(value: Expr, tex: Notation) -> str:
    return "infinite" if value is INF else r"$-\infty$" if value is MINUS_INF else f"${tex.inline(value)}$"
