"""The words of each kind of finding about a model, and how those of repeated blocks become one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from dropout_ref.audit.report import SEVERITIES, Finding, Severity

# The label of a section starts with the name of its page.
PAGES = {
    "check-your-model": "Check your model",
    "modern": "Dropout in modern networks",
    "troubleshooting": "Troubleshooting",
}

_OFF = "After model.eval(), nothing is dropped."
_ON = "After model.train(), it drops."

# code: (title, what is expected, likely cause, fix, the label of a section)
ADVICE = {
    "on-in-eval": (
        "Dropout stays on in eval",
        _OFF,
        "The call is not handed the mode. F.dropout drops unless it is told otherwise.",
        "Pass training=self.training, or put a hand-written mask under `if self.training:`. To "
        "sample on purpose, use dropout_on(model).",
        "troubleshooting-eval",
    ),
    "attention-on-in-eval": (
        "Attention keeps dropping in eval",
        _OFF,
        "scaled_dot_product_attention has no mode. It drops whenever dropout_p is above zero.",
        "Pass dropout_p=rate if self.training else 0.0.",
        "troubleshooting-attention",
    ),
    "unreached": (
        "eval() does not reach a dropout layer",
        _OFF,
        "It is built in forward or kept in a plain list, or a module above it overrides train().",
        "Build it in __init__, as an attribute or in an nn.ModuleList. In an override, call "
        "super().train(mode).",
        "troubleshooting-eval",
    ),
    "baked-in": (
        "A graph has training mode baked in",
        _OFF,
        "A trace or an export records the mode of that moment, and no later call changes it.",
        "Call model.eval() first, and trace or export again. If it is scripted, or still drops, "
        "check the model that it was made from.",
        "troubleshooting-export",
    ),
    "random-in-eval": (
        "Two passes in eval differ, though no draw was seen",
        "In eval, the same input gives the same output.",
        "A generator out of our sight, a compiled extension, or state kept outside the model.",
        "Compare the outputs of each module over two passes, to find the first that differs.",
        "troubleshooting-eval",
    ),
    "sampler": (
        "Something other than a dropout mask is random in eval",
        "A sampler, as in a VAE or a policy, is meant to be. Noise that regularises is not.",
        "It draws in both modes.",
        "If it is there to regularise, put it under `if self.training:`.",
        "troubleshooting-eval",
    ),
    "off-in-training": (
        "Dropout is off in training",
        _ON,
        "The call is given training=False, or its default is False, as in F.alpha_dropout.",
        "Pass training=self.training.",
        "troubleshooting-unused",
    ),
    "one-layer": (
        "dropout= does nothing in a recurrent layer of depth one",
        _ON,
        "PyTorch drops between stacked layers only, and never after the last.",
        "Remove dropout=, and apply an nn.Dropout to the layer's output.",
        "troubleshooting-lstm",
    ),
    "never-called": (
        "A dropout layer is built and never called",
        "Each layer is called, unless it is in an unused head or is a library's leftover.",
        "The call is missing, or lies on a path that this input does not take.",
        "Call it, as x = self.dropout(x), or delete it. If other arguments lead to it, check "
        "again with those.",
        "troubleshooting-unused",
    ),
    "rate-unused": (
        "A rate never reaches a dropout",
        "A rate that a module holds is the rate of some dropout in it.",
        "The rate is not passed on to its layer, or was set after that layer was built.",
        "Give the rate when the layer is built, and look for it in the table.",
        "troubleshooting-lora",
    ),
    "zeroed": (
        "A dropout cannot change the output yet",
        "That is right for a new LoRA adapter, or any branch whose weights start at zero.",
        "Every mask gives the same output while those weights are zero.",
        "Nothing, if you are about to train. Before you sample, load trained weights.",
        "troubleshooting-lora",
    ),
    "rate-zero": (
        "A dropout has a rate of zero",
        "That is right if you meant to train without it.",
        "Zero is often a default, which stays if a setting does not reach the layer.",
        "If you set a rate, follow it from your configuration to this layer's constructor.",
        "troubleshooting-lora",
    ),
    "drops-everything": (
        "Everything is dropped",
        "Some units survive.",
        "A keep probability was given where PyTorch takes the probability of dropping.",
        "Pass 1 - keep.",
        "troubleshooting-swapped",
    ),
    "thrown-away": (
        "The result of a dropout is thrown away",
        "What follows a dropout works on its result.",
        "Dropout returns a new tensor, and leaves its input as it was.",
        "Assign the result, as x = self.dropout(x), and use that.",
        "troubleshooting-unused",
    ),
    "stale": (
        "The mask is the same on every pass",
        "Each pass in training draws a new mask.",
        "The mask is cached, or a generator is seeded inside forward.",
        "Draw the mask in forward, and seed once, at the start of the program.",
        "troubleshooting-frozen",
    ),
    "checkpoint": (
        "Checkpointing will draw a new mask for the backward pass",
        "The backward pass uses the mask of the forward pass, or the gradient is wrong.",
        "A checkpoint runs its block again. It rewinds PyTorch's global generator alone, and "
        "only with preserve_rng_state=True.",
        "Leave preserve_rng_state at True, and draw from PyTorch's global generator.",
        "troubleshooting-checkpoint",
    ),
    "twice": (
        "Dropout is applied twice in a row",
        "One dropout at each place, at the rate that you chose.",
        "A block ends with dropout and the next begins with it, or a line is repeated.",
        "Remove one of the two.",
        "troubleshooting-twice",
    ),
    "on-logits": (
        "Dropout is applied to the final scores",
        "A layer with weights follows each dropout, unless this is one block of a larger model.",
        "The dropout comes after the last layer, where nothing can make up for a lost score.",
        "Move it before the last layer.",
        "troubleshooting-logits",
    ),
    "variance-shift": (
        "Dropout feeds a batch normalisation",
        "Batch normalisation meets the same variance in eval as it stored in training.",
        "Dropout adds variance in training only. How much that matters depends on the model.",
        "Move the dropout after the last batch normalisation, or measure the stored statistics "
        "again after training, with dropout off.",
        "modern-variance-shift",
    ),
    "found-training": (
        "A dropout was in training mode, inside a module in eval",
        "A model's dropout follows the model's mode.",
        "It was added after eval(), as an adapter often is. A new module starts in training mode.",
        "Call model.eval() or model.train() after the last change to the model. To sample on "
        "purpose, use dropout_on(model).",
        "troubleshooting-adapter",
    ),
    "in-eval": (
        "Dropout is in eval mode",
        "That is right for prediction, and for a frozen backbone.",
        "from_pretrained returns a model in eval mode, and a module may override train().",
        "To train with this dropout, call model.train() first, and let that call reach it.",
        "troubleshooting-pretrained",
    ),
    "unseen": (
        "Part of the model could not be checked in full",
        "Every dropout is seen as it runs.",
        "Only what runs in Python's sight, in a forward pass on this input, is seen in full.",
        "Check the model before it is compiled, traced or exported, and call it in one thread.",
        "check-your-model",
    ),
}


@dataclass(frozen=True, kw_only=True)
class ModelFinding(Finding):
    """A :class:`~dropout_ref.audit.Finding` that names its modules. Repeated blocks share one.

    Attributes:
        modules: Their names, as in ``named_modules()``, where the model itself is ``""``.

    Example:
        >>> import torch
        >>> from dropout_ref.pytorch import check_model
        >>> model = torch.nn.Sequential(torch.nn.Dropout(1.0), torch.nn.Linear(4, 2))
        >>> (finding,) = check_model(model, torch.ones(3, 4)).findings
        >>> finding.code, finding.modules
        ('drops-everything', ('0',))
    """

    modules: tuple[str, ...]

    @property
    def module(self) -> str:
        """The first of the modules."""
        return self.modules[0]


class Observation(NamedTuple):
    severity: Severity
    code: str
    module: str
    seen: str
    other: str | None = None  # a second module, whose name stands for {other} in `seen`


def gather(observations: Iterable[Observation]) -> tuple[ModelFinding, ...]:
    """One finding for all that was seen alike in repeated blocks, with the faults first."""
    groups: dict[tuple[str, ...], list[Observation]] = {}
    for each in observations:
        # Notes that say the same of many modules are one note.
        where = pattern(each.module) if each.severity == "fault" else ""
        key = each.severity, each.code, each.seen, where, pattern(each.other or "")
        groups.setdefault(key, []).append(each)
    return tuple(sorted(map(_finding, groups.values()), key=lambda f: SEVERITIES.index(f.severity)))


def _finding(group: list[Observation]) -> ModelFinding:
    severity, code, _, seen, other = group[0]
    title, expected, cause, fix, label = ADVICE[code]
    page = next(each for each in PAGES if label.startswith(each))
    modules = tuple(dict.fromkeys(each.module for each in group))
    if other is not None:
        seen = seen.replace("{other}", fold([each.other or "" for each in group]))
    alike: dict[str, list[str]] = {}
    for name in modules:  # a few are spelled out, so that they can be searched for
        alike.setdefault(pattern(name) if len(modules) > 4 else name, []).append(name)
    seen = f"{', '.join(map(fold, alike.values()))}: {seen}"
    link = f"practice/{page}.html#{label}"
    return ModelFinding(
        severity, code, title, seen, expected, cause, fix, PAGES[page], link, modules=modules
    )


def pattern(name: str) -> str:
    """What the modules of repeated blocks have in common."""
    return re.sub(r"\d+", "*", name)


def fold(names: list[str]) -> str:
    """One name for modules of one pattern: ``layers.{0-5}.dropout``."""
    columns = zip(*(re.split(r"(\d+)", name) for name in names), strict=True)
    return "".join(_span(list(set(column))) for column in columns) or "(the model)"


def _span(parts: list[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    numbers = sorted(map(int, parts))
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{{{numbers[0]}-{numbers[-1]}}}"
    return f"{{{','.join(map(str, numbers))}}}"
