"""Each family's density, support and tail against SciPy's."""

import math
import re
from pathlib import Path

import numpy
import pytest
from scipy import stats

from symlik.kernel.prover.numbers import Point
from symlik.models.distributions import family_tail
from symlik.models.families import FAMILIES
from symlik.problems.formulas.expressions import read_expression
from symlik.problems.formulas.statements import read_part

WITH_A_DENSITY = [family for family in FAMILIES if family.name != "Any"]
CASES = {
    "Bernoulli(0.3)": stats.bernoulli(0.3),
    "Binomial(5, 0.3)": stats.binom(5, 0.3),
    "Geometric(0.3)": stats.geom(0.3),
    "Pascal(3, 0.3)": stats.nbinom(3, 0.3, loc=3),
    "NegativeBinomial(2.5, 0.3)": stats.nbinom(2.5, 0.3),
    "Poisson(2.5)": stats.poisson(2.5),
    "DiscreteUniform(-1, 4)": stats.randint(-1, 5),
    "Hypergeometric(10, 7, 5)": stats.hypergeom(10, 7, 5),
    "Normal(1, sd=2)": stats.norm(1, 2),
    "Normal(variance=9, mean=1)": stats.norm(1, 3),
    "LogNormal(1, sd=2)": stats.lognorm(2, scale=math.e),
    "LogNormal(1, variance=9)": stats.lognorm(3, scale=math.e),
    "Exponential(rate=2)": stats.expon(scale=0.5),
    "Exponential(mean=2)": stats.expon(scale=2),
    "Gamma(2.5, rate=2)": stats.gamma(2.5, scale=0.5),
    "Gamma(2.5, scale=2)": stats.gamma(2.5, scale=2),
    "InverseGamma(2.5, 3)": stats.invgamma(2.5, scale=3),
    "ChiSquared(3)": stats.chi2(3),
    "HalfNormal(2)": stats.halfnorm(scale=2),
    "Uniform(-0.5, 4)": stats.uniform(-0.5, 4.5),
    "Beta(2.5, 3)": stats.beta(2.5, 3),
    "Laplace(1, 2)": stats.laplace(1, 2),
    "Logistic(1, 2)": stats.logistic(1, 2),
    "Cauchy(1, 2)": stats.cauchy(1, 2),
    "Rayleigh(2)": stats.rayleigh(scale=2),
    "Weibull(1.5, 2)": stats.weibull_min(1.5, scale=2),
    "InverseGaussian(2, 3)": stats.invgauss(2 / 3, scale=3),
    "Pareto(2, 3)": stats.pareto(3, scale=2),
    "BetaBinomial(5, 2.5, 3)": stats.betabinom(5, 2.5, 3),
    "Zeta(2.5)": stats.zipf(2.5),
    "StudentT(2.5)": stats.t(2.5),
    "F(3, 5)": stats.f(3, 5),
    "NoncentralChiSquared(3, 2.5)": stats.ncx2(3, 2.5),
    "NoncentralChiSquared(1, 0)": stats.chi2(1),
    "Rice(3, 2)": stats.rice(1.5, scale=2),
    "Nakagami(1.5, 4)": stats.nakagami(1.5, scale=2),
    "Maxwell(2)": stats.maxwell(scale=2),
    "Gumbel(1, 2)": stats.gumbel_r(1, 2),
    "LogLogistic(1.5, 2)": stats.fisk(1.5, scale=2),
    "VonMises(0, 2)": stats.vonmises_line(2),
    "Triangular(-1, 1.5, 5)": stats.triang(2.5 / 6, -1, 6),
    "Triangular(0.25, 0.25, 5)": stats.triang(0, 0.25, 4.75),
}


def at(**values):
    return Point({name: read_expression(str(value)).value for name, value in values.items()})


def density(statement, point):
    return float(point.number(statement.density)) if point.holds(statement.support) else 0


def test_every_family_has_a_case():
    statements = [read_part(f"x ~ {text}") for text in CASES]
    assert {(s.family, tuple(dict(s.arguments))) for s in statements} == {(f.name, f.roles) for f in WITH_A_DENSITY}


def test_a_synonym_names_a_role_of_its_family():
    for family in FAMILIES:
        for word, role in family.synonyms.items():
            texts = [", ".join(f"{name if r == role else r}=a{r}" for r in family.roles) for name in (word, role)]
            assert read_part(f"x ~ {family.name}({texts[0]})") == read_part(f"x ~ {family.name}({texts[1]})")


@pytest.mark.parametrize(("text", "law"), CASES.items(), ids=list(CASES))
def test_density_and_tail(text, law):
    statement = read_part(f"x ~ {text}")
    tail = family_tail(statement, statement.variables[0])
    for x in [*range(-2, 8), 0.5] if statement.discrete else [-1.5, -0.25, 0.25, 0.75, 1.5, 2, 4, 6]:
        expected = (law.pmf if statement.discrete else law.pdf)(x)
        assert density(statement, at(x=x)) == pytest.approx(expected, rel=1e-10)
        if expected and tail is not None:
            assert float(at(x=x).number(tail)) == pytest.approx(law.sf(x), rel=1e-9, abs=1e-15)


@pytest.mark.parametrize(
    ("text", "values", "expected"),
    [
        ("x ~ Table(0: 0, 1: 0.4, 2.5: 0.6)", {"x": 2.5}, 0.6),
        ("x ~ Table(0: 0, 1: 0.5, 2: 0.5)", {"x": 0}, 0),
        ("x ~ Table(0: 0, 1: 0.5, 2: 0.5)", {"x": 3}, 0),
        ("x ~ Poisson(0)", {"x": 0}, 1),
        ("x ~ Normal(0, sigma^2)", {"x": 1, "sigma": 2}, stats.norm(0, 2).pdf(1)),
        ("(a, b, c) ~ Multinomial(4, [.2, .3, .5])", {"a": 1, "b": 2, "c": 1}, 12 * 0.2 * 0.09 * 0.5),
        ("(a, b, c) ~ Multinomial(4, [.2, .3, .5])", {"a": 1, "b": 2, "c": 2}, 0),
        ("(a, b) ~ Dirichlet([2, 3])", {"a": 0.3, "b": 0.7}, stats.dirichlet([2, 3]).pdf(numpy.array([0.3, 0.7]))),
        ("t ~ Censored(Weibull(1.5, 2), d)", {"t": 3, "d": 1}, stats.weibull_min(1.5, scale=2).pdf(3)),
        ("t ~ Censored(Weibull(1.5, 2), d)", {"t": 3, "d": 0}, stats.weibull_min(1.5, scale=2).sf(3)),
        ("t ~ Censored(Weibull(1.5, 2), d)", {"t": 3, "d": 0.5}, 0),
        ("t ~ Censored(Pareto(2, 3), d)", {"t": 1, "d": 0}, 1),
        ("t ~ Censored(Pareto(2, 3), d)", {"t": 1, "d": 1}, 0),
    ],
)
def test_other_distributions(text, values, expected):
    assert density(read_part(text), at(**values)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Binomial(3, a)", [0, 1], [-0.1, 1.1]),
        ("Binomial(a, 0.5)", [1], [0, 1.5]),
        ("Geometric(a)", [1], [0]),
        ("Poisson(a)", [0], [-1]),
        ("Hypergeometric(a, 3, 4)", [4], [3, 4.5]),
        ("Uniform(1, a)", [1.5], [1]),
        ("Normal(0, variance=a^2)", [-1, 1], [0]),
        ("Table(0: a, 1: 1 - a)", [0, 1], [-0.1, 1.1]),
        ("Table(0: 0.5, a: 0.5)", [1], [0]),
    ],
)
def test_parameter_space(text, inside, outside):
    space = read_part(f"x ~ {text}").space
    assert [a for a in inside + outside if at(a=a).holds(space)] == inside


@pytest.mark.parametrize("family", WITH_A_DENSITY, ids=lambda family: f"{family.name}-{family.roles[-1]}")
def test_the_manual_prints_the_density(family):
    page = (Path(__file__).parents[2] / "docs" / "families.md").read_text(encoding="utf-8")
    rows = re.findall(rf"^\| `({family.name}\(.*?\))` \| `(.*?)` \|", page, re.MULTILINE)
    statements = [(read_part(f"{'k' if family.discrete else 'x'} ~ {call}"), formula) for call, formula in rows]
    ((statement, formula),) = [pair for pair in statements if tuple(dict(pair[0].arguments)) == family.roles]
    values = {"k": 3, "x": 0.75, "p": 0.3, "N": 11, "m": 4, "n": 5, "r": 2, "a": 2, "b": 7, "df": 3, "mode": 3}
    point = at(**{name: 1.1 + position / 3 for position, name in enumerate(sorted(statement.names))} | values)
    assert float(point.number(read_expression(formula).value)) == pytest.approx(float(point.number(statement.density)))
