"""The write-up of a test of a linear hypothesis."""

from contextlib import suppress
from typing import Any

from symlik.inference.matrices.regression import Regression
from symlik.inference.matrices.tests import LinearTest, MatrixTest, RegressionTest
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import HALF
from symlik.kernel.expr.conditions import all_of, le
from symlik.kernel.matrices import Matrix
from symlik.kernel.matrices.normal import normal
from symlik.writeup.passages.matrices.estimates import state_concavity, state_fit, suppose_full_rank
from symlik.writeup.passages.matrices.page import LAWS, MatrixPage

# The letter of a statistic, its law, and the letter of that law's upper points.
_FAMILIES = {
    "F": ("F", "F_{@}", "F"),
    "ChiSquared": ("W", r"\chi^2_{@}", r"\chi^2"),
    "StudentT": ("t", "t_{@}", "t"),
    "Normal": ("z", r"\mathcal{N}(0, 1)@", "z"),
}
_STATISTICS = {
    "glrt": r"twice the fall in the greatest $\ell$, when the null is imposed",
    "wald": "the squared gap in the null at the estimate, in units of its covariance there",
    "score": "the squared gradient at the estimate under the null, in units of the information there",
}


def _open(page: MatrixPage, record: MatrixTest) -> None:
    problem = record.problem
    against = f" against $H_1$: {page.words(problem.alternative)}" if problem.alternative else ""
    page.say("We test $H_0$: @@.", page.words(all_of(*problem.null)), against)


def state_linear_test(page: MatrixPage, record: LinearTest, at: Any) -> None:
    fit, (left, right, value) = record.fit, record.constraint
    _open(page, record)
    state_fit(page, record.estimates, is_boxed=False)
    page.name_blocks((left, "CA"), (right, "MB"), (value, "dc"))
    sides = left * fit.stack.upright(fit.stack.symbol) * right, value
    suppose_full_rank(page, record.estimates, left)
    page.paragraph(
        "@ is $@ = @$.", "The edge of the null" if record.side else "The null", *map(fit.stack.upright, sides)
    )
    if fit.spread:
        page.say("Imposing it raises the residual squares")
        page.display("@", page.let(fit.scatter, *("ES" if fit.is_whole else (r"\mathrm{RSS}", "S"))))
        page.say("by")
        page.display("@.", page.let(record.extra, "H", "Q"))
        if record.rule == "glrt" and not record.side:
            page.say(r"So $2\ln\Lambda = @$.", record.chi_squared)
    elif not record.side:
        page.say("Imposing it lowers the greatest log-likelihood by half of a sum of squares.")
    if record.rule != "glrt":
        page.say("The @ statistic is", "Wald" if record.rule == "wald" else "score")
    elif record.side:
        page.say("The likelihood ratio is 1 on the side of the null, and on the other it increases with")
    else:
        page.say("The likelihood ratio increases with")
    page.display("@.", page.let(record.statistic, _FAMILIES[record.family][0], "T", "U"))
    _conclude(page, record, at)


def state_regression_test(page: MatrixPage, record: RegressionTest, at: Any) -> None:
    assert isinstance(record.estimates, Regression)
    _open(page, record)
    state_concavity(page, record.estimates)
    page.tex = page.tex.naming({record.statistic.e: page.letters("statistic", "W", "T", "U")})
    page.paragraph("Let @ be @.", record.statistic, _STATISTICS[record.rule])
    _conclude(page, record, at)


def _conclude(page: MatrixPage, record: MatrixTest, at: Any) -> None:
    _, law, letter = _FAMILIES[record.family]
    law = page.formula(law, ", ".join(page.tex.inline(normal(Matrix(k)).e) for k in record.freedoms))
    if record.is_exact:
        page.say("@, it has the distribution $@$.", "On the edge of the null" if record.side else "Under $H_0$", law)
    else:
        page.say("Under $H_0$, in a large sample, it has approximately the distribution $@$.", law)
    page.upper(record.threshold.e, letter, *record.freedoms, record.size.e)
    page.equal(record.threshold, by=LAWS)
    size = le(record.size.e, HALF) if record.side and record.size.e.free else record.size
    page.say("The test of @size @ is", "" if record.is_exact else "approximate ", size)
    page.boxed(r"\text{reject } H_0 \text{ if } @ > @.", record.statistic, record.threshold)
    if record.offset is not None:
        page.aside("Its power comes from the same distribution with the noncentrality @.", record.offset)
    with suppress(InputError, Unsolved):
        if at is not None:
            found = page.values(at.statistic), page.values(at.p_value), "" if at.rejects else "not "
            page.paragraph("**Example.**")
            if at.record is not record:
                page.say("These data lack that full rank, so generalised inverses take the place of the inverses.")
                page.say(
                    "What can be tested of the null has @ @ of freedom.", int(at.df), "degree" + "s" * (at.df != 1)
                )
            page.say("On the data given, $@ @$", record.statistic, found[0])
            page.say("and $p @$, so $H_0$ is @rejected.", *found[1:])
