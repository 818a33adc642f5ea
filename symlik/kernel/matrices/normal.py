"""The normal form of a matrix: a sum of words in letters that do not commute, each with a scalar coefficient.

Transposes are on the letters. An inverse G of S = cW + R, whose longest word is W, brings the rules GW = (I - GR)/c and
WG = (I - RG)/c. A stretch of a word that is 1 by 1 moves into the coefficient, and a trace is turned and transposed to
its first spelling. Equal normal forms prove equality wherever the inverses exist. Different ones prove nothing.
"""

from collections.abc import Iterable
from functools import reduce

from symlik.kernel.algebra.rational import cancel
from symlik.kernel.algebra.rewrite import descend
from symlik.kernel.effort import spend
from symlik.kernel.expr import ONE, ZERO, Expr, Undefined, add, node, split_coefficient
from symlik.kernel.matrices import ATOMS, COMPOUND, OPS, Matrix, det, product_of, sum_of, trace, zeros
from symlik.kernel.memo import memo

Word = tuple[Matrix, ...]
Terms = dict[Word, Expr]  # shared, and so never changed


def _order(word: Word) -> tuple[int, list[str]]:
    return len(word), [letter.e.key for letter in word]


def _collected(pairs: Iterable[tuple[Word, Expr]]) -> Terms:
    groups: dict[Word, list[Expr]] = {}
    for word, c in pairs:
        spend()
        for reduced, k in _reduced(word).items():
            groups.setdefault(reduced, []).append(c * k)
    return {word: c for word, parts in groups.items() if (c := cancel(add(*parts))) is not ZERO}


def _product(left: Terms, right: Terms) -> Terms:
    return _collected((a + b, c * k) for a, c in left.items() for b, k in right.items())


@memo
def terms(m: Matrix) -> Terms:
    op, parts = m.e.op, m.parts
    if m.is_scalar or op in ("eye", "zeros"):
        return _collected([((), _scalar(m.e) if m.is_scalar else ZERO if m.is_zero else ONE)])
    if op in ("plus", "held"):
        return _collected(pair for part in parts for pair in terms(part).items())
    if op in ("times", "scaled"):
        return reduce(_product, map(terms, parts))
    if op == "transpose":
        return _collected((flipped(word), c) for word, c in terms(parts[0]).items())
    if op in ("beside", "above") and not any(map(terms, parts)):
        return {}
    return _inverse(parts[0]) if op == "inverse" else {(m,): ONE}


def flipped(word: Word) -> Word:
    turned = [letter.T for letter in reversed(word)]
    return tuple(_inverse_letter(m.parts[0]) if m.e.op == "inverse" else m for m in turned)


def _inverse_letter(m: Matrix) -> Matrix:
    return Matrix(node("inverse", (normal(m).e,)))


def _inverse(m: Matrix) -> Terms:
    if not (own := terms(m)):
        raise Undefined("a matrix that is inverted is 0")
    lead = max(own, key=_order)
    if len(own) > 1 or any(letter.rows is not letter.columns for letter in lead):
        return {(_inverse_letter(m * (1 / own[lead])),): 1 / own[lead]}
    inverse: Terms = {(): 1 / own[lead]}
    for a in reversed(lead):
        inverse = _product(inverse, terms(a.parts[0]) if a.e.op == "inverse" else {(_inverse_letter(a),): ONE})
    return inverse


@memo
def _reduced(word: Word) -> Terms:
    for k, letter in enumerate(word):
        if letter.e.op != "inverse":
            continue
        inverted = terms(letter.parts[0])
        lead = max(inverted, key=_order)
        rest = [(other, -c / inverted[lead]) for other, c in inverted.items() if other != lead]
        head, tail = word[:k], word[k + 1 :]
        if tail[: len(lead)] == lead:
            tail, middles = tail[len(lead) :], [((letter, *other), c) for other, c in rest]
        elif head[-len(lead) :] == lead:
            head, middles = head[: -len(lead)], [((*other, letter), c) for other, c in rest]
        else:
            continue
        return _collected((head + middle + tail, c) for middle, c in [((), 1 / inverted[lead]), *middles])
    sizes = [letter.rows for letter in word] + [letter.columns for letter in word[-1:]]
    if len(cuts := [k for k, size in enumerate(sizes) if size is ONE]) < 2:
        return {word: ONE}
    return _collected([(word[: cuts[0]] + word[cuts[1] :], _atom([word[cuts[0] : cuts[1]]]))])


def _atom(spellings: list[Word]) -> Expr:
    word = min(*spellings, *map(flipped, spellings), key=_order)
    last = word[-1]
    if word == (last.T, last) and last.e.op == "column" and not last.e.body.has(last.e.index) and not last.e.args[4:]:
        return last.rows * last.e.body**2
    picks = [letter.e for letter in (word[0], last.T) if letter.e.op == "selector" and letter.rows is ONE]
    if len(word) == len(picks) == 2 and (gap := picks[0].argument - picks[1].argument).is_integer:
        return ONE if gap is ZERO else ZERO  # two rows of an identity
    return trace(product_of(word, ONE)).e


def turns(word: Word) -> list[Word]:
    """The words with the same trace."""
    return [word[k:] + word[:k] for k in range(len(word))]


def _trace(own: Terms, size: Expr) -> Expr:
    def of(word: Word) -> Expr:
        for turn in turns(word):
            if _reduced(turn) != {turn: ONE}:
                return _trace(_reduced(turn), turn[0].rows)
        return _atom(turns(word)) if word else size

    return add(*[c * of(word) for word, c in own.items()])


@memo
def _scalar(e: Expr) -> Expr:
    if e.op == "trace":
        return _trace(terms(Matrix(e.argument)), Matrix(e.argument).rows)
    if e.op == "det":
        return det(normal(Matrix(e.argument))).e
    return e if e.op in ("rank", "exceeds") or e.ops.isdisjoint(ATOMS) else descend(e, _scalar)


def normal(m: Matrix) -> Matrix:
    """With the added terms first, and the longest of them first."""
    own = sorted(terms(m).items(), key=lambda term: _order(term[0]), reverse=True)
    own.sort(key=lambda term: split_coefficient(term[1])[0] < 0)
    return sum_of([zeros(*m.shape), *[product_of(word, m.rows) * c for word, c in own]])


def are_equal(a: Matrix, b: Matrix) -> bool:
    return not terms(a - b)


@memo
def _length(e: Expr) -> int:
    return 1 if e.op in OPS - COMPOUND else 1 + sum(map(_length, e.args))


def shortest(m: Matrix) -> Matrix:
    """As it was written, unless its normal form is shorter."""
    return min(m, normal(m), key=lambda form: _length(form.e))
