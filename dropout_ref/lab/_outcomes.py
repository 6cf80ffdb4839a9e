"""Check what a student's own training runs show. These hold for any seed."""

from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from dropout_ref._types import Array
from dropout_ref.exercises import Part
from dropout_ref.lab._digits import WRONG_EVERY
from dropout_ref.lab._feedback import NotYet, as_array
from dropout_ref.lab._layers import require
from dropout_ref.lab._network import Layers, mean_information

WRONG = Fraction(1, WRONG_EVERY)
CLEAR_GAIN = 0.03  # in validation error: several times the spread between seeds


class Run(Protocol):
    """What the notebook's ``train`` returns. Errors are shares, from early to late."""

    rate: float
    learning_rate: float
    epochs: list[int]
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
    try:
        overfit(plain)
    except NotYet:
        raise NotYet("The baseline has not passed its own check. Go back to step 4.") from None
    _require_run(cured)
    before, after = plain.validation_errors[-1], cured.validation_errors[-1]
    if cured.rate == 0:
        raise NotYet("This run has rate 0, so it is the baseline again with another seed.")
    if not 0 < cured.rate < 1:
        raise NotYet(f"This run has rate {cured.rate}. A rate is a probability, and less than 1.")
    if (cured.epochs[-1], cured.learning_rate) != (plain.epochs[-1], plain.learning_rate):
        raise NotYet(
            "The two runs differ in their epochs or their learning rate, so a gain need not come "
            "from dropout. Change only the rate."
        )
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


def uncertainty(upright: Any, rotated: Any, best: tuple[Layers, float], images: Array) -> str:
    upright, rotated = (
        as_array(each, "Each result", (len(images),), "examples") for each in (upright, rotated)
    )
    if np.array_equal(upright, rotated):
        raise NotYet("The two results are identical. Is dropout on, and is one set rotated?")
    means = f"{upright.mean():.2f} bits for upright digits, and {rotated.mean():.2f} for rotated"
    if rotated.mean() < 1.05 * upright.mean():
        raise NotYet(f"The mean is {means} ones. Does each result come from its own images?")
    due = mean_information(*best, images)
    if abs(upright.mean() - due) > 0.2 * due:  # sampling moves the mean by about one per cent
        raise NotYet(
            f"The mean for upright digits is {upright.mean():.2f} bits, but this network gives "
            f"about {due:.2f}. Is it the mutual information of 30 passes, at the chosen rate?"
        )
    below = np.mean(rotated < np.median(upright))
    return f"The mean is {means} ones. Yet {below:.0%} of those are below the upright median."


def _require_run(run: Any) -> None:
    if not hasattr(run, "validation_errors"):
        raise NotYet(f"Store all that train returns. This is a {type(run).__name__}.")
