"""The write-up of an estimate in a linear model or another regression, and of its properties."""

from contextlib import suppress
from itertools import product
from typing import Any

from symlik.inference.matrices.estimates import Estimates, LinearEstimates
from symlik.inference.matrices.ranks import has_full_rank, is_constant, lacks_rank
from symlik.inference.matrices.regression import ETA, Regression
from symlik.kernel import matrices as mx
from symlik.kernel.errors import InputError, Unsolved
from symlik.kernel.expr import ONE, node, sym
from symlik.kernel.expr.conditions import gt
from symlik.kernel.functions import call
from symlik.kernel.matrices import Matrix
from symlik.kernel.matrices.values import MatrixPoint
from symlik.kernel.prover.facts import Facts
from symlik.simplify.tidy import tidy
from symlik.writeup.document import Display
from symlik.writeup.passages.matrices.page import LAWS, MatrixPage
from symlik.writeup.passages.phrases import listed

_POSTERIOR = "Up to a constant, the logarithm of the posterior is"
_HEIGHTS = {
    "ml": "Up to a constant, the log-likelihood is",
    "umvue": "The ML estimate is complete and sufficient, so what is unbiased and a function of it is best. "
    "Up to a constant, the log-likelihood is",
    "map": _POSTERIOR,
    "bayes": f"The posterior is normal, so its mean is its mode. {_POSTERIOR}",
    "linear": "The best linear estimator depends only on means and covariances, so it is the posterior mode of the "
    f"normal model that has the same ones. {_POSTERIOR}",
}
_SECTIONS = {  # how each starts, the theorem behind it, and its quantities
    "bias": ("**Accuracy.** By the moments of linear and quadratic forms,", LAWS, ("bias", "variance", "mse")),
    "information": ("**Information.** From the second derivatives,", LAWS, ("information", "cramer_rao")),
    "posterior": ("**Posterior.** It is normal, with", "Bayes' theorem", ("posterior_mean", "posterior_variance")),
    "risk": ("**Risk.** Averaged over the prior and the data,", "Bayes' theorem", ("bayes_risk",)),
}
_SQUARES = ((r"\mathrm{RSS}", "S"), ("S", "E"))  # for a number, and for a matrix
_NOTATION = {"bias": "bias}(HAT)", "variance": "Var}(HAT)", "mse": "MSE}(HAT)", "bayes_risk": "risk}(HAT)"}
_NOTATION |= {"information": "I}(OWN)", "cramer_rao": "CRB}(OWN)"}
_NOTATION |= {"posterior_mean": r"E}[OWN \mid \text{data}]", "posterior_variance": r"Var}(OWN \mid \text{data})"}


def _hat(latex: str) -> str:
    stem, mark, subscript = latex.partition("_")
    return rf"\widehat{{{latex}}}" if {"^", " "} & set(latex) else rf"\hat{{{stem}}}{mark}{subscript}"


def state_fit(page: MatrixPage, record: LinearEstimates, is_boxed: bool = True) -> None:
    fit, x, upright = record.fit, record.stack.symbol, record.stack.upright
    page.name_groups(fit.groups, *[f"{page.tex(x.e)} = {page.equal(record.stack.whole)}"] * (x != record.stack.whole))
    if page.argues:
        _state_normal_equations(page, record)
    if not record.stack.parameters:
        return
    if fit.is_general:
        page.say(f"The columns of {_designs(page, record)} are dependent." * lacks_rank(fit.design))
        page.say("With any generalised inverse, one maximiser@ is", " under the constraint" * bool(fit.constraint))
        page.display("@.", page.name(fit.estimate, _hat(page.tex(x.e))))
        page.say("All of them give the same fitted means.")
        return
    is_full = has_full_rank(fit.design, record.problem)
    one = page.in_detail("there is one,", "there is one,", "the maximiser is")
    page.say(one.capitalize() if is_full else f"If {_designs(page, record)} has full column rank, {one}")
    page.equal(fit.gram * upright(fit.free), fit.moment)
    if fit.constraint:
        left, _, value = fit.constraint
        page.display("@.", page.name(fit.free, rf"\tilde{{{page.tex(x.e)}}}"))
        page.name_blocks((left, "AC"), (value, "dc"))
        page.say("Under $@ = @$,", left * upright(x), page.equal(value, left * upright(fit.estimate)))
        if page.argues:
            page.say("the middle term is 0 about a point that meets this and has its gradient in the row space of")
            page.say("@.", left)
        page.say("@", _point_lead(page, record, left))
    (page.boxed if is_boxed and not fit.is_saturated else page.display)(
        "@.", page.name(fit.estimate, _hat(page.tex(x.e)))
    )
    if not is_full and not fit.constraint:
        page.say("Otherwise there are infinitely many, and all give the same fitted means.")


def _point_lead(page: MatrixPage, record: LinearEstimates, left: Matrix) -> str:
    lead = page.in_detail("that point is", "that point is", "the maximiser is")
    lead = "".join(f"if {need}, " for need in _row_ranks(page, record, left)) + lead
    return lead[0].upper() + lead[1:] if page.argues else lead


def _designs(page: MatrixPage, record: LinearEstimates) -> str:
    return " over ".join(page.prose("@", group.design) for group in record.fit.groups)


def _row_ranks(page: MatrixPage, record: LinearEstimates, *rows: Matrix) -> list[str]:
    doubtful = [m for m in rows if m.e.free and not (record.fit.is_general or has_full_rank(m.T, record.problem))]
    return [page.prose("$@ \\ne 0$" if m.rows is ONE else "@ has full row rank", m) for m in doubtful]


def _state_normal_equations(page: MatrixPage, record: LinearEstimates) -> None:
    fit, x, upright = record.fit, record.stack.symbol, record.stack.upright
    if any(group.law.variable.e.op == "average" for group in fit.groups):
        page.say("The mean of a sample is sufficient, and it is normal, with the covariance divided by its size.")
    page.say(_HEIGHTS[record.method])
    page.display(r"\ell = @.", page.equal(fit.height))
    if not record.stack.parameters:
        return
    point, slope = mx.symbol("#point", *x.shape), mx.symbol("#slope", *x.shape)
    page.let(point, "b", "u", "a"), page.name(slope, page.formula(r"\nabla\ell(@)", point))
    gradient = mx.sum_of(upright(g.weighed(g.design, g.residual) * g.law.columns.inverse) for g in fit.groups)
    page.say(r"Its gradient in @ is $\nabla\ell = @$, and", x, page.equal(gradient, fit.slope))
    page.say("completing the square about any point @ gives", point)
    page.equal(fit.height, mx.sum_of(terms := fit.square_about(point)))
    page.display(r"\ell(@) = \ell(@) + @ - @.", x, point, mx.trace((x - point).T * slope), terms[2] * -1)
    page.say("The last term is never positive, so the maximisers" + " with no constraint" * bool(fit.constraint))
    sides = upright(fit.gram * upright(x)), upright(fit.moment)
    page.say("are the zeros of the gradient, the solutions of $@ = @$.", *sides)


def suppose_full_rank(page: MatrixPage, record: LinearEstimates, *rows: Matrix) -> None:
    """What the laws of the estimates need, unless it is known. `rows` are the matrices of a hypothesis."""
    fit, problem = record.fit, record.problem
    needs = []
    if record.stack.parameters and not (fit.is_general or has_full_rank(fit.design, problem)):
        needs.append(f"{_designs(page, record)} has full column rank")
    needs += _row_ranks(page, record, *rows, *[fit.constraint.left] if fit.constraint else [])
    if fit.spread and fit.surplus.free and not problem.prior:
        enough = tidy(gt(fit.surplus, 0), Facts.of())
        needs += [] if Facts.of(*problem.scalar_facts).proves(enough) else [page.words(enough)]
    if needs:
        page.paragraph("From here on, suppose that @.", listed(needs))


def state_estimates(page: MatrixPage, record: LinearEstimates, at: Any) -> None:
    if own := record.problem.estimators:
        page.name_groups(record.fit.groups)
        inverted = dict.fromkeys(e.argument for f in own.values() for e in f.e.walk() if e.op == "inverse")
        doubtful = [page.prose("@", e) for e in inverted if node("definite", (e,)) not in record.problem.stated]
        page.say(f"We suppose that {listed(doubtful)} can be inverted." * bool(doubtful))
        page.say("The estimator to be judged is")
        lines = [page.name(f, _hat(page.tex(record.problem.targets[name].e))) for name, f in own.items()]
        page.lines(lines, boxed=True)
    else:
        state_fit(page, record)
    if not own and record.fit.spread:
        _state_spread(page, record, record.fit.spread)
    if own or not record.fit.is_saturated:
        _state_rest(page, record, at)


def _state_spread(page: MatrixPage, record: LinearEstimates, spread: Matrix) -> None:
    fit = record.fit
    squares, exception = page.let(fit.scatter, *_SQUARES[fit.is_whole]), "@ is singular" if fit.is_whole else "$@ = 0$"
    if fit.is_saturated:
        is_full = has_full_rank(fit.design, record.problem)
        page.paragraph("Write $@$. No observations are to spare@, so", squares, " at full rank" * (not is_full))
        page.say(f"{exception}. The likelihood is then unbounded, and **there is no estimate**.", fit.scatter)
        return
    if record.method == "umvue":
        page.paragraph("With $@$, the unbiased estimate is", squares)
        page.equal(record.fitted[spread], by=LAWS)
        page.boxed("@.", page.name(record.fitted[spread], _hat(page.tex(spread.e))))
        return
    page.paragraph("With $@$,", squares)
    if page.argues:
        profile = page.equal(fit.profile(fit.scatter, Matrix(fit.count)))
        page.say(r"what is left of $\ell$ is $@$, which is largest at", profile)
    page.equal(record.fitted[spread], by="the first-derivative test")
    page.boxed("@.", page.name(record.fitted[spread], _hat(page.tex(spread.e))))
    page.say(f"If {exception}, the likelihood is unbounded, and there is no estimate.", fit.scatter)
    if record.method == "ml" and record.stack.parameters and page.is_full:
        page.say("Standard errors usually rest on @ instead, and so do exact intervals.", record.unbiased)


def state_regression(page: MatrixPage, record: Regression, at: Any) -> None:
    state_concavity(page, record)
    _state_rest(page, record, at)


def state_concavity(page: MatrixPage, record: Regression) -> None:
    x, i, eta = record.stack.symbol, page.tex(record.span[0]), page.letters("predictor", r"\eta", "u")
    page.name(Matrix(ETA), f"{eta}_{i}")
    page.name_blocks((record.design, "XZ"), first=[f"{eta}_{i} = {page.equal(Matrix(record.predictor))}"])
    page.say(rf"The log-likelihood is $\ell = \sum_{i} \ell_{i}$, where, as functions of ${eta}_{i}$,")
    forms = [page.equal(Matrix(e), by="the rules of differentiation") for e in (record.term, record.score, record.bend)]
    lines = rf"\ell_{i} = {forms[0]},", rf"\ell_{i}' = {forms[1]},", rf"\ell_{i}'' = {forms[2]} < 0."
    if "Q" in record.term.ops:
        page.aligned(*lines[:2])
        page.say(rf"and $\ell_{i}'' < 0$, since the logarithm of a normal tail is concave, by Mills's inequality.")
    else:
        page.aligned(*lines)
    page.say(r"So $\ell$ is concave, and strictly so if @ has full column rank. The estimate solves", record.design)
    scores, weights = record.each(record.score), mx.made("diag", record.each(record.weight).e)
    page.let(scores, "u", "r"), page.let(weights, "W", "D")
    page.boxed(r"\nabla\ell = @ = \mathbf{0},", page.equal(record.gradient))
    page.say(rf"where @ has the entries $\ell_{i}'$.", scores)
    if record.priors:
        page.say("The last term is the gradient of the logarithm of the prior, which is added to the log-likelihood.")
    else:
        page.say(rf"There is none if the data are separated: if along some direction of @ no $\ell_{i}$ falls,", x)
        page.say("and one rises.")
    if record.constraint:
        page.say("Under the constraint, it is only the part of the gradient along the constraint that is 0.")
    page.say("The information is @, where @ is diagonal,", record.curvature(record.weight), weights)
    page.say("with the entries @.", record.weight)


def _state_rest(page: MatrixPage, record: Estimates, at: Any) -> None:
    problem, letters = record.problem, {}
    for name, f in problem.targets.items():
        letters[name] = page.tex(mx.symbol(name, *f.shape).e if name.isidentifier() else f.e)
        if f not in problem.parameters and isinstance(record, LinearEstimates):
            with suppress(Unsolved):
                estimate = page.equal(record.estimate(name), by="the invariance of maximisers")
                page.say("The estimate of @ is $@ = @$.", f, _hat(letters[name]), estimate)
    shown = problem.choices.get("show", "") + " bias" * bool(problem.estimators)
    if isinstance(record, LinearEstimates) and not problem.estimators and (shown or problem.level is not None):
        suppose_full_rank(page, record)
    elif isinstance(record, Regression) and (shown or problem.level is not None) and not lacks_rank(record.design):
        page.paragraph("From here on, suppose that @ has full column rank.", record.design)
    estimable = {name: letter for name, letter in letters.items() if _is_estimable(record, name)}
    for lead, theorem, parts in (own for name, own in _SECTIONS.items() if name in shown):
        lines = []
        for (name, letter), part in product(estimable.items(), [part for part in parts if hasattr(record, part)]):
            with suppress(Unsolved, InputError):
                left = _NOTATION[part].replace("HAT", _hat(letter)).replace("OWN", letter)
                value = _at_full_rank(getattr(record, part)(name), record)
                lines.append(rf"\operatorname{{{left} = {page.equal(value, by=theorem)}")
        if lines:
            page.paragraph(lead)
            page.aligned(*[line + ("." if line is lines[-1] else ",") for line in lines])
    if problem.level is not None and isinstance(record, LinearEstimates):
        _state_intervals(page, record, estimable)
    elif problem.level is not None and estimable and not (problem.prior or record.constraint):
        _state_approximate_intervals(page, record)
    with suppress(InputError, Unsolved):
        if at is not None:
            lead = {"none": "there is no estimate.", "several": "one of the maximisers is", "unique": ""}[at.outcome]
            found = [f"{_hat(letters[name])} {page.values(value)}" for name, value in at.estimate.items()]
            page.paragraph("**Example.**")
            if at.record is not record:
                page.say("These data lack full rank, so generalised inverses take the place of the inverses.")
            page.say(f"On the data given, {lead}".strip())
            page.add(*[Display((r",\qquad ".join(found) + ".",))] * bool(found))


def _is_estimable(record: Estimates, name: str) -> bool:
    """Where the design is known to lack rank, only as far as that is shown."""
    if record.problem.estimators or not record.target(name).has(record.stack.symbol):
        return True
    if lacks_rank(record.determining) and not is_constant(record.determining):
        return False
    try:
        record.check("variance", MatrixPoint(), name)
    except (InputError, Unsolved):
        return False
    return True


def _at_full_rank(f: Matrix, record: Estimates) -> Matrix:
    """A regression is derived with generalised inverses, and written up with plain ones."""
    if not isinstance(record, Regression) or lacks_rank(record.design):
        return f
    return f.put({Matrix(e): Matrix(e.left).inverse for e in f.e.walk() if e.op == "pseudo"})


def _state_approximate_intervals(page: MatrixPage, record: Estimates) -> None:
    z = call("Qinv", record.tail)
    page.upper(z, "z", record.tail)
    page.paragraph("**Intervals.** At the approximate level @, that of each entry", record.problem.level)
    if record.problem.choices.get("interval") == "wald":
        page.say("is its estimate, give or take @ standard errors from the inverse of the information.", z)
    else:
        page.say(r"holds the values at which the profile of $\ell$ is within @ of its maximum.", z**2 / 2)


def _state_intervals(page: MatrixPage, record: LinearEstimates, letters: dict[str, str]) -> None:
    """A vector's are all alike, and its first entry stands for them."""
    page.upper(record.quantile, *(("t", record.fit.freedom.e) if record.fit.spread else ("z",)), record.tail)
    lines = []
    for name in filter(record.is_linear, letters):
        with suppress(Unsolved):
            low, high, _ = record.interval(name, mx.selector(0, ONE, record.target(name).rows))
            deviation = Matrix((high.e - low.e) / (2 * record.quantile))
            centre = _hat(letters[name] if record.target(name).is_scalar else page.tex(sym(f"{name}_1")))
            lines.append(rf"{centre} \pm {page.tex(record.quantile)} {page.equal(deviation, by=LAWS)}")
    if lines:
        page.paragraph("**Intervals.** At the level @ they are", record.problem.level)
        page.display(r",\qquad ".join(lines) + ".")
        has_more = any(record.is_linear(name) and not record.target(name).is_scalar for name in letters)
        page.say("Those of the other entries are alike." * has_more)
