"""A column of decimals, from their text to integers over one power of ten, with no Fraction for each row."""

import re
from collections.abc import Sequence

from symlik.kernel.numeric.columns import Column
from symlik.problems.limits import MAX_DIGITS

DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?"
_PLAIN = re.compile(r"[-+0-9.eE\n]*")
_MISPLACED_SIGN = re.compile(r"\.[-+]")


def decimal_column(texts: Sequence[str]) -> Column:
    """Raises ValueError unless each text is a decimal, such as 12, -0.5 or 1.5e-3, within the limits of size."""
    joined = "\n".join(texts)
    if not _PLAIN.fullmatch(joined) or joined.count("\n") != len(texts) - 1 or _MISPLACED_SIGN.search(joined):
        raise ValueError("not a column of decimals")
    if max(map(len, texts)) > MAX_DIGITS:
        raise ValueError("a number has too many digits")
    has_exponents = "e" in joined or "E" in joined
    if not has_exponents and "." not in joined:
        return Column(list(map(int, texts)))
    del joined
    digits, places = [], []
    for text in texts:
        exponent = 0
        if has_exponents and ("e" in text or "E" in text):
            text, _, power = text.lower().partition("e")
            exponent = int(power)
        before, _, after = text.partition(".")
        digits.append(int(before + after))
        places.append(len(after) - exponent)
    distinct = set(places)
    if max(map(abs, distinct)) > MAX_DIGITS:
        raise ValueError("a power of ten is too large")
    most = max(0, *distinct)
    if distinct != {most}:
        scales = {place: 10 ** (most - place) for place in distinct}
        digits = [number * scales[place] for number, place in zip(digits, places, strict=True)]
    return Column(digits, 10**most)
