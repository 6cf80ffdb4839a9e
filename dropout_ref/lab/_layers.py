"""Check dropout's two passes, and a hidden layer that uses them.

A student's mask may take any form. Only outputs and gradients are judged.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from dropout_ref import exercises
from dropout_ref._types import Array
from dropout_ref.audit import Report, check_dropout
from dropout_ref.lab._feedback import NotYet, as_array, compare, same, unpack
from dropout_ref.rate import Drop
from dropout_ref.schemes import Inverted

Function = Callable[..., Any]

RATE = 0.25  # not a half, where keep and drop look alike
SCHEME = Inverted(Drop(RATE))
EXAMPLES, INPUTS, UNITS = 500, 6, 8


def require(verdict: exercises.Verdict) -> None:
    """The notebook says "Not yet" itself, and has no hint for a question that is worked by hand."""
    if not verdict:
        message = re.sub(r"^Not yet(?:[.:]|, but) |, or open the hint", "", verdict.message)
        raise NotYet(message[0].upper() + message[1:])


def forward_by_hand(answer: Any) -> str:
    require(exercises.get("2.1").check(answer))
    return "Now write it for any input."


def backward_by_hand(answer: Any) -> str:
    require(exercises.get("2.3").check(answer))
    return "Notice that the kept unit whose value is zero gets a gradient too."


def dropout_forward(forward: Function) -> str:
    layer = _as_layer(forward)
    for training in (True, False):  # here a blank or a slip shows as itself, not as a finding
        layer(np.ones((EXAMPLES, UNITS)), RATE, training)
    report, verdict = exercises.get("2.8").audit(layer)
    _require_ok(report)
    if report.scaling == "classic":
        raise NotYet(
            "That is classic dropout, which scales at test time. It is sound, but this lab asks "
            "for the inverted form, whose test mode changes nothing."
        )
    require(verdict)
    return f"The auditor called your function {report.calls:,} times and found no fault."


def dropout_backward(forward: Function, backward: Function) -> str:
    def both_passes(x: Array, rate: float, grad: Array) -> tuple[Any, Any]:
        output, mask = unpack(forward(x, rate, True), "dropout_forward", "output", "mask")
        forward(x.copy(), rate, True)  # as the next layer of a network would
        return output, backward(grad, mask, rate)

    ones = np.ones((EXAMPLES, UNITS))
    _, grad = both_passes(ones, RATE, ones.copy())
    as_array(grad, "The gradient", ones.shape, "examples, units")
    layer = _as_layer(forward)
    _require_ok(check_dropout(layer, rate_means="drop", shared_axes=(), backward=both_passes))
    return "The gradient follows the mask and the scale of its own forward pass."


def hidden_forward(forward: Function) -> str:
    x, weights, biases, _ = _example()
    z = x @ weights + biases
    active = np.maximum(z, 0)

    output, _ = _run(forward, training=False)
    if not same(output, _run(forward, training=False)[0]):
        raise NotYet("The output is random when training is False. Pass the mode on to dropout.")
    mistakes = {
        "Some outputs are negative. Where is the ReLU?": z,
        "The biases are not used.": np.maximum(x @ weights, 0),
        "The biases are added after the ReLU.": np.maximum(x @ weights, 0) + biases,
    }
    compare(output, active, mistakes, "In test mode, the output is not the ReLU of xW + b.")

    output, _ = _run(forward, training=True)
    if same(output, active):
        raise NotYet("Nothing is dropped when training is True. Is dropout's result returned?")
    dropped = np.mean(output[active > 0] == 0)
    if output[active == 0].any():
        raise NotYet("In training, units that were zero become active. Drop the outputs, not x.")
    if abs(dropped - RATE) > 0.08:  # eight standard deviations
        raise NotYet(
            f"At rate {RATE}, {dropped:.0%} of the active units were dropped. "
            "Apply dropout once, at the rate that is given."
        )
    if not same(output, SCHEME.forward(active, output != 0)):
        raise NotYet("The kept units have the wrong size. dropout_forward scales them already.")
    return "Your layer drops in training, and only then."


def hidden_backward(forward: Function, backward: Function) -> str:
    x, weights, biases, grad = _example()
    output, saved = _run(forward, training=True)
    _run(forward, training=True)  # as the next layer of a network would
    given = unpack(backward(grad.copy(), saved), "hidden_backward", *_GRADIENTS)

    # The output shows the mask only at active units, but the others must get no gradient anyway.
    active = x @ weights + biases > 0
    grad_z = SCHEME.backward(grad, output != 0)
    slips = {
        "The gradient does not go back through dropout.": grad * active,
        "The gradient is masked, but not scaled. Use your dropout_backward.": grad_z * (1 - RATE),
        "The gradient is scaled twice. dropout_backward scales it already.": grad_z / (1 - RATE),
        "A mean is taken over the examples. The loss has done that, so sum.": grad_z / EXAMPLES,
    }
    for value, (name, (axes, follow)) in zip(given, _GRADIENTS.items(), strict=True):
        due = follow(grad_z, x, weights)
        result = as_array(np.squeeze(value), name, due.shape, axes)
        mistakes = {f"{name}: {why}": follow(slip, x, weights) for why, slip in slips.items()}
        compare(result, due, mistakes, f"{name}: {_unexplained(given[0], output)}")
    return "All three gradients are right."


# Each gradient's axes, and how it follows from the gradient of xW + b.
_GRADIENTS: dict[str, tuple[str, Callable[[Array, Array, Array], Array]]] = {
    "grad_x": ("examples, inputs", lambda grad_z, x, weights: grad_z @ weights.T),
    "grad_weights": ("inputs, units", lambda grad_z, x, weights: x.T @ grad_z),
    "grad_biases": ("units", lambda grad_z, x, weights: grad_z.sum(axis=0)),
}


def _unexplained(grad_x: Any, output: Array) -> str:
    silent = ~output.any(axis=1)
    if np.asarray(grad_x)[silent].any():
        return (
            "An example whose outputs were all zero still gets a gradient. Go back through the "
            "ReLU as well as through dropout, with the mask that this forward pass saved."
        )
    return "The values are wrong. Undo the forward steps in reverse order, one line for each."


def _example() -> tuple[Array, Array, Array, Array]:
    """Inputs, weights, biases, and a gradient that comes back."""
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(EXAMPLES, INPUTS)), rng.normal(size=(INPUTS, UNITS))
    x[: EXAMPLES // 10] = 0  # so that all units but the first are inactive for some examples
    biases = np.linspace(0.1, -1, UNITS)
    return x, weights, biases, rng.normal(size=(EXAMPLES, UNITS))


def _run(forward: Function, *, training: bool) -> tuple[Array, Any]:
    result = forward(*_example()[:3], RATE, training)
    output, saved = unpack(result, "hidden_forward", "output", "saved")
    return as_array(output, "The output", (EXAMPLES, UNITS), "examples, units"), saved


def _as_layer(forward: Function) -> Function:
    def layer(x: Array, rate: float, training: bool) -> Any:
        return unpack(forward(x, rate, training), "dropout_forward", "output", "mask")[0]

    return layer


def _require_ok(report: Report) -> None:
    """Give the auditor's first finding without its fix, which would be the answer."""
    if not report.ok:
        first = next(each for each in report.findings if each.severity != "note")
        raise NotYet(f"{first.title}.\nSeen: {first.seen}\nLikely cause: {first.cause}")
