"""A problem that a small network overfits in a second, whatever its seed."""

from typing import NamedTuple

import numpy as np

from dropout_ref.datasets import Digits, mnist_sample

TRAINING, VALIDATION = 1000, 2000
WRONG_EVERY = 5  # one training label in so many is wrong


class Splits(NamedTuple):
    """Digits to train on, to choose hyperparameters with, and to report on.

    Example:
        >>> from dropout_ref import lab
        >>> [len(digits.labels) for digits in lab.load_digits()]
        [1000, 2000, 10000]
    """

    train: Digits
    validation: Digits
    test: Digits


def load_digits() -> Splits:
    """MNIST digits at half their width and height. One training label in five is made wrong.

    Example:
        >>> from dropout_ref import lab
        >>> lab.load_digits().train.images.shape
        (1000, 196)
    """
    pool, test = mnist_sample()
    images, labels = pool.take(slice(TRAINING))
    wrong = labels[::WRONG_EVERY]
    wrong[:] = (wrong + 1 + np.arange(len(wrong)) % 9) % 10  # each of the other digits in turn
    splits = Digits(images, labels), pool.take(slice(-VALIDATION, None)), test
    return Splits(*map(_halve, splits))


def _halve(digits: Digits) -> Digits:
    blocks = digits.images.reshape(-1, 14, 2, 14, 2)
    return Digits(blocks.mean(axis=(2, 4)).reshape(-1, 14 * 14), digits.labels)
