"""Model-written problems beyond the acceptance cases, each with values for its constants."""


def pair(h1, h0, *settings, **keys):
    return {"h1": h1, "h0": h0, **keys}, settings


PROBLEMS = {
    "two-ramps": pair("x ~ pdf(3*x^2, 0 < x < 1)", "x ~ pdf(2*(1 - x), 0 < x < 1)", pi0="2/5"),
    "odds": pair(
        "k ~ Binomial(12, t/(1 + t))", "k ~ Binomial(12, 1/2)", {"t": 3}, {"t": "1/4"}, {"t": 1}, assume="t > 0"
    ),
    "geometric-formula": pair(
        "k ~ pmf((1 - q)*q^k, k >= 0)",
        "k ~ pmf((1/2)^(k + 1), k >= 0)",
        {"q": 0.7},
        {"q": 0.2},
        assume="0 < q < 1",
        tau=2,
    ),
    "size-biased": pair("x ~ pdf(x*exp(-x), x > 0)", "x ~ Exponential(1)", {"alpha": 0.1}, alpha="alpha"),
    "pareto-sample": pair("x[i] ~ Pareto(1, a)", "x[i] ~ Pareto(1, 3)", {"a": 2, "n": 4}, {"a": 5, "n": 3}),
    "weibull-sample": pair("x[i] ~ Weibull(3, 2)", "x[i] ~ Weibull(3, 3/2)", {"n": 5}, alpha=0.1),
    "lognormal-sample": pair(
        "x[i] ~ LogNormal(m, sd=1)", "x[i] ~ LogNormal(0, sd=1)", {"m": 1, "n": 3}, {"m": -1, "n": 2}, pi0=0.7
    ),
    "logistic-shift": pair("x ~ Logistic(2, 1)", "x ~ Logistic(0, 1)", {"tau": 2}, {"tau": 9}, {"tau": 0.1}, tau="tau"),
    "cauchy-scale": pair("x ~ Cauchy(0, s)", "x ~ Cauchy(0, 1)", {"s": 3}, {"s": 0.5}, {"s": 1.2}, tau="3/2"),
    "beta-hump": pair("x ~ Beta(2, 2)", "x ~ Uniform(0, 1)", alpha=0.2),
    "beta-skew": pair("x ~ Beta(3, 2)", "x ~ Uniform(0, 1)", alpha=0.1),
    "semicircle": pair("x ~ pdf(2*sqrt(1 - x^2)/pi, -1 < x < 1)", "x ~ Uniform(-1, 1)"),
    "sine": pair("x ~ pdf(sin(x)/2, 0 < x < pi)", "x ~ Uniform(0, pi)"),
    "binomial-poisson": pair("k ~ Binomial(20, 1/4)", "k ~ Poisson(5)"),
    "overdispersed": pair("k ~ NegativeBinomial(2, 1/3)", "k ~ Poisson(4)", alpha=0.1),
    "geometric-sample": pair("k[i] ~ Geometric(1/5)", "k[i] ~ Geometric(1/2)", {"n": 3}, alpha=0.05),
    "serial-numbers": pair("k[i] ~ DiscreteUniform(1, 8)", "k[i] ~ DiscreteUniform(1, 5)", {"n": 3}, {"n": 1}, pi0=0.1),
    "delayed-sample": pair(
        "x[i] ~ pdf(2*exp(-2*(x - 1/4)), x >= 1/4)", "x[i] ~ pdf(exp(-x), x >= 0)", {"n": 3}, pi0=0.8
    ),
    "shifted-uniforms": pair(
        "x[i] ~ Uniform(d, d + 1)",
        "x[i] ~ Uniform(0, 1)",
        {"d": 0.2, "n": 3},
        {"d": 0.8, "n": 2},
        assume="0 < d < 1",
        alpha=0.1,
    ),
    "two-meters": pair(
        ["x ~ Normal(1, sd=1)", "y ~ Normal(3, sd=2)"], ["x ~ Normal(0, sd=1)", "y ~ Normal(0, sd=2)"], pi0=0.6
    ),
    "two-counters": pair(["j ~ Poisson(3)", "k ~ Poisson(5)"], ["j ~ Poisson(1)", "k ~ Poisson(4)"]),
    "alarm-and-wait": pair(
        ["b ~ Bernoulli(0.8)", "x ~ Exponential(rate=3)"], ["b ~ Bernoulli(0.1)", "x ~ Exponential(rate=1)"], pi0=0.75
    ),
    "loaded-die-sample": pair(
        "x[i] ~ Table(1: 0.5, 2: 0.3, 3: 0.2), i = 1..4", "x[i] ~ Table(1: 0.2, 2: 0.3, 3: 0.5), i = 1..4"
    ),
    "symbolic-channel": pair(
        "y ~ Table(0: q, 1: 1 - q)",
        "y ~ Table(0: 1 - r, 1: r)",
        {"q": 0.1, "r": 0.2, "p": 0.5},
        {"q": 0.4, "r": 0.3, "p": 0.9},
        pi0="p",
        assume=["0 < q < 1/2", "0 < r < 1/2"],
    ),
    "maxwell-sample": pair(
        "x[i] ~ pdf(sqrt(2/pi)*x^2*exp(-x^2/(2*a^2))/a^3, x > 0)",
        "x[i] ~ pdf(sqrt(2/pi)*x^2*exp(-x^2/2), x > 0)",
        {"a": 1.5, "n": 3},
        assume="a > 1",
    ),
    "laplace-scale-sample": pair("x[i] ~ Laplace(0, 2)", "x[i] ~ Laplace(0, 1)", {"n": 4}, alpha=0.05),
    "tilted-line": pair(
        "x ~ pdf((1 + t*x)/2, -1 < x < 1)",
        "x ~ pdf(1/2, -1 < x < 1)",
        {"t": 0.5, "p": 0.55},
        {"t": -1, "p": 0.4},
        {"t": 0.1, "p": 0.9},
        pi0="p",
        assume="-1 <= t <= 1",
    ),
    "normal-against-uniform": pair(
        "x ~ Normal(0, sd=1)", "x ~ Uniform(-2, 2)", pi0=0.5, costs={"false_alarm": 2, "miss": 3}
    ),
    "lomax-exponential": pair("x ~ pdf(2/(1 + x)^3, x > 0)", "x ~ Exponential(1)"),
    "gaussian-sample-both": pair("x[i] ~ Normal(1, sd=2), i = 1..3", "x[i] ~ Normal(0, sd=1), i = 1..3"),
}
