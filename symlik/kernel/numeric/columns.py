"""A sample as a column of exact numbers: integers over one common denominator."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symlik.kernel.expr import Expr, Rational


@dataclass(frozen=True, eq=False)
class Column:
    numerators: Sequence[int]
    denominator: int = 1
    first: int = 1  # the index of its first item

    @staticmethod
    def of(numbers: Iterable[Rational]) -> Column:
        numbers = list(numbers)
        common = math.lcm(*{number.denominator for number in numbers})
        return Column([number.numerator * (common // number.denominator) for number in numbers], common)

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, position: int) -> Fraction:
        return Fraction(self.numerators[position], self.denominator)


# What is known at a point, by name: a constant expression, or a sample.
Values = dict[str, Expr | Column]
