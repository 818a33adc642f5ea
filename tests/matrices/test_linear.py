"""Problems in vectors and matrices, against values that are worked out here with NumPy and SciPy."""

import numpy as np
import pytest
from numpy.linalg import inv, solve
from scipy import optimize, special, stats

import symlik
from tests.matrices.generated import check, close

LINEAR = {"model": "y ~ Normal(X*b, covariance=v*I)", "shapes": {"y": "n", "X": "n, p", "b": "p"}}
X, y = np.array([[1, 0], [1, 1], [1, 2], [1, 4], [1, 5]]), np.array([1, 3, 2, 6, 9])
LOGISTIC = {"model": "y[i] ~ Bernoulli(expit(x[i]'*b))", "shapes": {"x": "p", "b": "p"}}
ECHO = {
    "h1": "y ~ Normal(A*s, covariance=C)",
    "h0": "y ~ Normal(0, covariance=C)",
    "shapes": {"y": "n", "s": "n", "C": "n, n"},
}
s, C = np.array([1, 2]), np.array([[2, 1], [1, 2]])


@pytest.mark.parametrize("seed", range(70))
def test_generated_problems_agree_with_numpy(seed):
    assert check(seed)


def test_an_estimator_of_the_users_own():
    result = symlik.derive(LINEAR | {"estimate": "b", "estimator": "inv(X'*X + I)*X'*y"})
    weights = inv(X.T @ X + np.eye(2)) @ X.T
    close(result.at(X=X, y=y, v=1).estimate["b"], weights @ y)
    truth = result.at(X=X, b=[1, 2], v=3)
    close(truth.bias["b"], weights @ X @ [1, 2] - [1, 2])
    close(truth.variance["b"], 3 * weights @ weights.T)


def test_the_unbiased_variance_divides_by_what_is_left():
    found = symlik.derive(LINEAR | {"estimate": ["b", "v"], "method": "umvue"}).at(X=X, y=y)
    close(found.estimate["v"], np.linalg.lstsq(X, y)[1][0] / 3)


def test_a_flat_prior_gives_least_squares():
    found = symlik.derive(LINEAR | {"estimate": "b", "prior": "b ~ Flat", "method": "bayes"}).at(X=X, y=y, v=2)
    close(found.estimate["b"], solve(X.T @ X, X.T @ y))
    close(found.posterior_variance["b"], 2 * inv(X.T @ X))


@pytest.mark.parametrize(
    ("keys", "side"),
    [
        ({"null": "b[2] = 0"}, "two-sided"),
        ({"null": "b[2] <= 0"}, "greater"),
        ({"null": "b[2] = 0", "alternative": "b[2] < 0"}, None),
    ],
)
def test_a_slope_is_tested_by_t(keys, side):
    found = symlik.derive(LINEAR | keys | {"unknown": ["b", "v"], "alpha": 0.05}).at(X=X, y=y)
    if side:
        close(found.p_value, stats.linregress(X[:, 1], y, alternative=side).pvalue)
    assert found.rejects is bool(side)


def test_logistic_regression_and_its_wald_test():
    design, seen = np.array([[1, k] for k in range(6)]), np.array([0, 1, 0, 0, 1, 1])
    best = optimize.root(lambda b: design.T @ (seen - special.expit(design @ b)), [0, 0], tol=1e-13).x
    chances = special.expit(design @ best)
    variances = np.diag(inv(design.T * (chances * (1 - chances)) @ design))
    fit = symlik.derive(LOGISTIC | {"estimate": "b"})
    close(fit.at(x=design, y=seen).estimate["b"], best)
    close(fit.at(x=design, y=seen).standard_error["b"], np.sqrt(variances))
    assert fit.at(x=design, y=[0, 0, 0, 1, 1, 1]).outcome == "none"
    wald = symlik.derive(LOGISTIC | {"null": "b[2] = 0", "unknown": "b", "rule": "wald", "alpha": 0.05})
    close(wald.at(x=design, y=seen).chi_squared, best[1] ** 2 / variances[1])


def test_the_amplitude_that_reaches_a_detection_probability():
    found = symlik.derive(ECHO | {"alpha": 0.01, "power": 0.9, "solve": "A", "assume": "A > 0"}).at(s=s, C=C)
    close(found.solved, (stats.norm.isf(0.01) + stats.norm.isf(0.1)) / np.sqrt(s @ solve(C, s)))


def test_the_errors_of_a_rule_of_the_users_own():
    found = symlik.derive(ECHO | {"region": "s'*y > 3"}).at(s=s, C=C, A=1)
    close([found.p_false_alarm, found.p_detect], stats.norm.sf(3, [0, s @ s], np.sqrt(s @ C @ s)))


def test_questions_about_a_sample_of_vectors():
    shapes = {"x": "d", "m": "d", "S": "d, d", "c": "d"}
    questions = ["Var(mean(x))", "E[sum(x[i])]", "quantile(c'*mean(x), 0.975)"]
    result = symlik.find("x[i] ~ Normal(m, covariance=S)", questions, shapes=shapes)
    variance, total, quantile = result.at(n=4, m=s, S=C, c=[1, 1]).found
    close(variance, C / 4)
    close(total, 4 * s)
    close(quantile, stats.norm.ppf(0.975, 3, np.sqrt(6 / 4)))


def test_a_question_about_matrices_takes_no_unknowns():
    with pytest.raises(symlik.InputError, match="belongs to a test"):
        symlik.derive(LINEAR | {"find": "E[y]", "unknown": "b"})


def test_shapes_that_do_not_fit_are_refused_with_both():
    with pytest.raises(symlik.InputError, match="p × 1 cannot be multiplied by n × p"):
        symlik.derive(LINEAR | {"estimate": "b", "model": "y ~ Normal(b*X, covariance=v*I)"})


def test_a_covariance_must_be_positive_definite():
    with pytest.raises(symlik.InputError, match="positive definite"):
        symlik.derive(ECHO | {"alpha": 0.01}).at(s=s, C=[[1, 2], [2, 1]], A=1)


def test_probit_regression():
    design, seen = np.array([[1, k] for k in range(6)]), np.array([0, 1, 0, 0, 1, 1])
    fit = symlik.derive(LOGISTIC | {"model": "y[i] ~ Bernoulli(Phi(x[i]'*b))", "estimate": "b"})
    eta = (2 * seen - 1) * (design @ list(map(float, fit.at(x=design, y=seen).estimate["b"])))
    assert design.T @ ((2 * seen - 1) * stats.norm.pdf(eta) / stats.norm.cdf(eta)) == pytest.approx([0, 0], abs=1e-12)


def test_the_ranks_that_a_law_needs_are_stated():
    shapes = {"y": "n", "X": "n, p", "beta": "p", "A": "q, p"}
    result = symlik.test("y ~ Normal(X*beta, covariance=v*I)", "A*beta = 0", unknown="beta,v", shapes=shapes)
    assert "X has full column rank, A has full row rank and n > p" in " ".join(str(result).split())
