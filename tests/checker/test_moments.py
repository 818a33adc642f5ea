"""Moments in which a term meets another, or a statistic of its own sample."""

import pytest

import symlik

NORMAL = r"Let $X_1, \dots, X_n \sim N(\mu, \sigma^2)$ be independent."
ANY_LAW = r"Let $X_1, \dots, X_n$ be iid with $E[X_i] = \mu$ and $\mathrm{Var}(X_i) = \sigma^2$."

# What is given, a moment, its value if that is to be proved, and what independence or identity would make of it.
MOMENTS = [
    (NORMAL, r"E[X_i \bar{X}]", r"\mu^2 + \sigma^2/n", r"\mu^2"),
    (NORMAL, r"E[X_{n+1} \bar{X}]", r"\mu^2", r"\mu^2 + \sigma^2/n"),
    (NORMAL, r"\mathrm{Var}(X_n - \bar{X})", r"\frac{n-1}{n}\sigma^2", r"\frac{n+1}{n}\sigma^2"),
    (NORMAL, r"\mathrm{Cov}(X_1 - \bar{X}, X_2 - \bar{X})", r"-\sigma^2/n", r"\sigma^2/n"),
    (NORMAL, r"E\left[X_i \sum_{j=1}^n X_j\right]", r"n\mu^2 + \sigma^2", r"n\mu^2"),
    (NORMAL + r" Let $i \ne j$.", r"E[X_i X_j]", r"\mu^2", r"\mu^2 + \sigma^2"),
    (ANY_LAW, r"\mathrm{Cov}(X_i, \bar{X})", r"\sigma^2/n", "0"),
    (NORMAL, r"E[X_i X_j]", None, r"\mu^2"),
    (NORMAL, r"E[X_1 X_i]", None, r"\mu^2 + \sigma^2"),
    (NORMAL, r"\mathrm{Cov}(X_i, \max_j X_j)", None, "0"),
    (NORMAL, r"\mathrm{Cov}(X, X_1)", None, r"\sigma^2"),
]


@pytest.mark.parametrize("given, moment, right, wrong", MOMENTS)
def test_the_right_value_is_proved_and_the_wrong_one_is_not(given, moment, right, wrong, tmp_path):
    def verdict(value):
        path = tmp_path / "step.md"
        path.write_text(f"{given} Then\n$${moment} = {value}$$\n")
        return symlik.check(path).findings[-1].verdict

    assert right is None or verdict(right) == "proved"
    assert verdict(wrong) not in ("proved", "tested")


@pytest.mark.parametrize(("value", "is_right"), [("3/4", True), ("1/2", False)])
def test_every_count_of_a_multinomial_is_random(tmp_path, value, is_right):
    path = tmp_path / "counts.tex"
    problem = '% symlik: model = "(a, b, c) ~ Multinomial(2, [1/4, 1/4, 1/2])"\n% symlik: find = "E[a]"\n'
    path.write_text(problem + rf"\[ P(A + B \ge 1) = {value} \]")
    assert [finding.verdict in ("proved", "tested") for finding in symlik.check(path).findings] == [is_right]
