"""The kernel makes a theorem of a true claim, and of no false one."""

import pytest

from symlik.kernel.claims import (
    Constant,
    Derivative,
    Equal,
    Holds,
    Limit,
    Monotonic,
    SameSign,
    Theorem,
    cite,
    define,
    prove,
)
from symlik.kernel.expr import INF, MINUS_INF, ONE, ZERO, log, sqrt, sym
from symlik.kernel.expr.conditions import TRUE, all_of, gt, lt

t, y = sym("t"), sym("y")
UNIT = all_of(gt(t, 0), lt(t, 1))


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        (UNIT, Holds(lt(t * log(t), 0)), Holds(gt(t * log(t), 0))),
        (lt(t, 0), Equal(sqrt(t**2), -t), Equal(sqrt(t**2), t)),
        (UNIT, SameSign(y / (t * log(t)), -y), SameSign(y / (t * log(t)), y)),
        (UNIT, Derivative(t * log(t), t, log(t) + 1), Derivative(t * log(t), t, log(t))),
        (UNIT, Constant((t * y + t) / t, (t,)), Constant(y / t, (t,))),
        (TRUE, Monotonic(1 / t, t, ZERO, ONE, -1), Monotonic(1 / t, t, -ONE, ONE, -1)),
        (TRUE, Limit(log(t), t, ZERO, 1, MINUS_INF), Limit(log(t), t, ZERO, 1, INF)),
    ],
)
def test_only_the_true_claim_is_proved(given, true, false):
    assert prove(true, given).basis == "proved"
    assert prove(false, given) is None


def test_there_is_no_other_way_to_a_theorem():
    claim = Holds(gt(t, 0))
    with pytest.raises(TypeError):
        Theorem(claim, TRUE, "proved")
    with pytest.raises(ValueError, match="cited"):
        cite("common sense", claim, TRUE)
    assert define(t, TRUE).basis == "definition"
