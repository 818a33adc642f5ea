"""The figures of a derivation. They are sampled and drawn only on request, so writing it up never waits for them."""

from symlik.writing.document import Figure


def figures_of(record: object) -> tuple[Figure, ...]:
    return ()
