"""The one statistical test of the audit, and its budget of false alarms.

If a count is binomial, Chernoff's bound says that its ``surprise`` reaches t with probability at
most 2 exp(-t). Every question about chance is put as such a count. The chapter "Check your own
layer" derives the rest.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

FALSE_ALARM = 1e-6  # for a whole audit
MAX_TESTS = 2000
LEVEL = FALSE_ALARM / MAX_TESTS  # for one test
SLACK = 2.0**-22  # how far float32 draws and a float32 rate can move a probability
POWER = 0.99  # how often an error must be caught before we say that we detect it


def divergence(share: float, chance: float) -> float:
    """The Kullback-Leibler divergence between two coins."""
    heads = share * math.log(share / max(chance, 1e-300)) if share > 0 else 0.0
    tails = (1 - share) * math.log((1 - share) / max(1 - chance, 1e-300)) if share < 1 else 0.0
    return heads + tails


def surprise(count: float, trials: float, chance: float, slack: float = 0.0) -> float:
    """The exponent in Chernoff's bound, for the kindest probability within ``slack``."""
    share = count / max(trials, 1)
    kindest = min(max(share, chance - slack), chance + slack)
    return trials * divergence(share, kindest)


@dataclass(frozen=True)
class Alarm:
    """A count that chance does not explain."""

    index: int
    count: int
    trials: int
    chance: float
    surprise: float

    @property
    def seen(self) -> str:
        return f"{self.count:,} of {self.trials:,} ({100 * self.count / self.trials:.4g}%)"

    @property
    def expected(self) -> str:
        return f"about {self.trials * self.chance:,.0f} ({100 * self.chance:.4g}%)"


class Judge:
    """Runs the tests of one audit and keeps a bound on the p-value of each."""

    def __init__(self) -> None:
        self.p_values: list[float] = []

    def test(
        self,
        counts: ArrayLike,
        trials: ArrayLike,
        chance: ArrayLike,
        *,
        excuse: ArrayLike | None = None,
        slack: float = SLACK,
        among: int | None = None,
        overlap: int = 1,
    ) -> Alarm | None:
        """Ask whether any of several binomial counts is too far from its mean.

        Args:
            counts: The successes in each group.
            trials: The trials in each group.
            chance: The probability of a success, if the layer is right.
            excuse: That probability if the layer's only fault is its overall rate. A count must
                be far from both, so a wrong rate is not mistaken for something else.
            slack: The error in ``chance`` that rounding can cause.
            among: How many counts there were, if only the most extreme is passed.
            overlap: The number of sets into which the trials must be split to be independent.
        """
        if len(self.p_values) == MAX_TESTS:
            raise RuntimeError("The audit has run more tests than its false-alarm bound allows.")
        given = counts, trials, chance, chance if excuse is None else excuse
        k, n, _, excused = parts = [np.asarray(part, dtype=float).ravel() for part in given]
        suspects = {0}
        if k.size > 1:
            # Logarithms are slow, so only the highest and the lowest standard score get them.
            mean = n * excused
            scores = (k - mean) / np.sqrt(mean * (1 - excused) + 1e-9)
            suspects = {int(scores.argmax()), int(scores.argmin())}
        alarms = []
        for index in suspects:
            count, size, due, measured = [part.item(index % part.size) for part in parts]
            least = min(surprise(count, size, due, slack), surprise(count, size, measured, slack))
            alarms.append(Alarm(index, round(count), round(size), due, least / overlap))
        worst = max(alarms, key=lambda alarm: alarm.surprise)
        self.p_values.append(min(1.0, 2 * (among or k.size) * math.exp(-worst.surprise)))
        return worst if self.p_values[-1] <= LEVEL else None


def detectable_error(trials: int, drop: float) -> float:
    """The error in a drop probability that one count catches with probability ``POWER``."""

    def upwards(chance: float) -> float:
        needed, spare = math.log(2 / LEVEL), -math.log(1 - POWER)
        alarm = _first(lambda share: trials * divergence(share, chance + SLACK) >= needed, chance)
        return _first(lambda true: trials * divergence(alarm, true) >= spare, alarm) - chance

    return max(upwards(drop), upwards(1 - drop))


def _first(holds: Callable[[float], bool], low: float) -> float:
    """Bisect for the first number between ``low`` and 1 at which a condition holds."""
    high = 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high
