"""What the compiled loops do a vector at a time. `instructions.py` has the code for each."""

from rosenblatt.core.arrays import Array
from rosenblatt.rule.compiler import in_instructions


@in_instructions
def sums(w: Array, x: Array) -> tuple[float, float]:
    """Σ w·x and Σ |w·x|, each summed in any order."""
    return (w * x).sum(), abs(w * x).sum()


@in_instructions
def dots(ws: tuple[Array, ...], x: Array) -> tuple[float, ...]:
    """w·x for each w, and then x·x. They are summed in any order, and may be fused."""
    return tuple((w * x).sum() for w in (*ws, x))


@in_instructions
def add_multiple(w: Array, x: Array, step: float) -> None:
    w += step * x


@in_instructions
def prefetch(array: Array, start: int, stop: int) -> None:
    """Ask for bytes `start` to `stop` of the array, in the nearest cache. It cannot fault."""
