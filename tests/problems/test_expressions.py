"""Text against the same formula in Python's floats, and mistakes against the place that they point at."""

import math

import pytest
from scipy import special, stats

from symlik import InputError
from symlik.kernel.expr import sym
from symlik.kernel.expr.conditions import TRUE
from symlik.kernel.numeric.columns import Column
from symlik.kernel.prover.numbers import Point
from symlik.problems.formulas.expressions import FormulaScope, read_condition, read_expression


def constant(text):
    return read_expression(text).value


x, y, k, lam, sample = 0.3, 1.7, 4, 2.5, [1, 4, 2]
VALUES = {"x": x, "y": y, "k": k, "lambda": lam, "theta": y, "N": 3, "E": 5, "I": 7, "S": 2, "beta": 6, "gamma": 8}
VALUES |= {"mu0": 9, "sigma": 2, "n": 3}
POINT = Point({name: constant(str(value)) for name, value in VALUES.items()} | {"z": Column(sample)})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x^2", 2 * x**2),
        ("2 x y", 2 * x * y),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("2**-k", 2**-k),
        ("x/y/k", x / y / k),
        ("x - y - k", x - y - k),
        ("theta(1-theta)", y * (1 - y)),
        ("x^k(1-x)^(5-k)", x**k * (1 - x)),
        ("3/4(1-x²)", 0.75 * (1 - x**2)),
        ("1/theta exp(-x/theta)", math.exp(-x / y) / y),
        ("λ^k e^-λ/k!", stats.poisson.pmf(k, lam)),
        ("λe^(−λx)", lam * math.exp(-lam * x)),
        ("lambda_ × 2·𝑥 ÷ 𝜃", lam * 2 * x / y),
        ("1/√(2πσ²)", 1 / math.sqrt(8 * math.pi)),
        ("½x⁻¹ + μ₀", 0.5 / x + 9),
        ("e^{-x} [1 + y]", math.exp(-x) * (1 + y)),
        ("2e-3 + 2e - .5 + 1.", 0.002 + 2 * math.e + 0.5),
        ("N*E*I*S*beta*gamma", 3 * 5 * 7 * 2 * 6 * 8),
        ("beta(1-x) + gamma(k)", 6 * (1 - x) + 6),
        ("beta(x, y)", special.beta(x, y)),
        ("2|x - 1| + ||x| - y|", 2 * 0.7 + 1.4),
        ("Abs(-x) + sign(-y) + floor(y) + ceiling(y)", x + 2),
        ("Max(x, y, 1) + min(x, y)", x + y),
        ("log(8, 2) + ln(y) + log10(100)", 5 + math.log(y)),
        ("binomial(k, 2) + (k - 1)! + factorial(2)", 14),
        ("tanh(x) + cosh(y) - sinh(x)", math.tanh(x) + math.cosh(y) - math.sinh(x)),
        ("erf(x) + 2erfc(y) + erfinv(x)", math.erf(x) + 2 * math.erfc(y) + special.erfinv(x)),
        ("Q(x) + 3Phi(y)", stats.norm.sf(x) + 3 * stats.norm.cdf(y)),
        ("acos(x) + atanh(x) + asinh(y) + sech(y)", math.acos(x) + math.atanh(x) + math.asinh(y) + 1 / math.cosh(y)),
        ("digamma(y) + loggamma(y) + uppergamma(2, y)", special.digamma(y) + math.lgamma(y) + (1 + y) / math.exp(y)),
        ("logit(x) + expit(y)", special.logit(x) + special.expit(y)),
        ("Heaviside(k - 4) + Heaviside(k - 4, 1/4) + I(0 < x < 1) + indicator(y < 1)", 2.25),
        ("Piecewise((log(-x), x < 0), (y, x < 1), (0, True))", y),
        ("Sum(z[i]^2, (i, 1, n))", 21),
        ("Product(z[j], j = 1..n)", 8),
        ("Sum(z[i] - z[i-1], (i, 2, n))", 1),
        ("Sum(x^j/j, (j, 1, 3))", x + x**2 / 2 + x**3 / 3),
        ("mean(z[i]) + max(zᵢ) + median(z[i]) + sum(z[i] > 1) + z[2]", 7 / 3 + 4 + 2 + 2 + 4),
    ],
)
def test_value(text, expected):
    assert float(POINT.number(constant(text))) == pytest.approx(expected, rel=1e-12)


def test_decimals_are_exact():
    assert constant("0.1 + 0.2") is constant("3/10")
    assert read_expression("0^0") == (constant("1"), TRUE)


def test_an_estimated_constant_is_a_name():
    assert read_expression("pi(1 - e)", FormulaScope(frozenset({"pi", "e"}))).value is sym("pi") * (1 - sym("e"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 < x < 1", True),
        ("0 < y < 1", False),
        ("0 ≤ x ⩽ 0.3", True),
        ("x < 0 | y > 1", True),
        ("x < 0 | |y| > 2", False),
        ("(x < 0) | (y < 0) | (k = 4)", True),
        ("x < 0 || y > 1 && k == 3", False),
        ("y > 1 or x < 0 and k = 3", True),
        ("2|x| < 1 & not k != 4", True),
        ("x in [0.3, 1)", True),
        ("x in (0.3, oo)", False),
        ("k ∈ {1, 4}", True),
        ("-∞ < x < inf", True),
        ("x > 0, y > 2", False),
        ("And(Eq(k, 4), Or(x > 1, ~(y < 0)))", True),
    ],
)
def test_condition(text, expected):
    assert POINT.holds(read_condition(text).value) is expected


@pytest.mark.parametrize(
    ("text", "defined_at", "undefined_at"),
    [
        ("x/x", -1, 0),
        ("sqrt(x)^2", 0, -1),
        ("exp(log(x))", 1, 0),
        ("log(x) - log(x)", 1, -1),
        ("Piecewise((x/x, x > -1), (2, True))", -2, 0),
        ("Piecewise((1, x > 0))", 1, 0),
        ("Sum((z[i] - x)/(z[i] - x), (i, 1, n))", 3, 4),
    ],
)
def test_where_the_text_has_a_value(text, defined_at, undefined_at):
    written = read_expression(text).written
    holds = [Point(POINT.values | {"x": constant(str(x))}).holds(written) for x in (defined_at, undefined_at)]
    assert holds == [True, False]


@pytest.mark.parametrize(
    ("text", "cause", "place"),
    [
        ("2*expp(x)", "Did you mean `exp`?", "expp"),
        ("rate(1 - x)", "A product is `rate*(...)`", "rate"),
        ("log x", "is a function", "log"),
        ("2*(x + 1", "never closed", "("),
        ("x + 1)", "closes no bracket", ")"),
        ("(x + 1]", "does not match", "]"),
        ("x + * y", "expected a number", "*"),
        ("1 000", "expected an operator", "000"),
        ("1/2x", "whether the denominator ends after `2`", "x"),
        ("k!/x!(k-x)!", "denominator", "("),
        ("e^-λx", "whether the exponent ends", "x"),
        ("k!!", "double factorial", "k!!"),
        ("1 + 1/(x - x)", "division by zero", "(x - x)"),
        ("1 + log(-2)", "has no value", "log(-2)"),
        ("sqrt(x, y)", "takes 1 argument", "sqrt(x, y)"),
        ("x*(x > 0)", "indicator", "(x > 0)"),
        ("x + oo", "infinity", "oo"),
        ("z[-1]", "counted 1, 2, 3", "-1"),
        ("Sum(z[i], (i, 3, 2))", "empty", "(i, 3, 2)"),
        (r"2\lambda", "not LaTeX", "\\"),
        ("__import__('os')", "never run as Python", "_"),
        ("x.real", "never run as Python", "."),
        ("9^9^9^9", "too large", "9^9^9"),
        ("999999999!", "too large", "999999999!"),
        ("(x+1)^100000", "too large", "(x+1)^100000"),
        ("((x+1)^1000)^1000", "too large", "((x+1)^1000)^1000"),
        ("2*1e999999999", "power of ten", "1e999999999"),
        ("1e99999999999999999999999", "power of ten", "1e99999999999999999999999"),
    ],
)
def test_mistake(text, cause, place):
    with pytest.raises(InputError) as caught:
        read_expression(text)
    message, shown, carets = str(caught.value).split("\n")
    assert cause in message
    assert "".join(character for character, mark in zip(shown, carets, strict=False) if mark == "^") == place
