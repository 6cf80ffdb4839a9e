"""How the lab tells a student that a step is unfinished or wrong."""

import textwrap
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from dropout_ref._types import Array


class NotYet(Exception):
    """A step is unfinished or wrong. It stops the notebook, which shows the message alone.

    Example:
        >>> from dropout_ref import lab
        >>> try:
        ...     lab.check("forward by hand", "10, 20, 0, 40")
        ... except lab.NotYet as feedback:
        ...     print(feedback)
        The survivors are not rescaled. Inverted dropout divides them by the keep probability.
    """

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [textwrap.fill(line, 88) for line in f"Not yet. {self}".splitlines()]


def blank(task: str) -> NoReturn:
    """Stand where a student's code will go.

    Example:
        >>> from dropout_ref import lab
        >>> lab.blank("draw a mask")  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        dropout_ref.lab._feedback.NotYet: There is a blank to fill in: draw a mask...
    """
    raise NotYet(
        f"There is a blank to fill in: {task}.\n"
        "Replace that lab.blank(...) line with your code, and run its cell again."
    )


class Results(dict[str, Any]):
    """What earlier cells made. A missing entry is an unfinished step, and says so.

    Example:
        >>> from dropout_ref import lab
        >>> results = lab.Results(dropout=0.02)
        >>> results["dropout"]
        0.02
        >>> results["plain"]  # doctest: +ELLIPSIS
        Traceback (most recent call last):
        dropout_ref.lab._feedback.NotYet: This needs results['plain']...
    """

    def __missing__(self, name: str) -> NoReturn:
        raise NotYet(f"This needs results[{name!r}]. Finish and run the cell above that sets it.")


def unpack(value: Any, function: str, *names: str) -> tuple[Any, ...]:
    """The several things that a student's function must return."""
    if not isinstance(value, tuple | list) or len(value) != len(names):
        raise NotYet(
            f"{function} must return {len(names)} things, ({', '.join(names)}), in every case. "
            f"It returned {_describe(value)}."
        )
    return tuple(value)


def as_array(value: Any, what: str, shape: tuple[int, ...], axes: str) -> Array:
    """A student's result, if it has the right shape. ``axes`` puts that shape in words."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        array = None
    if array is None or array.shape != shape:
        found = _describe(array if array is not None and array.ndim else value)
        raise NotYet(f"{what} should have shape ({axes}), here {shape}. It is {found}.")
    if not np.isfinite(array).all():
        raise NotYet(f"{what} holds NaN or infinity. Look for a division by zero, or log(0).")
    return array


def same(given: Array, due: Array) -> bool:
    """Equal up to rounding, even that of float32."""
    return bool(np.allclose(given, due, rtol=1e-4, atol=1e-5))


def compare(given: Array, due: Array, mistakes: Mapping[str, Array], otherwise: str) -> None:
    """Unless a result is as due, name the usual mistake that leads to it."""
    if not same(given, due):
        raise NotYet(next((why for why in mistakes if same(given, mistakes[why])), otherwise))


def _describe(value: Any) -> str:
    if value is None:
        return "None, as if a return statement were missing"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return f"a single {type(value).__name__}"
