"""Problems at the edges: degenerate arguments, thresholds and sizes, and names that the engine uses itself."""

from tests.decision.fresh import pair

SURE = (
    {"p": 0, "q": 0.5},
    {"p": 1, "q": 0.5},
    {"p": 0.3, "q": 0},
    {"p": 0.3, "q": 1},
    {"p": 1, "q": 0},
    {"p": 0, "q": 0},
)
PROBLEMS = {
    "any-coins": pair("k ~ Binomial(4, p)", "k ~ Binomial(4, q)", *SURE, {"p": 0.3, "q": 0.6}, {"p": 0.7, "q": 0.6}),
    "any-coins-any-size": pair("k ~ Binomial(n, p)", "k ~ Binomial(n, q)", *[v | {"n": 3} for v in SURE], pi0=0.6),
    "any-flips": pair(
        "x[i] ~ Bernoulli(p)", "x[i] ~ Bernoulli(q)", *[v | {"n": 3} for v in SURE], {"p": 0.2, "q": 0.6, "n": 4}
    ),
    "any-coin-by-size": pair(
        "k ~ Binomial(n, p)",
        "k ~ Binomial(n, 1/2)",
        *[{"p": p, "n": n} for p in (0, 0.2, 0.5, 0.9, 1) for n in (2, 9)],
        alpha=0.1,
    ),
    "dark-counter": pair(
        "k ~ Poisson(a)",
        "k ~ Poisson(b)",
        {"a": 0, "b": 2},
        {"a": 2, "b": 0},
        {"a": 0, "b": 0},
        {"a": 1, "b": 2},
        pi0=0.3,
    ),
    "counter-by-size": pair(
        "k[i] ~ Poisson(a)",
        "k[i] ~ Poisson(2)",
        {"a": 3, "n": 2, "alpha": 0.05},
        {"a": 1, "n": 2, "alpha": 0.1},
        {"a": 0, "n": 2, "alpha": 0.1},
        alpha="alpha",
    ),
    "sure-success": pair("k ~ Geometric(p)", "k ~ Geometric(1/2)", {"p": 1}, {"p": 0.9}, {"p": 0.1}, {"p": 0.5}),
    "same": pair("x ~ Normal(0, sd=1)", "x ~ Normal(0, sd=1)", ties="h1"),
    "same-by-size": pair("x ~ Normal(0, sd=1)", "x ~ Normal(0, sd=1)", alpha=0.1),
    "disjoint": pair("x ~ Uniform(2, 3)", "x ~ Uniform(0, 1)"),
    "disjoint-by-size": pair("x ~ Uniform(2, 3)", "x ~ Uniform(0, 1)", alpha=0.1),
    "disjoint-samples": pair("x[i] ~ Uniform(2, 3)", "x[i] ~ Uniform(0, 1)", {"n": 2}),
    "nested": pair("x ~ Uniform(-1, 1)", "x ~ Uniform(-2, 2)", {"alpha": 0.1}, {"alpha": 0.7}, alpha="alpha"),
    "nested-samples": pair("x[i] ~ Uniform(-1, 1)", "x[i] ~ Uniform(-2, 2)", {"n": 2}, {"n": 1}, tau=3),
    "wider-by-size": pair("x ~ Uniform(-2, 3)", "x ~ Uniform(-1, 1)", alpha=0.1),
    "off-centre-by-size": pair(
        "x ~ Uniform(0, 1)", "x ~ Uniform(-1, 3)", {"alpha": 0.1}, {"alpha": 0.6}, alpha="alpha"
    ),
    "plateau-by-size": pair(
        "x ~ Laplace(1, 1)", "x ~ Laplace(0, 1)", {"alpha": 0.1}, {"alpha": 0.3}, {"alpha": 0.9}, alpha="alpha"
    ),
    "cauchy-by-size": pair("x ~ Cauchy(1, 1)", "x ~ Cauchy(0, 1)", alpha=0.1),
    "endpoint-by-size": pair(
        "x[i] ~ Uniform(0, b)",
        "x[i] ~ Uniform(0, 2)",
        {"b": 3, "n": 3},
        {"b": 1.5, "n": 3},
        {"b": 0.5, "n": 3},
        alpha=0.1,
    ),
    "serials-by-size": pair(
        "k ~ DiscreteUniform(1, 5)",
        "k ~ DiscreteUniform(1, 20)",
        {"alpha": 0.1},
        {"alpha": 0.25},
        {"alpha": 0.5},
        alpha="alpha",
    ),
    "any-serials": pair(
        "k ~ DiscreteUniform(1, a)",
        "k ~ DiscreteUniform(1, b)",
        {"a": 3, "b": 5},
        {"a": 5, "b": 3},
        {"a": 1, "b": 1},
        {"a": 1, "b": 4},
        pi0=0.7,
    ),
    "table-any-threshold": pair(
        "x ~ Table(0: 0.1, 1: 0.1, 2: 0.2, 3: 0.25, 4: 0.35)",
        "x ~ Table(0: 0.4, 1: 0.3, 2: 0.2, 3: 0.1, 4: 0)",
        {"tau": 1},
        {"tau": 0.3},
        {"tau": 5},
        tau="tau",
    ),
    "table-any-size": pair(
        "x ~ Table(0: 0.1, 1: 0.3, 2: 0.6)",
        "x ~ Table(0: 0.6, 1: 0.3, 2: 0.1)",
        {"alpha": 0.05},
        {"alpha": 0.4},
        alpha="alpha",
    ),
    "table-against-count": pair("k ~ Table(0: 0.5, 2: 0.25, 5: 0.25)", "k ~ Poisson(2)"),
    "table-against-count-by-size": pair("k ~ Table(0: 0.5, 2: 0.25, 5: 0.25)", "k ~ Poisson(2)", alpha=0.2),
    "table-and-meter": pair(
        ["s ~ Table(0: 0.2, 1: 0.3, 2: 0.5)", "x ~ Normal(1, sd=1)"],
        ["s ~ Table(0: 0.6, 1: 0.4, 2: 0)", "x ~ Normal(0, sd=1)"],
    ),
    "two-samples": pair(
        ["x[i] ~ Normal(1, sd=1)", "y[i] ~ Normal(2, sd=3)"],
        ["x[i] ~ Normal(0, sd=1)", "y[i] ~ Normal(0, sd=3)"],
        {"n": 2},
        alpha=0.05,
    ),
    "taken-names": pair(
        "u ~ Normal(c, sd=t)",
        "u ~ Normal(0, sd=m)",
        {"c": 1, "t": 2, "m": 1, "tau": 0.3},
        {"c": 1, "t": 1, "m": 1, "tau": 0.6},
        pi0="tau",
    ),
    "hump-of-counts": pair(
        "k ~ pmf(6*k*(41 - k)/(40*41*42), 1 <= k <= 40)",
        "k ~ DiscreteUniform(1, 40)",
        {"tau": 1},
        {"tau": 1.4},
        {"tau": 2},
        tau="tau",
    ),
    "hump-of-counts-by-size": pair(
        "k ~ pmf(6*k*(41 - k)/(40*41*42), 1 <= k <= 40)", "k ~ DiscreteUniform(1, 40)", alpha=0.17
    ),
    "large-urn": pair("k ~ Hypergeometric(1000, 300, 100)", "k ~ Hypergeometric(1000, 200, 100)", alpha=0.01),
    "count-any-threshold": pair(
        "k ~ Poisson(4)", "k ~ NegativeBinomial(1, 1/5)", {"tau": 1}, {"tau": 0.05}, {"tau": 9}, tau="tau"
    ),
    "unequal-trials": pair("k ~ Binomial(12, a)", "k ~ Binomial(9, 1/5)", {"a": 0.25}, {"a": 0.1}, assume="0 < a < 1"),
    "power-on-a-closed-range": pair(
        "x ~ pdf(a*x^(a - 1), 0 <= x <= 1)", "x ~ Uniform(0, 1)", {"a": 3}, {"a": 1}, assume="a > 0", tau=1.2
    ),
    "second-success": pair(
        "k ~ Pascal(2, p)", "k ~ Geometric(1/2)", {"p": 0.3}, {"p": 0.5}, {"p": 0.8}, assume="0 < p < 1"
    ),
    "clipped-by-size": pair("x[i] ~ Laplace(1, 1), i = 1..2", "x[i] ~ Laplace(0, 1), i = 1..2", alpha=0.1),
    "logarithmic-density": pair("x ~ pdf(-log(x), 0 <= x <= 1)", "x ~ Uniform(0, 1)"),
    "gamma-shapes": pair("x[i] ~ Gamma(3, rate=1)", "x[i] ~ Gamma(2, rate=1)", {"n": 1}),
    "normal-scale-by-size": pair(
        "x ~ Normal(0, sd=s)",
        "x ~ Normal(0, sd=1)",
        {"s": 2, "alpha": 0.05},
        {"s": 0.5, "alpha": 0.05},
        {"s": 1, "alpha": 0.05},
        alpha="alpha",
    ),
    "three-valued-sample": pair(
        "x[i] ~ Table(0: 0.3, 1: 0.5, 3: 0.2)", "x[i] ~ Table(0: 0.45, 1: 0.5, 3: 0.05)", {"n": 3}
    ),
}
