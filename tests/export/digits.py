"""Problems whose formulas cancel in doubles. The data are exact in binary, so every digit can be asked for."""

from tests.export.problems import model, pair, samples

CLOSE = samples([2**40, 2**40 + 1, 2**40 + 5], [1, 1 + 2**-13, 1 + 2**-14], [2**-30, 3, 2**30], [1, 2, 4])
RARE = [{"k": k, "n": 10**14} for k in (0, 3, 10**13, 10**14 - 1)]
LOMAX = "t ~ pdf((1 + t/(N*(1 + s)))^(-N-1)/(1 + s), t > 0)", "t ~ pdf((1 + t/N)^(-N-1), t > 0)"


def grid(**columns):
    points = [{}]
    for name, values in columns.items():
        points = [point | {name: value} for point in points for value in values]
    return points


LEVELS = [1e-14, 0.05]
CONSTANT_DATA = {
    "gamma": (model("x[i] ~ Gamma(a, rate=r)", ["a", "r"]), CLOSE),
    "gamma by its mean": (model("x[i] ~ Gamma(a, scale=m/a)", ["a", "m"], assume="m > 0"), CLOSE),
    "inverse gamma": (model("x[i] ~ InverseGamma(a, b)", ["a", "b"]), CLOSE),
    "nakagami": (
        model(
            "x[i] ~ pdf(2*m^m*x^(2*m - 1)*exp(-m*x^2/w)/(gamma(m)*w^m), x > 0)", ["m", "w"], assume=["m > 0", "w > 0"]
        ),
        CLOSE,
    ),
    "weibull": (model("x[i] ~ Weibull(k, s)", ["k", "s"]), CLOSE),
    "gumbel": (
        model("x[i] ~ pdf(exp(-(x - m)/b - exp(-(x - m)/b))/b)", ["m", "b"], assume="b > 0"),
        [CLOSE[0], CLOSE[3]],
    ),
    "lognormal": (model("x[i] ~ LogNormal(m, sd=s)", ["m", "s"]), CLOSE),
    "pareto": (model("x[i] ~ Pareto(m, a)", ["m", "a"]), CLOSE),
    "pareto from a known start": (model("x[i] ~ Pareto(c, a)", "a"), [CLOSE[0] | {"c": 2**40}]),
    "power law": (model("x[i] ~ pdf(a*x^(a - 1)/t^a, 0 < x < t)", ["a", "t"], assume=["a > 0", "t > 0"]), CLOSE),
    "inverse gaussian": (model("x[i] ~ InverseGaussian(m, k)", ["m", "k"]), CLOSE),
    "shifted exponential": (model("x[i] ~ pdf(exp(-(x - m)/b)/b, x >= m)", ["m", "b"], assume="b > 0"), CLOSE),
    "laplace": (model("x[i] ~ Laplace(m, b)", ["m", "b"]), CLOSE),
    "gamma of known mean": (model("x[i] ~ Gamma(a, rate=a)", "a"), CLOSE[1:]),
    "gamma about a given mean": (
        model("x[i] ~ Gamma(a, rate=a/c)", "a", assume="c > 0"),
        [CLOSE[1] | {"c": 1}, {"x": [0.1] * 3, "c": 0.1}],
    ),
    "a shape in common": (
        model(["x[i] ~ Gamma(a, rate=r)", "y[j] ~ Gamma(a, rate=q), j = 1..m"], ["a", "r", "q"]),
        [CLOSE[0] | {"y": [7, 7]}, {"x": [0.1] * 3, "y": [0.7] * 3}],
    ),
    "line": (
        model("y[i] ~ Normal(a + b*t[i], sd=s)", ["a", "b", "s"]),
        [{"t": CLOSE[1]["x"], "y": [1, 2, 4]}, {"t": [1, 2, 4], "y": CLOSE[1]["x"]}],
    ),
    "weighted mean": (
        model("x[i] ~ Normal(m, variance=v/w[i])", ["m", "v"], assume=["w[i] > 0", "v > 0"]),
        [point | {"w": [1, 2, 7]} for point in CLOSE],
    ),
    "pooled variance": (
        model(["x[i] ~ Normal(a, variance=v)", "y[j] ~ Normal(b, variance=v), j = 1..m"], ["a", "b", "v"]),
        [point | {"y": point["x"][:2]} for point in CLOSE],
    ),
    "common mean": (
        model(["x[i] ~ Normal(a, variance=v)", "y[j] ~ Normal(a, variance=v), j = 1..m"], ["a", "v"]),
        [point | {"y": point["x"][:2]} for point in CLOSE],
    ),
}
SMALL_CHANCES = {
    "pooled tests": (
        model("k ~ Binomial(n, 1 - (1 - p)^m)", "p", assume=["m >= 1", "0 <= p <= 1"]),
        [point | {"m": m} for point in RARE for m in (1, 50)],
    ),
    "pools of three": (model("k ~ Binomial(n, 1 - (1 - p)^3)", "p", assume="0 <= p <= 1"), RARE),
    "pools of two": (model("k ~ Binomial(n, 1 - (1 - p)^2)", "p", assume="0 <= p <= 1"), RARE),
    "dilution": (model("k ~ Binomial(n, 1 - exp(-r))", ["r", "1 - exp(-2*r)", "1 - (1 + r)*exp(-r)"]), RARE),
    "functions of a chance": (
        model("k ~ Binomial(n, p)", ["p", "1 - (1 - p)^10", "1 - 1/(1 + p)", "1 - cos(p)", "p - log(1 + p)"]),
        RARE[1:3],
    ),
    "lomax": (
        pair(*LOMAX, alpha="a", assume=["s > 0", "N > 0"]),
        grid(N=[0.5, 64, 1e9], a=[1e-6, 0.5], s=[1e-9, 1e14]),
    ),
    "exponentials": (
        pair("x ~ Exponential(rate=a)", "x ~ Exponential(rate=b)", assume="a > b"),
        grid(a=[2**30 + 1, 2**90], b=[2**30, 2**-20]),
    ),
    "rayleigh": (
        pair("x ~ Rayleigh(s)", "x ~ Rayleigh(1)", assume="s > 1", alpha="a"),
        grid(s=[2, 1e9], a=LEVELS),
    ),
    "paretos": (pair("x ~ Pareto(1, b)", "x ~ Pareto(1, 3)", assume="b < 3", alpha="a"), grid(b=[1e-13, 2], a=LEVELS)),
    "greatest of uniforms": (
        pair("x[i] ~ Uniform(0, 1)", "x[i] ~ Uniform(0, b)", assume="b > 1"),
        grid(b=[1 + 2**-14, 2], n=[1, 300]),
    ),
    "least of exponentials": (
        pair("x[i] ~ pdf(exp(m - x), x >= m)", "x[i] ~ pdf(exp(-x), x >= 0)", assume="m > 0", alpha="a"),
        grid(m=[1e-12, 3], n=[1, 5], a=LEVELS),
    ),
    "cauchy": (pair("x ~ Cauchy(m, 1)", "x ~ Cauchy(0, 1)", assume="m > 0"), grid(m=[1e-9, 3, 1e13])),
    "cauchy scales": (pair("x ~ Cauchy(0, s)", "x ~ Cauchy(0, 1)", assume="s > 1"), grid(s=[2, 1e26])),
    "normal scales": (
        pair("x ~ Normal(0, sd=s)", "x ~ Normal(0, 1)", assume="s > 1"),
        grid(s=[1 + 2**-14, 3, 1e14]),
    ),
    "narrow against wide": (
        pair("x ~ Normal(0, sd=s)", "x ~ Normal(0, 1)", assume="s < 1", alpha="a"),
        grid(s=[0.5, 1e-14], a=LEVELS),
    ),
    "laplace scales": (
        pair("x ~ Laplace(0, b)", "x ~ Laplace(0, 1)", assume="b < 1", alpha="a"),
        grid(b=[0.5, 1e-14], a=LEVELS),
    ),
    "logistic": (
        pair("x ~ Logistic(m, 1)", "x ~ Logistic(0, 1)", assume="m > 0", alpha="a"),
        grid(m=[1, 90], a=LEVELS),
    ),
    "second order": (
        pair("x ~ pdf(x*exp(-x/s)/s^2, x > 0)", "x ~ pdf(x*exp(-x), x > 0)", assume="s > 1"),
        grid(s=[2, 1e9]),
    ),
    "third order": (
        pair("x ~ Gamma(3, scale=s)", "x ~ Gamma(3, scale=1)", assume="s > 1"),
        grid(s=[2, 1e9]),
    ),
    "third order, by formula": (
        pair("x ~ pdf(x^2*exp(-x/s)/(2*s^3), x > 0)", "x ~ pdf(x^2*exp(-x)/2, x > 0)", assume="s > 1"),
        grid(s=[2, 1e9]),
    ),
    "far cauchy quantile": (
        pair("x ~ Cauchy(0, s)", "x ~ Cauchy(0, 1)", assume="s > 1", alpha="a"),
        grid(s=[1e30], a=LEVELS),
    ),
    "large counts": (pair("k ~ Poisson(a)", "k ~ Poisson(b)", assume="a > b > 0"), [{"a": 1e8 + 5e4, "b": 1e8}]),
    "close rates": (
        pair("k ~ Poisson(a)", "k ~ Poisson(b)", assume="a > b > 0"),
        [{"a": 1e-12, "b": 1e-14}, {"a": 64 + 2**-9, "b": 64}],
    ),
    "rare bits": (
        pair("k ~ Binomial(n, p)", "k ~ Binomial(n, q)", assume="0 < q < p < 1"),
        grid(n=[5, 1000], p=[1e-11], q=[1e-14]),
    ),
    "any event": (
        pair("k ~ Poisson(a)", "k ~ Poisson(b)", assume="a > b > 0", region="k >= 2"),
        [{"a": 40, "b": 1e-9}],
    ),
    "any two successes": (
        pair("k ~ Binomial(n, p)", "k ~ Binomial(n, q)", assume=["0 < q < p < 1", "n >= 2"], region="k >= 2"),
        [{"n": 20, "p": 0.9, "q": 1e-12}],
    ),
    "waiting": (
        pair("k ~ Geometric(p)", "k ~ Geometric(q)", assume="0 < q < p < 1"),
        [{"p": 1e-3, "q": 1e-15}, {"p": 0.5, "q": 0.25}],
    ),
    "a window": (
        pair("x ~ Normal(m, 1)", "x ~ Normal(0, 1)", region="c < x < c + 1"),
        grid(m=[-9, 9], c=[-10, 0, 9]),
    ),
    "any of many": (
        pair("x[i] ~ Exponential(mean=m)", "x[i] ~ Exponential(mean=1)", region="max(x) > c", assume="c > 0"),
        grid(m=[9], n=[100], c=[1e-3, 50]),
    ),
    "a level near one": (
        pair("x[i] ~ Exponential(rate=r)", "x[i] ~ Exponential(rate=1)", assume="r > 1", alpha="a"),
        grid(r=[3, 1e9], n=[1, 4], a=LEVELS),
    ),
}
