"""Rules that are fitted to a goal other than a size: equal risks, or the value of an error that fixes a constant."""

from functools import partial

from symlik.inference.decide.criteria import GIVEN
from symlik.inference.decide.record import Line, RuleCase
from symlik.inference.decide.regions import half_line
from symlik.inference.decide.values import goal_of
from symlik.kernel.algebra.rewrite import substitute
from symlik.kernel.claims import Equal
from symlik.kernel.expr import ONE, Expr
from symlik.kernel.expr.conditions import TRUE, eq, negate
from symlik.kernel.prover.cases import without_splits
from symlik.kernel.prover.facts import Facts
from symlik.simplify.piecewise import resolved
from symlik.writeup.document import literal
from symlik.writeup.passages.decide.errors import laws_in_words
from symlik.writeup.passages.decide.inequalities import by_its_size, crossings
from symlik.writeup.passages.decide.opening import risks
from symlik.writeup.passages.decide.page import BAYES_RULE, FALSE_ALARM, MISS, DecisionPage
from symlik.writeup.passages.decide.sizes import open_fit, size_of
from symlik.writeup.passages.phrases import listed, unproved

_LONGEST_FORMULA = 40


def equalise(page: DecisionPage, case: RuleCase, line: Line) -> str:
    """It returns the words that lead into the rule, if the argument calls for any."""
    level, half = open_fit(page, case, line), half_line(case.intervals)
    if level.unknown is not None and level.value is not None and level.shape is not None:
        c, value, laws = level.unknown, page.defines(level.value), laws_in_words(page, case.argument)
        if not page.is_full and "root" not in value.ops:
            page.say("It makes the two risks equal." * page.argues)
            return ""
        if value.op == "root" and value.free:  # it has no digits, so it goes by this name alone
            page.tex = page.tex.naming({value: page.tex(c)})
        page.say("@So we take the region @, and choose @ to make the risks equal:", laws, level.shape, c)
        events = page.chance(level.shape, 0), page.chance(negate(level.shape), 1)
        solved = [rf"{page.tex(c)} \approx {digits}" for digits in page.in_decimals([value], 5).values()]
        solved = solved if "root" in value.ops else [f"{page.tex(c)} {page.value(value)}"]
        page.display("@.", " = ".join(risks(page, *events)))
        for solution in solved:
            page.say("This holds at $@$.", solution)
        page.explain()
    elif level.unknown is not None and (points := crossings(page, case, line, level.ratio)):
        unknown = listed([page.prose("@", root) for root in page.roots if root.free])
        how = f", for a value of {unknown} that is found numerically" if unknown else ""
        page.say("The risks are equal when the region ends at @@.", listed([f"${point}$" for point in points]), how)
    elif half is not None and (region := by_its_size(page, case)) and case.argument.named:
        sides = risks(page, page.chance(region, 0), page.chance(case.argument.named.events[1], 1))
        extreme = "least" if half.side > 0 else "greatest"
        page.say(r"Let @ be the @ integer for which $@ \le @$.", case.argument.named.symbol, extreme, *sides)
    elif level.next_region is not None and level.next_region.args:
        page.aside("With the next larger region, @, the risk under $H_0$ would be the greater.", level.next_region)
    return ""


def _short(page: DecisionPage, e: Expr) -> str:
    """LaTeX for a relation and a value. Empty for a long formula."""
    return page.value(e, formula=False) if page.number(e) is not None or page.length(e) <= _LONGEST_FORMULA else ""


def state_risk(page: DecisionPage, case: RuleCase) -> None:
    if case.minimax is None:
        return
    (risk, prior), found, named = case.minimax, case.randomisation, case.argument.named
    page.paragraph("**The minimax risk.**" if case.guard is TRUE and page.is_full else "")
    if found is not None:
        where = "" if found.on is TRUE else f" also when {page.words(found.on)},"
        if named is not None and case.statistic is not None and (half := half_line(case.intervals)):
            where = page.prose(" also when @,", eq(case.statistic, named.symbol - half.side))
        chance, letter = _short(page, page.cites_chance(found.probability)), page.letters("chance", r"\gamma", r"\rho")
        chance = f"probability ${letter} {chance}$" if chance else "the right probability"
        page.say("The two risks are equal if we <<declare $H_1$>>@ with @.", where, chance)
    letter = page.letters("risk", "R", r"\mathcal{R}")
    if value := _short(page, page.defines(risk)):
        page.say(
            page.in_detail("The larger risk is then $@ @$, and no rule has a smaller.", "The risk is $@ @$."),
            letter,
            value,
        )
    if page.is_full and named is None and (value := _short(page, prior)):
        (false_alarm, miss), level = page.problem.costs or (ONE, ONE), case.argument.level
        if level is not None and prior is not ONE:
            page.cites(BAYES_RULE, Equal(prior * false_alarm, level.ratio * (1 - prior) * miss))
        page.say("It is a Bayes rule for the prior $@ @$, which is least favourable.", page.prior(0), value)


def state_solution(page: DecisionPage, c: Expr) -> None:
    side, goal = goal_of(page.problem)
    page.paragraph("@We need", page.in_detail(page.prose("**Solving for @.** ", c)))
    (own, *others), first = (page.record.unsolved or page.record).shown, page.record.cases[0]
    if (
        page.is_full
        and page.criterion is GIVEN
        and side == 0
        and first.solved
        and not (others or page.record.cases[1:])
    ):
        with page.supposing(*[r.condition for r in page.record.requirements if not r.condition.has(c)]):
            page.cites_chance(goal)
            page.display("@ = @ = @.", FALSE_ALARM, size_of(page, own, c, first.solved, own.region), goal)
    else:
        page.say("$@ = @$.", (FALSE_ALARM, MISS)[side], goal)
    known = (page.record.unsolved or page.record).requirements
    needs = [r.condition for r in page.record.requirements if r not in known]
    for need in [need for need in needs if page.record.observed.isdisjoint(need.free)]:
        page.say("That is possible if and only if @.", page.words(need))
        page.suppose(need)
    for case in page.record.cases:
        if case.solved is None:
            page.add(unproved(literal(case.unproved or "")))
            continue
        with page.supposing(case.guard):
            _state_value(page, case, c, case.solved)


def _state_value(page: DecisionPage, case: RuleCase, c: Expr, value: Expr) -> None:
    (side, goal), number = goal_of(page.problem), page.number(value)
    for own in page.record.shown:
        if own.errors is not None:
            meets = Equal(substitute(own.errors[side], {c: value}), goal)
            page.cites("the intermediate value theorem", meets, substitute(own.guard, {c: value}))
    lead = f"If {page.words(case.guard)}, this" if page.record.cases[1:] else "This"
    if "root" in value.ops and number is None:
        page.say("@ equation is solved for @ numerically.", lead, c)
        return
    page.say("@ holds for", lead)
    about = "" if number is None else f" {page.equals(number, 5)}"
    page.boxed("@@@.", c, "" if "root" in value.ops or value.op == "num" else f" = {page.show(value)}", about)
    miss = case.errors and without_splits(Facts.of(page.given), partial(resolved, case.errors.miss))
    if miss is not None and side == 0 and "cases" not in miss.ops and (other := _short(page, page.cites_chance(miss))):
        page.say("Then $@ @$.", MISS, other)
    page.explain()
