r"""# Which run trained for longer?

Read: full-size-recipe

Two runs learn from the same <<60000 = examples>> examples. Run A makes <<120000 = updates_a>>
updates with minibatches of <<50 = batch_a>>. Run B trains for <<40 = epochs_b>> epochs with
minibatches of <<200 = batch_b>>. How many epochs does A train for, and how many updates does B
make? Counting repeats, how many examples does B see, as a share of those that A sees?

## Hint

An update uses one minibatch, and an epoch uses every example once. Convert both budgets into
examples seen.

## Solution

1. A sees $<<120000 = updates_a>> \times <<50 = batch_a>> = <<6000000 = seen_a>>$ examples. Divide
   by the size of the training set to get $<<100 = epochs_a>>$ epochs.
2. B sees $<<40 = epochs_b>> \times <<60000 = examples>> = <<2400000 = seen_b>>$ examples. Divide
   by its batch size to get $<<12000 = updates_b>>$ updates.
3. So B sees <<40% = share:percent>> as many examples as A, although it makes only
   <<10% = update_share:percent>> as many updates.

A count of updates hides the cost of larger minibatches, since each of their updates does more
arithmetic. For one network, the arithmetic grows with the examples seen. Epochs tell the same
story, but only while the training set is the same.

## Doctest

>>> seen_a, seen_b = 120_000 * 50, 40 * 60_000
>>> seen_a // 60_000, seen_b // 200, seen_b / seen_a
(100, 12000, 0.4)
"""

from fractions import Fraction
from random import Random

from dropout_ref.exercises._bank import Part, Values

BOOK = {"examples": 60_000, "updates_a": 120_000, "batch_a": 50, "epochs_b": 40, "batch_b": 200}


def draw(dice: Random) -> Values:
    examples, epochs_a = 10_000 * dice.randint(1, 6), dice.choice([100, 200])
    batch_a = dice.choice([20, 50, 100])
    return {
        "examples": examples,
        "updates_a": epochs_a * examples // batch_a,
        "batch_a": batch_a,
        "epochs_b": 10 * dice.randint(2, 9),
        "batch_b": dice.choice([200, 500]),
    }


def work(examples: int, updates_a: int, batch_a: int, epochs_b: int, batch_b: int) -> Values:
    seen_a, seen_b = updates_a * batch_a, epochs_b * examples
    epochs_a, updates_b = seen_a // examples, seen_b // batch_b
    share, update_share = Fraction(seen_b, seen_a), Fraction(updates_b, updates_a)
    wrong_epochs = {
        "That gives an update one example. It uses a minibatch.": Fraction(updates_a, examples),
        "Those are the examples seen. Divide by the size of the training set.": seen_a,
    }
    wrong_updates = {
        "That is one epoch's updates. Multiply by the number of epochs.": examples // batch_b,
        "Those are the examples seen. Divide by the batch size.": seen_b,
        "That uses A's batch size. B has its own.": seen_b // batch_a,
    }
    wrong_share = {
        "That compares the updates, but the minibatches differ in size.": update_share,
        "That is the reciprocal. Divide B's examples by A's.": 1 / share,
    }
    parts = [
        Part("A's epochs", epochs_a, wrong_epochs, "count"),
        Part("B's updates", updates_b, wrong_updates, "count"),
        Part(
            "B's examples as a share of A's", share, wrong_share, "share", words="times sees seen"
        ),
    ]
    return locals()
