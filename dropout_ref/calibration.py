"""Judge a classifier's probabilities against the true labels, and correct them by a temperature.

Predictions have shape (examples, classes), as arrays, lists or PyTorch tensors. They are
probabilities, unless you pass ``logits=True``. A single column, or a flat list, is the probability
or the logit of the second of two classes. Labels are class numbers, counted from 0.
See :ref:`monte-carlo-calibration`.
"""

from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dropout_ref._arguments import as_count, as_float, as_floats
from dropout_ref._bisection import bisect
from dropout_ref._predictions import as_distributions, as_outputs, detached, two_classes
from dropout_ref._types import Array
from dropout_ref.outputs import Softmax

__all__ = [
    "Bins",
    "apply_temperature",
    "expected_calibration_error",
    "fit_temperature",
    "log_loss",
    "reliability",
]

_COLDEST, _HOTTEST = 1e-4, 1e4  # the temperatures that are searched


class Bins(NamedTuple):
    """The points of a reliability diagram. An empty bin has NaN for its two means.

    Example:
        >>> from dropout_ref import calibration
        >>> calibration.reliability([0.75, 0.75], [1, 0], bins=1)
        Bins(examples=array([2]), confidence=array([0.75]), accuracy=array([0.5]))
    """

    examples: Array
    confidence: Array
    accuracy: Array


def log_loss(predictions: ArrayLike, labels: ArrayLike, *, logits: bool = False) -> float:
    """The mean of minus the natural logarithm of the probability given to the true class.

    It is infinite if one such probability is zero. Logits are safe from that underflow.

    Example:
        >>> from dropout_ref import calibration
        >>> round(calibration.log_loss([[0.5, 0.5], [0.1, 0.9]], [0, 1]), 4)
        0.3993
    """
    logs = _log_probabilities(predictions, logits)
    return float(-logs[_one_hot(labels, logs.shape)].mean())


def reliability(
    predictions: ArrayLike, labels: ArrayLike, *, bins: int = 10, logits: bool = False
) -> Bins:
    """Sort the examples by confidence into bins of equal width, and find each bin's accuracy.

    The confidence is the largest probability, and a tie goes to the first class. A bin includes
    its upper edge.

    Example:
        >>> from dropout_ref import calibration
        >>> calibration.reliability([0.6, 0.7, 0.9], [0, 1, 1], bins=4).accuracy
        array([nan, nan, 0.5, 1. ])
    """
    bins = as_count(bins, "bins", least=1)
    probabilities = np.exp(_log_probabilities(predictions, logits))
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == _one_hot(labels, probabilities.shape).argmax(axis=1)
    upper_edges = np.arange(1, bins + 1) / bins + 1e-6  # 0.8 in float32 is still on its edge
    places = np.searchsorted(upper_edges, confidence)
    examples = np.bincount(places, minlength=bins)
    divisor = np.where(examples, examples, np.nan)
    return Bins(examples, *(np.bincount(places, x, bins) / divisor for x in (confidence, right)))


def expected_calibration_error(
    predictions: ArrayLike, labels: ArrayLike, *, bins: int = 10, logits: bool = False
) -> float:
    """The gap between confidence and accuracy, averaged over the bins of :func:`reliability`.

    Each bin is weighted by its number of examples. Chance alone keeps the result above zero,
    and more so with few examples or many bins.

    Example:
        >>> from dropout_ref import calibration
        >>> round(calibration.expected_calibration_error([0.9] * 4, [1, 1, 1, 0]), 4)
        0.15
    """
    examples, confidence, accuracy = reliability(predictions, labels, bins=bins, logits=logits)
    return float(np.nansum(examples * abs(confidence - accuracy)) / examples.sum())


def apply_temperature(predictions: ArrayLike, temperature: float, *, logits: bool = False) -> Array:
    """Divide the logits by a temperature, and return probabilities, with a column for each class.

    Example:
        >>> from dropout_ref import calibration
        >>> calibration.apply_temperature([[0.1, 0.9]], 2)
        array([[0.25, 0.75]])
    """
    if (temperature := as_float(detached(temperature), "temperature")) <= 0:
        raise ValueError(f"temperature must be above zero, not {temperature}.")
    return Softmax().predict(_log_probabilities(predictions, logits) / temperature)


def fit_temperature(predictions: ArrayLike, labels: ArrayLike, *, logits: bool = False) -> float:
    """The temperature with the least :func:`log_loss`. Fit it on validation data.

    Example:
        >>> from dropout_ref import calibration
        >>> round(calibration.fit_temperature([0.9] * 4, [1, 1, 1, 0]), 4)
        2.0
    """
    logs = _log_probabilities(predictions, logits)
    true_logs = logs[_one_hot(labels, logs.shape)]
    if np.isinf(true_logs).any():
        raise ValueError(
            "A true class has probability zero, which no temperature changes. "
            "Pass unrounded probabilities, or the logits with logits=True."
        )
    if np.all(true_logs == logs.max(axis=1)):
        raise ValueError(
            "No prediction is wrong, so the loss would fall all the way to a temperature of zero. "
            "Use validation data that the model was not trained on, and enough to hold mistakes."
        )
    finite_logs = np.where(np.isinf(logs), 0, logs)  # 0 log 0 counts as 0

    def is_too_cold(temperature: float) -> bool:
        """The loss is convex in 1/temperature, and this is the sign of its slope."""
        expected_logs = np.sum(Softmax().predict(logs / temperature) * finite_logs, axis=1)
        return bool(expected_logs.mean() > true_logs.mean())

    cold, hot = _COLDEST, _HOTTEST
    if is_too_cold(hot) or not is_too_cold(cold):
        raise ValueError(
            f"No temperature from {cold} to {hot} is best. The predictions may be no better than "
            "guessing: check that the labels match them, in order and in numbering."
        )
    return 2 ** bisect(lambda power: is_too_cold(2**power), log2(cold), log2(hot), 1e-6)


def _log_probabilities(predictions: ArrayLike, logits: bool) -> Array:
    values = as_outputs(predictions, "predictions", logits)
    if values.ndim not in (1, 2) or values.size == 0:
        raise ValueError(
            f"predictions has shape {values.shape}; expected (examples, classes). Average the "
            "probabilities of several passes first. For a sequence, or a stack of minibatches, "
            "use reshape(-1, classes)."
        )
    values = values.reshape(len(values), -1)
    if logits:
        return Softmax().log_predict(two_classes(values, True) if values.shape[1] == 1 else values)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(as_distributions(values, logits=False)))


def _one_hot(labels: ArrayLike, shape: tuple[int, ...]) -> Array:
    try:
        labels = as_floats(detached(labels), "labels")
    except TypeError as error:
        raise TypeError(
            "labels must be a list or array of class numbers. Replace each name by the number of "
            "its column in predictions, as in [names.index(name) for name in labels]."
        ) from error
    examples, classes = shape
    if labels.shape not in ((examples,), (examples, 1)):
        raise ValueError(
            f"labels has shape {labels.shape}; expected one class number for each of {examples} "
            "examples. For one-hot rows, pass labels.argmax(axis=1)."
        )
    if (strays := labels[~np.isin(labels, range(classes))]).size:
        raise ValueError(
            f"labels holds {strays[0]:g}, but the classes are numbered 0 to {classes - 1}. "
            "Renumber the labels, or remove the examples that are only padding."
        )
    return Softmax().targets(labels, shape)
