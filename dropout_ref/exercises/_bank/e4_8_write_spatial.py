r"""# Write spatial dropout

Read: variants-spatial, check-your-layer-axes

Write inverted dropout that drops whole channels. The input has the shape (examples, channels, rows,
columns), and `rate` is the probability of **dropping** a channel. Each channel of each example gets
a decision of its own.

## Starter

import numpy as np

rng = np.random.default_rng()


def layer(x, rate, training):
    # Spatial dropout on (examples, channels, rows, columns).
    # `rate` is the probability of DROPPING a channel.
    return x

## Hint

Let broadcasting do the sharing. Which axes of the mask should have length one?

## Solution

1. Draw the mask with the shape (examples, channels, one, one), so that it broadcasts over the rows
   and columns.
2. Everything else is ordinary inverted dropout. Each unit still survives with probability $q$, so
   the scale is still $1/q$.

The usual mistake is a mask of shape (channels, one, one). It broadcasts without complaint, and
gives the whole minibatch one mask.

## Doctest

>>> import numpy as np
>>> from dropout_ref import exercises
>>> rng = np.random.default_rng(0)
>>> def layer(x, rate, training):
...     if not training:
...         return x
...     mask = rng.random((*x.shape[:2], 1, 1)) >= rate
...     return np.where(mask, x / (1 - rate), 0)
>>> exercises.get("4.8").check(layer).correct
True
"""

LAYER = {"rate_means": "drop", "scaling": "inverted", "shared_axes": (2, 3), "ndim": 4}
