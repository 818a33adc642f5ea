"""Seeded random expressions, of the kinds that derivations hold."""

from fractions import Fraction

from symlik.kernel.expr import TooLarge, Undefined, add, exp, item, log, mul, num, sqrt, sym
from symlik.kernel.functions import aggregate, call

LETTERS = [sym(name) for name in ("a", "b", "n", "k", "p", "theta", "mu0", "sigma", "lambda_1", "M")]
INDEX, SIZE = sym("i"), sym("n")


def random_formula(rng, depth):
    while True:
        try:
            return _grown(rng, depth, False)
        except (Undefined, TooLarge):
            continue


def _grown(rng, depth, summed):
    if depth == 0:
        numbers = [num(rng.choice([2, 3, 12, Fraction(1, 2), Fraction(2, 3)]))]
        return rng.choice(LETTERS + numbers * 3 + [item("x", INDEX)] * 6 * summed)

    def part(inside=summed):
        return _grown(rng, rng.choice([depth - 1, depth - 1, depth // 2]), inside)

    def combined(op):
        return aggregate(op, part(True) * item("x", INDEX), INDEX, SIZE)

    return rng.choice(
        [
            lambda: add(*[rng.choice([1, 1, -1, 2]) * part() for _ in range(rng.randint(2, 4))]),
            lambda: part() - part(),
            lambda: part() + part(),
            lambda: mul(*[part() for _ in range(rng.randint(2, 3))]),
            lambda: part() * part(),
            lambda: part() / part(),
            lambda: part() ** rng.choice([2, -2, LETTERS[2], -LETTERS[2] / 2, LETTERS[3] - 1]),
            lambda: rng.choice([log, log, exp, sqrt])(part()),
            lambda: call(rng.choice(["abs", "gamma", "factorial", "Q"]), part()),
            lambda: combined(rng.choice(["sum", "sum", "mean", "product", "greatest"])),
        ]
    )()
