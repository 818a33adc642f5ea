"""Both directions, against SymPy's own evaluation."""

import pytest
import sympy
from scipy import special
from sympy import stats

from symlik import InputError
from symlik.kernel import functions
from symlik.kernel.expr import ONE, TWO, UNDEFINED, ZERO, conditions, item, node, num, sym
from symlik.kernel.numeric.columns import Column
from symlik.kernel.prover.numbers import Point
from symlik.problems.formulas.expressions import read_condition, read_expression
from symlik.problems.keys.problems import read_problem
from symlik.sympy_bridge.conversion import from_sympy, to_sympy

a, b, i, n = sympy.symbols("a b i n")
x = sympy.IndexedBase("x")
SAMPLE = [5, 1, 4, 2]
VALUES = {a: sympy.Rational(3, 10), b: sympy.Rational(17, 10), n: sympy.Integer(4)}
POINT = Point({str(name): from_sympy(value) for name, value in VALUES.items()} | {"x": Column(SAMPLE)})


def evaluated(formula):
    return formula.subs(VALUES).doit().subs({x[k]: value for k, value in enumerate(SAMPLE, 1)}).doit()


@pytest.mark.parametrize(
    "formula",
    [
        a**b * sympy.exp(-a) / sympy.sqrt(2 * sympy.pi) + 0.25 * sympy.E,
        sympy.binomial(n, 2) * sympy.factorial(n) * sympy.gamma(b) * sympy.beta(a, b),
        sympy.Abs(a - b) + sympy.sign(a - b) + sympy.floor(b) + sympy.ceiling(b) + sympy.Max(a, b) * sympy.Min(a, b),
        sympy.erf(a) + sympy.erfc(b) + sympy.erfinv(a) + sympy.digamma(b) + sympy.loggamma(b),
        sympy.tanh(a) + sympy.cosh(b) + sympy.atan(b) + sympy.acos(a) + sympy.sin(b) + sympy.log(b, 2),
        sympy.lowergamma(b, a) + sympy.Heaviside(b - a),
        sympy.Piecewise((a, (a > 1) | sympy.Eq(n, 3)), (b, (a < b) & sympy.Ne(a, 0)), (0, True)),
        sympy.Sum((x[i] - a) ** 2, (i, 1, n)) + sympy.Product(x[i], (i, 2, n)) + sympy.Sum(a**i, (i, 0, 3)),
    ],
    ids=str,
)
def test_round_trip(formula):
    e, expected = from_sympy(formula), pytest.approx(float(evaluated(formula)), rel=1e-12)
    assert float(POINT.number(e)) == expected
    assert float(evaluated(to_sympy(e))) == expected


X, INDEX, SIZE = item("x", sym("i")), sym("i"), sym("n")


@pytest.mark.parametrize(
    ("e", "expected"),
    [
        *[
            (functions.aggregate(op, X, INDEX, SIZE), value)
            for op, value in [("mean", 3), ("greatest", 5), ("least", 1), ("median", 3)]
        ],
        (node("ranked", (X, INDEX, ONE, SIZE, num(3))), 4),
        (functions.root(sym("t") ** 3 - sym("b"), sym("t"), ZERO, TWO), 1.7 ** (1 / 3)),
        (functions.integral(sym("t"), sym("t"), ZERO, sym("b")), 1.7**2 / 2),
        (conditions.indicator(conditions.every(conditions.gt(X, 1), INDEX, SIZE)), 0),
        (conditions.indicator(conditions.every(conditions.whole(X), INDEX, SIZE)), 1),
        (conditions.indicator(conditions.negate(conditions.whole(sym("a")))), 1),
        *[
            (read_expression(text).value, value)
            for text, value in {
                "Piecewise((sum(x[i] > 1), sum(x[i] = 4) > 0), (0, True))": 3,
                "sum(Piecewise((x[i], x[i] > 1), (7, True)))": 18,
                "Q(b) + Qinv(a)": special.ndtr(-1.7) - special.ndtri(0.3),
                "gamma_p(b, a) + 2*gamma_q(b, a)": special.gammainc(1.7, 0.3) + 2 * special.gammaincc(1.7, 0.3),
                "gamma_pinv(b, a) + 2*gamma_qinv(b, a)": special.gammaincinv(1.7, 0.3)
                + 2 * special.gammainccinv(1.7, 0.3),
                "beta_i(b, n, a) + beta_inv(b, n, a)": special.betainc(1.7, 4, 0.3) + special.betaincinv(1.7, 4, 0.3),
            }.items()
        ],
    ],
    ids=str,
)
def test_what_sympy_lacks_still_evaluates(e, expected):
    formula = to_sympy(e)
    assert float(evaluated(formula)) == pytest.approx(expected, rel=1e-10)
    assert sympy.latex(formula) and str(formula)


def test_a_condition_becomes_true_or_false():
    region = to_sympy(read_condition("gamma_qinv(b, a) < n and not a > Qinv(a)").value)
    assert region.subs(VALUES).doit() is sympy.true


def test_no_value_is_nan():
    e = conditions.cases((UNDEFINED, conditions.lt(sym("a"), 1)), (ONE, conditions.TRUE))
    assert evaluated(to_sympy(e)) is sympy.nan


def test_a_problem_keeps_the_callers_symbols_and_their_assumptions():
    rate = sympy.Symbol(r"\lambda", positive=True)
    j, size = sympy.symbols("j n", integer=True)
    counts = sympy.IndexedBase("x", integer=True, nonnegative=True)
    likelihood = sympy.Product(rate ** counts[j] * sympy.exp(-rate), (j, 1, size))
    problem = read_problem({"likelihood": likelihood, "estimate": rate, "assume": counts[j] <= 9})
    assert to_sympy(problem.likelihood, problem.originals) == likelihood
    same = {"likelihood": "Product(λ^x[j] e^-λ, (j, 1, n))", "estimate": "λ", "integers": "x"}
    assert set(problem.assume) == set(read_problem(same | {"assume": "λ > 0, x >= 0, x <= 9"}).assume)


@pytest.mark.parametrize(
    "variable",
    [
        stats.Binomial("k", n, a),
        stats.Geometric("k", a),
        stats.Normal("k", a, b),
        stats.Gamma("k", a, b),
        stats.GammaInverse("k", a, b),
        stats.GaussianInverse("k", a, b),
        stats.Weibull("k", a, b),
        stats.Pareto("k", a, b),
    ],
    ids=lambda variable: type(variable.pspace.distribution).__name__,
)
def test_a_random_variable_is_a_statement(variable):
    (statement,) = read_problem({"model": variable, "estimate": a}).model
    expected = float(stats.density(variable)(2).subs(VALUES))
    assert float(Point(POINT.values | {"k": TWO}).number(statement.density)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"likelihood": a * sympy.I}, "not supported"),
        ({"likelihood": sympy.Function("exp")(a)}, "not supported"),
        ({"likelihood": a * sympy.oo}, "infinity"),
        ({"likelihood": a > 0}, "expected a number"),
        ({"likelihood": a, "assume": a == 1}, "Eq"),
        ({"likelihood": a * sympy.Symbol("a", positive=True)}, "two SymPy symbols"),
        ({"likelihood": a * sympy.Symbol(r"\input{x}")}, "plain name"),
        ({"model": stats.Bernoulli("k", a, succ=2)}, "not supported"),
    ],
)
def test_mistake(keys, message):
    with pytest.raises(InputError, match=message):
        read_problem(keys | {"estimate": "a"})
