"""Check what a student's own training runs show. These hold for any seed."""

from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from dropout_ref.exercises import Part
from dropout_ref.lab._digits import WRONG_EVERY
from dropout_ref.lab._feedback import NotYet, as_array
from dropout_ref.lab._layers import require

WRONG = Fraction(1, WRONG_EVERY)
CLEAR_GAIN = 0.03  # in validation error: several times the spread between seeds


class Run(Protocol):
    """What the notebook's ``train`` returns. Errors are shares, from early to late."""

    rate: float
    train_errors: list[float]
    validation_errors: list[float]


def training_error(answer: Any) -> str:
    mistakes = {
        "To make no errors, it would have to repeat the wrong labels too.": 0,
        "That is the share of labels that it would agree with.": 1 - WRONG,
    }
    require(Part("Training error", WRONG, mistakes, "share").check(answer))
    return "A training error below that means that wrong labels have been memorised."


def overfit(plain: Run) -> str:
    _require_run(plain)
    if plain.rate != 0:
        raise NotYet(f"This run has rate {plain.rate}. The baseline must drop nothing.")
    training, validation = plain.train_errors[-1], plain.validation_errors[-1]
    if training > WRONG / 2:
        raise NotYet(
            f"The training error is still {training:.1%}, so the network has memorised little. "
            "Do the checks above pass, and are the epochs and the learning rate as they were?"
        )
    return (
        f"It overfits: {training:.1%} training error, and {validation:.1%} validation error. "
        f"On the way, the validation error was as low as {min(plain.validation_errors):.1%}."
    )


def cure(plain: Run, cured: Run) -> str:
    _require_run(cured)
    before, after = plain.validation_errors[-1], cured.validation_errors[-1]
    if cured.rate == 0:
        raise NotYet("This run has rate 0, so it is the baseline again with another seed.")
    if after > before - CLEAR_GAIN:
        training = cured.train_errors[-1]
        why = "underfits: it misses even right labels" if training > WRONG else "still memorises"
        raise NotYet(
            f"At rate {cured.rate}, the validation error is {after:.1%}, against {before:.1%} "
            f"without dropout. That is no clear gain. With {training:.1%} training error, the "
            f"network {why}. Which way should the rate move?"
        )
    return (
        f"The validation error fell from {before:.1%} to {after:.1%}, while the training error "
        f"rose from {plain.train_errors[-1]:.1%} to {cured.train_errors[-1]:.1%}."
    )


def uncertainty(upright: Any, rotated: Any) -> str:
    shape = (np.size(upright),)
    upright, rotated = (
        as_array(each, "Each result", shape, "examples") for each in (upright, rotated)
    )
    if np.array_equal(upright, rotated):
        raise NotYet("The two results are identical. Is dropout on, and is one set rotated?")
    means = f"{upright.mean():.2f} bits for upright digits, and {rotated.mean():.2f} for rotated"
    if rotated.mean() < 1.05 * upright.mean():
        raise NotYet(f"The mean is {means} ones. Does each result come from its own images?")
    below = np.mean(rotated < np.median(upright))
    return f"The mean is {means} ones. Yet {below:.0%} of those are below the upright median."


def _require_run(run: Any) -> None:
    if not hasattr(run, "validation_errors"):
        raise NotYet(f"Store all that train returns. This is a {type(run).__name__}.")
