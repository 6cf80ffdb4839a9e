"""Solve an equation in one unknown by halving an interval."""

from collections.abc import Callable


def bisect(
    is_too_low: Callable[[float], bool], low: float, high: float, tolerance: float = 0
) -> float:
    """The number between ``low`` and ``high`` at which a condition stops holding."""
    while high - low > tolerance and low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if is_too_low(middle) else (low, middle)
    return low
