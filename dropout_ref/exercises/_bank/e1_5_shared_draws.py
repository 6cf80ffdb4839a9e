r"""# How many random draws?

Read: variants-shared-axes, mask-independence

A minibatch holds <<4 = examples>> examples, each with <<16 = channels>> channels of <<5 = side>> by
<<5 = side>> positions. How many independent keep-or-drop decisions does one training pass make with
plain dropout, with spatial dropout, and with stochastic depth that decides for each example?

## Hint

Write down the shape of the mask. An axis along which the decision is shared has length one.

## Solution

| Variant | One decision covers | Shape of the mask | Decisions |
|---|---|---|---|
| Plain | a unit | <<[4, 16, 5, 5] = shapes[0]>> | <<1600 = counts[0]>> |
| Spatial | a channel of one example | <<[4, 16, 1, 1] = shapes[1]>> | <<64 = counts[1]>> |
| Stochastic depth | one example's branch | <<[4, 1, 1, 1] = shapes[2]>> | <<4 = counts[2]>> |

The number of decisions is the product of the mask's lengths. The scale is $1/q$ in all three, since
each unit still survives with probability $q$.

## Doctest

>>> from dropout_ref import Drop, Inverted
>>> for axes in [(), (2, 3), (1, 2, 3)]:
...     print(Inverted(Drop(0.2), shared_axes=axes).sample((4, 16, 5, 5)).size)
1600
64
4
"""

from math import prod
from random import Random

from dropout_ref import masks
from dropout_ref.exercises._bank import Part, Values

BOOK = {"examples": 4, "channels": 16, "side": 5}


def draw(dice: Random) -> Values:
    channels = dice.choice([3, 4, 6, 8, 10, 16, 20, 32])
    return {"examples": dice.randint(2, 10), "channels": channels, "side": dice.randint(2, 6)}


def work(examples: int, channels: int, side: int) -> Values:
    shape = (examples, channels, side, side)
    shapes = [masks.shared_shape(shape, axes) for axes in [(), (2, 3), (1, 2, 3)]]
    counts = [prod(each) for each in shapes]
    batch = "That shares one mask across the minibatch. Each example gets its own."
    positions = "That decides for each position. Spatial dropout decides for each channel."
    parts = [
        Part("Plain", counts[0], {batch: counts[0] // examples}, "count"),
        Part("Spatial", counts[1], {batch: channels, positions: examples * side**2}, "count"),
        Part("Stochastic depth", counts[2], {batch: 1}, "count"),
    ]
    return locals()
