"""What a figure shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Plot:
    pass
