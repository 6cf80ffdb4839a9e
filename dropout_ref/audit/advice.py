"""The standing words of a kind of finding, and how a fix is fitted to its reader."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from dropout_ref.audit.report import Finding, Meaning, Report, Severity

# label: (page, title)
SECTIONS = {
    "mask-bernoulli": ("theory/mask", "The Bernoulli distribution"),
    "mask-keep-or-drop": ("theory/mask", "Keep or drop?"),
    "mask-scaling": ("theory/mask", "Classic and inverted scaling"),
    "mask-independence": ("theory/mask", "A fresh draw every time"),
    "model-backward": ("theory/model", "The backward pass"),
    "model-weight-scaling": ("theory/model", "Weight scaling"),
    "variants-shared-axes": ("practice/variants", "Shared axes"),
    "check-your-layer-contract": ("practice/check-your-layer", "What the auditor expects"),
    "check-your-layer-probes": ("reference/auditor", "What is probed"),
    "check-your-layer-notes": ("practice/check-your-layer", "Notes are not faults"),
}
CONTRACT = "check-your-layer-contract"

DRAW = "rng.random(x.shape) < keep"
FORMS = {
    "inverted": "divide survivors by keep in training, and return x in test mode",
    "classic": "leave survivors as they are in training, and return keep * x in test mode",
}
EITHER_FORM = "; or ".join(f"{steps} ({name} form)" for name, steps in FORMS.items())
IF_MEANT = " If it is meant, "  # opens advice on how to call the audit, which ends a fix
OPTION = re.compile(r"\b(shared_axes|backward|shape|rate)=(\([^)]*\)|[-\w]*)")


# The faults that several checks can find. code: (title, likely cause, fix, section)
FAULTS = {
    "raises": (
        "The layer raises an error on ordinary input",
        "A slip in that line, or an assumption about the input that does not always hold.",
        "Correct that line. If it is meant, and only one shape fits, give that as shape=.",
        CONTRACT,
    ),
    "wrong-type": (
        "The layer does not return an array of floats",
        "A branch has no return statement, or returns the mask in place of the output.",
        "Return the output from every branch, as floats.",
        CONTRACT,
    ),
    "wrong-shape": (
        "The output's shape is not the input's",
        "Units are removed instead of zeroed, a reshape is not undone, or the mask broadcasts.",
        f"Return x times the mask {DRAW}, scaled, with no axis added or removed.",
        CONTRACT,
    ),
    "overwrites": (
        "The layer overwrites its input",
        "An in-place operation, such as x *= mask or x[mask] = 0, or inplace=True.",
        "Build a new array: x * mask.",
        CONTRACT,
    ),
    "reuses-output": (
        "A later call writes over an earlier output",
        "The layer keeps one output buffer and returns it each time.",
        "Return a new array from each call.",
        CONTRACT,
    ),
    "survivors": (
        "Outputs are not zero or a scaled copy of the input",
        "The mask holds more than zeros and ones, or values are clipped, rounded, shifted or given "
        "noise. Gaussian and alpha dropout do this on purpose, and are beyond this audit.",
        f"Multiply x by the mask {DRAW} and by one constant, and do nothing else.",
        "mask-bernoulli",
    ),
    "never-drops": (
        "Nothing is dropped in training",
        "The mask is not applied, is all ones, or the training branch is never taken.",
        f"When training is true, return x times a fresh mask, {DRAW}. To scale, {EITHER_FORM}.",
        "mask-bernoulli",
    ),
    "modes-swapped": (
        "Training and test mode are swapped",
        "The condition is reversed, or the third argument means deterministic or inference.",
        "Drop when training is true, and only then.",
        "model-weight-scaling",
    ),
    "test-drops": (
        "Units are dropped in test mode",
        "The training argument is ignored, or a mask is left over from training.",
        f"Use no mask when training is false. To scale, {EITHER_FORM}.",
        "model-weight-scaling",
    ),
    "test-changes": (
        "Test mode does more than scale the input",
        "Noise, clipping, rounding or state from an earlier call reaches the test branch.",
        f"Do nothing in test mode but scale: {EITHER_FORM}.",
        "model-weight-scaling",
    ),
    "swapped": (
        "Keep and drop are swapped",
        "The layer follows the other convention, in both its mask and its scale.",
        "Use 1 - rate in place of rate throughout.",
        "mask-keep-or-drop",
    ),
    "disagree": (
        "The mask and the scale disagree on what the rate means",
        "One of them uses rate where it needs 1 - rate. At a rate of 0.5 this cannot be seen.",
        "Work out keep once: keep = 1 - rate if the rate means drop, and keep = rate if not. "
        f"Use it in the mask, {DRAW}, and in the scale.",
        "mask-keep-or-drop",
    ),
    "scale": (
        "The scale is wrong",
        "The factor is not the keep probability, or not on every input.",
        f"Scale in one mode only: {EITHER_FORM}.",
        "mask-scaling",
    ),
    "rate": (
        "Units are dropped with the wrong probability",
        "The draws are not uniform (randn for rand), the mask is applied twice, or the rate is "
        "altered, ignored or remembered from an earlier call.",
        f"Draw the mask once, as {DRAW}, and scale with the same keep.",
        "mask-bernoulli",
    ),
    "value": (
        "Which units are dropped depends on their values",
        "The mask is computed from x, or a ReLU, threshold or rounding makes zeros of its own.",
        f"Draw the mask as {DRAW}, and make no zeros in any other way.",
        "mask-independence",
    ),
    "position": (
        "A unit's chance of being dropped depends on where it sits",
        "A slice or loop misses some units, or the rate varies along an axis.",
        f"Draw the whole mask at once, with one rate: {DRAW}.",
        "mask-independence",
    ),
    "drift": (
        "The drop probability changes from call to call",
        "The rate is itself random, follows a schedule, or depends on earlier calls.",
        "Use the rate as given. Keep any schedule outside the layer.",
        "mask-independence",
    ),
    "frozen": (
        "The same mask is used again",
        "The mask is fixed or cached, or the generator is seeded inside the layer: from a "
        "constant, the input's shape or the clock. In JAX, the key is not split.",
        f"Make and seed the generator once, outside the layer. Draw {DRAW} on every call.",
        "mask-independence",
    ),
    "repeats": (
        "A mask depends on the masks before it",
        "Old draws are reused: cycled, shifted, shuffled, flipped or only partly replaced.",
        "Draw a whole new mask on every call, and never reset the generator.",
        "mask-independence",
    ),
    "shared": (
        "One decision is shared along an axis",
        "The mask has fewer axes than the input, or an axis of length 1, and broadcasts.",
        f"Draw the mask as {DRAW}.",
        "mask-independence",
    ),
    "not-shared": (
        "The mask is not shared along the declared axes",
        "The mask is drawn at full length on one of those axes.",
        f"Give the mask length 1 on those axes and no others: {DRAW}.",
        "variants-shared-axes",
    ),
    "correlated": (
        "Units are not dropped independently",
        "One draw decides several units: the mask is tiled, repeated, mirrored or smoothed.",
        f"Make each decision from a draw of its own: {DRAW}.",
        "mask-independence",
    ),
    "count": (
        "The number of dropped units varies too little",
        "A set number of units is chosen, one mask is reshuffled, or unlucky masks are redrawn.",
        f"Toss a coin for each decision, as {DRAW} does. The dropped share is meant to vary.",
        "mask-independence",
    ),
    "gradient": (
        "The backward pass does not match the forward pass",
        "The backward pass does something other than multiply by the forward mask and scale.",
        "Save the mask in the forward pass. Multiply grad by it, and by the same scale.",
        "model-backward",
    ),
}


@dataclass(frozen=True)
class Advice:
    """The standing words of one kind of finding. Write them beside the check that finds it."""

    severity: Severity
    code: str
    title: str
    cause: str
    fix: str
    section: str = "check-your-layer-notes"

    def finding(
        self, seen: str, expected: str, cause: str | None = None, fix: str | None = None
    ) -> Finding:
        """Add what was seen, and a sharper cause and fix if they are known."""
        words = self.title, seen, expected, cause or self.cause, fix or self.fix
        page, heading = SECTIONS[self.section]
        return Finding(self.severity, self.code, *words, heading, f"{page}.html#{self.section}")


def finding(
    code: str, seen: str, expected: str, cause: str | None = None, fix: str | None = None
) -> Finding:
    """A fault from the table, with a sharper cause and fix if they are known."""
    return Advice("fault", code, *FAULTS[code]).finding(seen, expected, cause, fix)


def keep_in_code(meaning: Meaning) -> str:
    return "keep = 1 - rate" if meaning == "drop" else "keep = rate"


def fit_to_layer(
    found: Finding, meaning: Meaning, shared: tuple[int, ...], ndim: int | None
) -> Finding:
    """Spell out the keep probability, and the shape of a mask with shared axes."""
    fix, if_meant, option = found.fix.partition(IF_MEANT)
    if "keep = " not in fix and any(phrase in fix for phrase in (DRAW, *FORMS.values())):
        fix += f" Here {keep_in_code(meaning)}."
    if shared and ndim:
        lengths = ", ".join("1" if axis in shared else f"x.shape[{axis}]" for axis in range(ndim))
        fix = fix.replace(DRAW, DRAW.replace("x.shape", f"({lengths})"))
    return replace(found, fix=fix + if_meant + option)


def with_options(report: Report, spell: Callable[[str, str], str]) -> Report:
    """Reword advice such as ``shared_axes=(2, 3)`` for a reader who has flags or fields instead.

    ``spell`` takes the option and its value, which may be empty.
    """

    def reword(found: Finding) -> Finding:
        fix, if_meant, advice = found.fix.partition(IF_MEANT)
        advice = OPTION.sub(lambda match: spell(match[1], match[2].strip("(,)")), advice)
        return replace(found, fix=fix + if_meant + advice)

    return replace(report, findings=tuple(map(reword, report.findings)))
