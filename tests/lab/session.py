"""Run the lab's cells in this process, as a student's kernel would."""

import io
import re
from contextlib import redirect_stdout
from functools import cache
from unittest.mock import patch

import matplotlib.pyplot as plt
from publish.lab import notebook

from dropout_ref.datasets import mnist_sample


@cache
def code(*, solved):
    return [cell.source for cell in notebook(solved=solved).cells if cell.cell_type == "code"]


def check_in(cell):
    """The name of the cell's check, if it has one."""
    found = re.search(r'lab\.check\("(.+?)"', cell)
    return found and found[1]


def run(cell, variables):
    """Return what the cell prints."""
    with (
        patch.object(plt, "show", lambda: plt.close("all")),
        redirect_stdout(io.StringIO()) as printed,
    ):
        exec(cell, variables)
    return printed.getvalue()


def solve(seed):
    """Run the whole solution. Return its variables, and all that it printed."""
    plt.switch_backend("agg")
    variables = {}
    cells = [cell.replace("default_rng()", f"default_rng({seed})") for cell in code(solved=True)]
    return variables, "".join(run(cell, variables) for cell in cells)


def gain_on_clean_labels(variables):
    """What the solution's rate takes off the validation error if no label is made wrong."""
    data = variables["data"]
    clean = data.train._replace(labels=mnist_sample().train.labels[: len(data.train.labels)])
    with patch.dict(variables, data=data._replace(train=clean)):
        plain, cured = map(variables["train"], (0, variables["results"]["cured"].rate))
    return plain.validation_errors[-1] - cured.validation_errors[-1]


def claims(variables):
    """Whether each thing that the lab's text says will happen did, beyond what its checks ask."""
    plain, cured, sweep = (variables["results"][name] for name in ("plain", "cured", "sweep"))
    final = {each.rate: each.validation_errors[-1] for each in sweep}
    networks, best = variables["networks"], variables["best"]
    test = {r: variables["error_rate"](networks[r], variables["data"].test, r) for r in (0, best)}
    memorises_at = next(e for e, x in zip(plain.epochs, plain.train_errors, strict=True) if x < 0.2)
    stopping_gain = plain.validation_errors[-1] - min(plain.validation_errors)
    dropout_gain = plain.validation_errors[-1] - cured.validation_errors[-1]
    upright, rotated = variables["upright"], variables["rotated"]
    return {
        "training error starts higher": plain.train_errors[0] > plain.validation_errors[0],
        "memorising starts within thirty epochs": memorises_at <= 30,
        "the baseline's validation error rises again": stopping_gain > 0.02,
        "dropout raises the training error": cured.train_errors[-1] > plain.train_errors[-1],
        "early stopping gives most of the gain": stopping_gain > 0.5 * dropout_gain,
        "clean labels gain much less": gain_on_clean_labels(variables) < dropout_gain / 2,
        "both ends of the sweep are worse": min(final[0], final[0.8]) > final[best] + 0.03,
        "the highest rate underfits": sweep[-1].train_errors[-1] > 0.2,
        "the chosen rate wins on the test digits": test[best] < test[0] - 0.03,
        "refusing all rotated digits refuses most others": (upright >= rotated.min()).mean() > 0.5,
    }
