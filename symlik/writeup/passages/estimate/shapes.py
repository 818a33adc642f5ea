"""A maximisation in words: how the function runs, and where that puts its supremum."""

from collections.abc import Sequence

from symlik.analysis.charts.cells import Interval
from symlik.analysis.maxima.records import Ascent, Choice, Peak
from symlik.kernel.expr import INF, Expr, add, split_coefficient
from symlik.kernel.expr.conditions import TRUE
from symlik.writeup.passages.estimate.conclusions import cite_trend
from symlik.writeup.passages.estimate.page import EstimatePage
from symlik.writeup.passages.phrases import listed

_VERBS = {1: "increases", -1: "decreases", 0: "is constant"}


def trend(ascent: Ascent) -> str:
    """A predicate, such as "decreases throughout". Empty if the shape is not a simple one."""
    signs = ascent.runs
    if len(ascent.domain) != 1 or not 1 <= len(signs) <= 2 or (len(signs) == 2 and 0 in signs):
        return ""
    if len(signs) == 2 and ascent.method in ("ratio", "rounded"):
        return ""  # one of the two runs may hold no step from an integer to the next
    if len(signs) == 2:
        return "rises and then falls," if signs[0] > 0 else "falls and then rises,"
    return _VERBS[signs[0]] + (" throughout" if signs[0] else "")


def equation_of(value: Expr, page: EstimatePage, hatted: bool = False, inline: bool = False) -> str:
    """LaTeX for the equation that a `root` solves, with the unknown on the left."""
    rising, x = value.body, value.index
    moving = add(*[term for term in rising.terms if term.has(x)])
    sides = (moving, moving - rising)
    if sum(split_coefficient(term)[0] < 0 for side in sides for term in side.terms) * 2 >= len(rising.terms):
        sides = (-sides[0], -sides[1])
    tex = page.tex

    def spelt(e: Expr) -> str:
        return page.hatted(e, inline) if hatted else tex.inline(e) if inline else tex(e)

    # Where the likelihood changes its formula, the equation may have other solutions, which mean nothing.
    has_pieces = any(part.op == "cases" and part.has(x) for part in page.record.objective.height.walk())
    stretch = Interval(value.low, value.high, False, False).condition(x) if has_pieces else TRUE
    return " = ".join(map(spelt, sides)) + ("" if stretch is TRUE else rf", \quad {spelt(stretch)}")


def _placed(choice: Choice, page: EstimatePage) -> str:
    x = choice.variable
    if choice.span is not None:
        kind = "integer " if x in page.record.integers else ""
        return page.prose(f"every {kind}@", x) + _within(choice.span, x, page)
    if choice.value.op == "root" and choice.value not in page.tex.names:
        return f"the solution of ${equation_of(choice.value, page, inline=True)}$"
    return page.prose("$@ = @$", x, choice.value)


def _within(span: Interval, x: Expr, page: EstimatePage) -> str:
    return "" if span.condition(x) is TRUE else f" with {page.words(span.condition(x))}"


def place(peak: Peak, page: EstimatePage, own_only: bool = False) -> str:
    choices = peak.choices[: 1 if own_only else None]
    free = [_placed(choice, page) for choice in choices if choice.span]
    fixed = sorted((choice for choice in choices if not choice.span), key=lambda c: page.parameters.index(c.variable))
    return ", together with ".join(filter(None, [listed(free), listed([_placed(choice, page) for choice in fixed])]))


def approach(peak: Peak, page: EstimatePage) -> str:
    """Such as "as $v \\to 0$", with where the other parameters are meanwhile."""
    limits = [choice for choice in peak.choices if choice.is_limit] or peak.choices[:1]
    fixed = [c for c in peak.choices if c not in limits and c.span is None and "root" not in c.value.ops]
    text = "as " + listed([page.prose(r"$@ \to @$", c.variable, c.value) for c in limits])
    return text + (f" with {listed([_placed(c, page) for c in fixed])}" if fixed else "")


def among(peaks: Sequence[Peak], page: EstimatePage) -> str:
    """For peaks whose heights have still to be compared on the data."""
    places = [f"at {place(peak, page)}" if peak.attained else approach(peak, page) for peak in peaks]
    return ", or ".join(places) if len(page.parameters) > 1 else listed(places, "or")


def outcome(ascent: Ascent, page: EstimatePage, own_only: bool = False) -> str:
    """A predicate for the likelihood, such as "is largest at $p = 0$"."""
    if ascent.searches:
        return "has its maximum where a search on the data finds it"
    if not ascent.tied:
        return f"has its supremum {among(ascent.peaks, page)}, whichever gives it the greater value"
    peaks, first = ascent.peaks, ascent.peaks[0]
    if not first.attained and not (own_only and not first.choices[0].is_limit):
        shown = Peak(first.choices[:1], first.height) if own_only else first
        verb = "grows without bound" if first.height is INF else "approaches its supremum only"
        return f"{verb} {approach(shown, page)}"
    places = list(dict.fromkeys(place(peak, page, own_only) for peak in peaks))
    if len(places) == 1:
        return f"is largest {'for' if places[0].startswith('every') else 'at'} {places[0]}"
    return f"is largest at {listed([places[0], *[f'at {text}' for text in places[1:]]])}, which tie"


def behaviour(ascent: Ascent, page: EstimatePage, own_only: bool = False) -> str:
    """Such as "decreases throughout and is largest at $p = 0$"."""
    if ascent.searches or not ascent.tied:
        return outcome(ascent, page)
    shape, result = "" if page.may_jump else trend(ascent), outcome(ascent, page, own_only)
    if shape and len(page.parameters) == 1:
        cite_trend(page, ascent, ascent.runs)
    if ascent.runs == [0] and ascent.peaks[0].attained:
        return "is the same " + listed([f"for {place(peak, page, own_only)}" for peak in ascent.peaks])
    if not shape and len(ascent.domain) == 1 and ascent.domain[0].is_point and ascent.peaks[0].attained:
        return f"is positive only at {place(ascent.peaks[0], page, own_only)}"
    return f"{shape} and {result}" if shape and page.is_full and not result.startswith("grows") else result
