r"""# Measure the co-adaptation

Read: features-coadaptation

Three hidden units add $c = <<[4, -3, 1] = pushes>>$ to a linear output with no bias. The target is
$<<2 = target>>$, so together they are exactly right, and the loss is the squared error. Find the
layer's gain $G$, and $S = \sum_{j \ne k} c_j c_k$. Now ablate each unit (set it to zero)
independently with probability $p = <<0.2 = rate.drop>>$, without scaling up the rest. What share of
the gain is lost, on average? By that measure, are the units co-adapted?

## Hint

The gain is the loss with every unit ablated, minus the loss with every unit on. The share lost is
$p - pqS/G$, where $S$ counts each pair twice, and it can exceed one. Units that contribute
independently would lose $p$.

## Solution

1. With every unit ablated the output is zero, and with every unit on the loss is zero. So
   $G = <<2 = target>>^2 = <<4 = gain>>$.
2. The three pairs have the products $<<[-12, 4, -3] = products>>$. Each counts twice, so
   $S = <<-22 = overlap>>$.
3. Here $pq = <<0.16 = mask_variance>>$, so the share lost is
   $<<0.2 = rate.drop>> - <<0.16 = mask_variance>> \times <<(-22) = overlap:factor>> / <<4 = gain>>
   = <<1.08 = lost:both>>$.
4. That is <<comparison>> than $p$, because overall the units push <<direction>>.
   Co-adapted? **<<Yes = verdict>>.**

The sign of $S$ settles the verdict, whatever the drop probability. A share above one means that
the survivors do worse, on average, than no units at all.

## Doctest

>>> from dropout_ref import Drop, exact
>>> from dropout_ref.experiments.features import gain_lost
>>> from dropout_ref.mlp import Layer, Network
>>> from dropout_ref.outputs import Regression
>>> layers = [Layer([[1, 1, 1]], [0, 0, 0]), Layer([[4], [-3], [1]], [0])]
>>> network = Network(layers, output=Regression())
>>> def shares(masks):
...     return [gain_lost(network, [[1]], [2], mask) for mask in masks]
>>> print(f"{exact.mean(shares, 3, Drop(0.2)):.2f}")
1.08
"""

from fractions import Fraction
from itertools import combinations, product
from random import Random

from dropout_ref.exercises import _bank as bank
from dropout_ref.exercises._bank import Part, Values
from dropout_ref.rate import Rate

BOOK = {"pushes": [4, -3, 1], "rate": bank.drop(20)}
# Each sum has a square that is easy to divide by.
PUSHES = [c for c in product([-3, -2, -1, 1, 2, 3, 4, 5], repeat=3) if sum(c) in (2, 5, 10)]
RATES = [rate for rate in bank.RATES if (10 * rate.drop) % 1 == 0]


def draw(dice: Random) -> Values:
    return {"pushes": list(dice.choice(PUSHES)), "rate": dice.choice(RATES)}


def work(pushes: list[int], rate: Rate) -> Values:
    target = sum(pushes)
    products = [first * second for first, second in combinations(pushes, 2)]
    gain, overlap = target**2, 2 * sum(products)
    mask_variance = rate.drop * rate.keep
    cover = mask_variance * Fraction(overlap, gain)
    lost = rate.drop - cover
    tangled = bool(lost > rate.drop)
    verdict, comparison = ("Yes", "more") if tangled else ("No", "less")
    direction = "against one another" if tangled else "the same way"
    wrong_overlaps = {
        "That counts each pair once. The sum takes both orders.": sum(products),
        "That also pairs each unit with itself. Leave those terms out.": gain,
    }
    wrong_shares = {
        "That holds only if the units contribute independently. Allow for S.": rate.drop,
        "The term in S has the wrong sign. Subtract pqS/G from p.": rate.drop + cover,
        "That counts each pair once. S takes both orders.": rate.drop - cover / 2,
        bank.SWAPPED: rate.keep - cover,
    }
    compare = "Co-adapted units lose more than the share p. Compare your share with that."
    parts = [
        Part("Gain G", gain, {"That is the size of the error. The loss squares it.": target}),
        Part("Sum S", overlap, wrong_overlaps),
        Part("Share of the gain lost", lost, wrong_shares, words="mean loss"),
        Part("Co-adapted (yes or no)", tangled, {compare: not tangled}, "truth"),
    ]
    return locals()
