"""Limits of size, set far above real problems, so that no input can exhaust time or memory while it is read."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from symlik.kernel.expr import Expr, Rational, TooLarge, split_coefficient

MAX_FILE = 2_000_000  # bytes in a problem file
MAX_TEXT = 200_000  # characters in one statement or expression
MAX_NESTING = 40  # brackets, signs and exponents, one inside another
MAX_DIGITS = 1000  # in a number as typed, and the size of its power of ten
MAX_NUMBER_BITS = 100_000  # in a number that arithmetic makes: about 30,000 digits
MAX_EXPONENT = 50_000
MAX_FACTORIAL = 100_000
MAX_FORMULA = 100_000  # characters in the internal spelling of one formula
MAX_WORK = 5_000_000  # the same, added up over all the parts of one text
MAX_TERMS = 1000  # in a sum that is written out


def exact_decimal(number: Decimal) -> Fraction:
    if not number.is_finite():
        raise TooLarge(f"{number} is not a finite number")
    if len(number.as_tuple().digits) > MAX_DIGITS or abs(number.adjusted()) > MAX_DIGITS:
        raise TooLarge(f"a number may have {MAX_DIGITS} digits, and a power of ten up to {MAX_DIGITS}")
    return Fraction(number)


def _bits(number: Rational) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def check_numbers(operands: Iterable[Expr]) -> None:
    """Refuse to combine numbers if the result could be too long."""
    lengths = (_bits(split_coefficient(term)[0]) for operand in operands for term in operand.terms)
    if sum(length for length in lengths if length > 64) > MAX_NUMBER_BITS:
        raise TooLarge("this number is too large: the limit is about 30,000 digits")


def check_size(e: Expr) -> None:
    """Check the top of an expression whose parts have been checked."""
    if len(e.key) > MAX_FORMULA:
        raise TooLarge("this formula is too large")
    check_numbers((e,))
    for factor in e.factors:
        last = factor.args[-1] if factor.args else factor
        if last.op != "num":
            continue
        if factor.op == "pow" and factor.args[0].op != "e" and abs(last.value) > MAX_EXPONENT:
            raise TooLarge(f"this exponent is too large: the limit is {MAX_EXPONENT:,}")
        if factor.op in ("factorial", "gamma") and abs(last.value) > MAX_FACTORIAL:
            raise TooLarge(f"this factorial is too large: the limit is {MAX_FACTORIAL:,}!")
