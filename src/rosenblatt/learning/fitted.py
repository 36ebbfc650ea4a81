"""How a fit went."""

from dataclasses import dataclass

from rosenblatt.core.arrays import Array

STOP_REASONS = ("limit", "early", "plateau", "converged")


@dataclass(frozen=True)
class History:
    stop_reason: str
    mistakes: Array
    """The rows that were wrong when visited, in each pass, summed over the machines."""
    updates: Array
    loss: Array
