"""How a signal passes through a wide, untrained ReLU network :cite:p:`pretorius2018critical`.

The weights are independent normals of mean zero, the biases are zero, and inverted dropout follows
each ReLU, with a separate mask for each example.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from dropout_ref._arguments import as_count, as_floats
from dropout_ref._bisection import bisect
from dropout_ref._types import Array
from dropout_ref.rate import Rate, require_rate

__all__ = ["depth_scale", "fixed_correlation", "next_correlation", "weight_variance"]


def weight_variance(inputs: int, rate: Rate) -> float:
    """The variance of initial weights that keeps the signal's size in training, :math:`2q/n`.

    Args:
        inputs: How many units feed the layer, counting those that may be dropped.
        rate: That of the inverted dropout on those units.

    Example:
        >>> from dropout_ref import Drop, depth
        >>> depth.weight_variance(100, Drop(0.25))
        0.015
    """
    return 2 * float(require_rate(rate).keep) / as_count(inputs, "inputs", least=1)


def next_correlation(correlation: ArrayLike, rate: Rate) -> Array:
    r"""The correlation of two examples' pre-activations, one layer later.

    .. math:: \frac{q}{\pi} \bigl(\sin\theta + (\pi - \theta) \cos\theta\bigr),
        \qquad \theta = \arccos \rho

    Example:
        >>> from dropout_ref import Drop, depth
        >>> depth.next_correlation([-1, 0, 1], Drop(0.2)).round(3)
        array([0.   , 0.255, 0.8  ])
    """
    correlation = as_floats(correlation, "correlation")
    if np.any(np.abs(correlation) > 1 + 1e-6):  # a measured one may pass 1 by rounding
        raise ValueError("A correlation lies from -1 to 1. Divide the product by the two norms.")
    cos = correlation.clip(-1, 1)
    without_dropout = (np.sqrt(1 - cos**2) + np.arccos(-cos) * cos) / np.pi
    return np.asarray(float(require_rate(rate).keep) * without_dropout)


def fixed_correlation(rate: Rate) -> float:
    r"""Where every correlation ends: :math:`\cos\theta`, if :math:`\tan\theta - \theta = \pi p/q`.

    Example:
        >>> from dropout_ref import Drop, depth
        >>> round(depth.fixed_correlation(Drop(0.1)), 3)
        0.627
    """
    return math.cos(_fixed_angle(rate))


def depth_scale(rate: Rate) -> float:
    """The number of layers in which the distance from that end shrinks by a factor of *e*.

    Example:
        >>> from dropout_ref import Drop, depth
        >>> round(depth.depth_scale(Drop(0.1)), 2), depth.depth_scale(Drop(0))
        (2.27, inf)
    """
    slope = (1 - _fixed_angle(rate) / math.pi) * float(rate.keep)
    return -1 / math.log(slope) if rate.drop else math.inf


def _fixed_angle(rate: Rate) -> float:
    """Solve by bisection, since tan(angle) - angle rises from zero to infinity."""
    target = math.pi * float(require_rate(rate).odds)
    return bisect(lambda angle: math.tan(angle) - angle < target, 0.0, math.pi / 2)
