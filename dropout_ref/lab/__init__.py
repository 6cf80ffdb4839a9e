"""The digits and the checks of :ref:`the lab <lab>`. Its notebook does all the training."""

from collections.abc import Callable
from typing import Any

from dropout_ref.lab import _layers, _network, _outcomes
from dropout_ref.lab._digits import Splits, load_digits
from dropout_ref.lab._feedback import NotYet, Results, blank

__all__ = ["NotYet", "Results", "Splits", "blank", "check", "load_digits"]

# Each returns what to tell a student who is right, or raises NotYet.
_CHECKS: dict[str, Callable[..., str]] = {
    "forward by hand": _layers.forward_by_hand,
    "dropout_forward": _layers.dropout_forward,
    "backward by hand": _layers.backward_by_hand,
    "dropout_backward": _layers.dropout_backward,
    "hidden_forward": _layers.hidden_forward,
    "hidden_backward": _layers.hidden_backward,
    "train_step": _network.train_step,
    "predict": _network.predict,
    "training error": _outcomes.training_error,
    "overfit": _outcomes.overfit,
    "cure": _outcomes.cure,
    "choose_rate": _network.choose_rate,
    "sample": _network.sample,
    "mutual_information": _network.mutual_information,
    "uncertainty": _outcomes.uncertainty,
}


def check(name: str, *work: Any) -> None:
    """Print that a part of the lab is right, or raise :class:`NotYet` to say what is wrong.

    Args:
        name: The part, as the notebook names it.
        work: The student's answer, functions or results.

    Example:
        >>> from dropout_ref import lab
        >>> lab.check("forward by hand", "40/3, 80/3, 0, 160/3")
        Correct. Now write it for any input.
    """
    if name not in _CHECKS:
        raise ValueError(
            f"The lab has no check {name!r}. If you have not edited that line, download the "
            "notebook and the package again, so that they come from the same edition."
        )
    print(f"Correct. {_CHECKS[name](*work)}")
