"""What an audit returns, as data, as text and as HTML."""

import html
import textwrap
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

__all__ = ["Finding", "Report"]

Severity = Literal["fault", "could not run", "cannot tell", "note"]
SEVERITIES = get_args(Severity)  # the gravest first
Verdict = Literal["pass", "fault", "could not run", "cannot tell"]
Meaning = Literal["drop", "keep"]
Scaling = Literal["inverted", "classic"]

# Inline, since a notebook has no style sheet of ours; colourless, to suit light and dark themes.
FRAME = "font: 0.875rem/1.5 sans-serif; border-left: 3px solid #8886; padding-left: 1em"
ROW = "margin: 0.3em 0 0.3em 1em; overflow-wrap: anywhere"


@dataclass(frozen=True)
class Finding:
    """One thing that an audit found.

    Attributes:
        severity: ``"fault"``, ``"could not run"``, ``"cannot tell"`` or ``"note"``. A note never
            fails a layer.
        code: A short name for the kind of finding, for programs to match.
        title: The finding in one line.
        seen: What the layer did, and on which input.
        expected: What dropout does there.
        cause: The likely cause.
        fix: What to change.
        section: The title of the section of the book that explains it.
        link: That section's page and anchor, relative to the root of the book.

    Example:
        >>> from dropout_ref import check_dropout
        >>> (finding,) = check_dropout(lambda x, rate, training: x).findings
        >>> finding.severity, finding.code
        ('fault', 'never-drops')
    """

    severity: Severity
    code: str
    title: str
    seen: str
    expected: str
    cause: str
    fix: str
    section: str
    link: str

    def __str__(self) -> str:
        lines = [f"{self.severity.upper()}: {self.title}"]
        lines += [wrap(text, f"  {name + ':':<10}") for name, text in self._rows()]
        return "\n".join(lines)

    def _rows(self) -> list[tuple[str, str]]:
        return [
            ("Seen", self.seen),
            ("Expected", self.expected),
            ("Cause", self.cause),
            ("Fix", self.fix),
            ("Read", f'"{self.section}", {self.link}'),
        ]

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<p style="{ROW}"><i>{name}:</i> {html.escape(text)}</p>'
            for name, text in self._rows()
        )
        heading = html.escape(f"{self.severity.capitalize()}: {self.title}")
        folded = "" if self.severity == "note" else " open"
        return f"<details{folded}><summary><b>{heading}</b></summary>{rows}</details>"


class Findings:
    """What a report's findings add up to, for a layer or for a whole model."""

    findings: tuple[Finding, ...]

    @property
    def faults(self) -> tuple[Finding, ...]:
        """The findings that fail the check."""
        return tuple(each for each in self.findings if each.severity == "fault")

    @property
    def notes(self) -> tuple[Finding, ...]:
        """The findings that may be deliberate, and fail nothing."""
        return tuple(each for each in self.findings if each.severity == "note")

    @property
    def verdict(self) -> Verdict:
        """The first of ``"fault"``, ``"could not run"`` and ``"cannot tell"`` that a finding
        says, or else ``"pass"``."""
        said = {each.severity for each in self.findings}
        return next((each for each in SEVERITIES if each in said - {"note"}), "pass")

    @property
    def ok(self) -> bool:
        """Whether there is no fault, and nothing essential is left undecided."""
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.ok  # otherwise `assert check_dropout(layer)` could never fail

    def _headline(self) -> str:
        counts = _count(len(self.faults), "fault"), _count(len(self.notes), "note")
        word = "FAIL" if self.faults else self.verdict.upper()
        return f"{word}: {counts[0]}, {counts[1]}."


@dataclass(frozen=True, repr=False)
class Report(Findings):
    """The outcome of :func:`~dropout_ref.check_dropout`. Print it, or end a notebook cell with it.

    Attributes:
        rate_means: ``"drop"`` or ``"keep"``, as the mask behaves; ``None`` if it does not show.
        scaling: ``"inverted"`` or ``"classic"``; ``None`` if neither fits.
        findings: The faults, then what could not be told, then the notes.
        calls: How many times the layer was called.
        shapes: The shapes of the ordinary inputs that were probed.
        rates: The rates that were passed with them.
        detectable_error: The error in the drop probability that the largest probe catches at
            least 99 times in 100; ``None`` if the audit did not get that far.
        p_values: An upper bound on the p-value of each statistical test.
        subject: What was audited.
        call: How it was called, in terms of ``x``, ``rate`` and ``training``.
        unchecked: What the audit left out.
        wrapper: If the layer could not be run, code that wraps it, with ``...`` to fill in.

    Example:
        >>> from dropout_ref import check_dropout
        >>> import numpy as np
        >>> rng = np.random.default_rng(0)
        >>> def layer(x, rate, training):
        ...     return x * (rng.random(x.shape) < rate) if training else x * rate
        >>> report = check_dropout(layer)
        >>> report.ok, report.rate_means, report.scaling
        (True, 'keep', 'classic')
    """

    rate_means: Meaning | None
    scaling: Scaling | None
    findings: tuple[Finding, ...]
    calls: int = 0
    shapes: tuple[tuple[int, ...], ...] = ()
    rates: tuple[float, ...] = ()
    detectable_error: float | None = None
    p_values: tuple[float, ...] = field(default=(), compare=False)
    subject: str = ""
    call: str = ""
    unchecked: tuple[str, ...] = ()
    wrapper: str = ""

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data for :func:`json.dumps`, without the p-values."""
        data = {"ok": self.ok, "verdict": self.verdict, **asdict(self)}
        del data["p_values"]
        return data

    def __repr__(self) -> str:
        opening = "\n".join(wrap(text, f"{name + ':':<11}") for name, text in self._opening())
        parts = [opening, wrap(self._convention()), self._headline(), *map(str, self.findings)]
        return "\n\n".join(filter(None, [*parts, self.wrapper, wrap(self._coverage())]))

    def _repr_html_(self) -> str:
        def element(template: str, text: str) -> str:
            return text and template.format(html.escape(text))

        row = '<p style="margin: 0.2em 0; overflow-wrap: anywhere">'
        parts = [
            *(element(f"{row}<i>{name}:</i> {{}}</p>", text) for name, text in self._opening()),
            element("<p>{}</p>", self._convention()),
            element("<p><b>{}</b></p>", self._headline()),
            *(finding._repr_html_() for finding in self.findings),
            element("<pre>{}</pre>", self.wrapper),
            element("<p><small>{}</small></p>", self._coverage()),
        ]
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{FRAME}">{"".join(parts)}</div>'

    def sentences(self) -> dict[str, Any]:
        """The words around the findings, for a page that lays the report out in its own way."""
        return {
            "opening": self._opening(),
            "convention": self._convention(),
            "headline": self._headline(),
            "coverage": self._coverage(),
        }

    def _opening(self) -> list[tuple[str, str]]:
        ran = self.verdict != "could not run"
        rows = [
            ("Audited" if ran else "Given", self.subject),
            ("Called as" if ran else "Tried as", self.call),
            ("Unchecked", "; ".join(self.unchecked) or "nothing that the audit can check"),
        ]
        return [(name, text) for name, text in rows if text]

    def _headline(self) -> str:
        if self.verdict == "could not run":
            return "NOT AUDITED. This says nothing about whether the layer is right."
        return super()._headline()

    def _convention(self) -> str:
        if not self.calls:
            return ""
        meaning = {
            "drop": "The rate is the probability of DROPPING a unit.",
            "keep": "The rate is the probability of KEEPING a unit.",
            None: "Whether the rate means drop or keep does not show.",
        }[self.rate_means]
        if self.rate_means:
            meaning += " Compare that with what you intended."
        scaling = {
            "inverted": "Scaling is inverted: survivors are divided by the keep probability.",
            "classic": "Scaling is classic: test mode multiplies by the keep probability.",
            None: "The scaling was not recognised as inverted or classic.",
        }[self.scaling]
        return f"{meaning} {scaling}"

    def _coverage(self) -> str:
        if not self.calls:
            return ""
        text = f"Probed with {_count(self.calls, 'call')}"
        if self.shapes:
            text += f", {_count(len(self.rates), 'rate')} and {_count(len(self.shapes), 'shape')}"
        if self.detectable_error is None:
            return f"{text}. The audit was cut short: mend the fault and run it again."
        return (
            f"{text}. A drop probability that is off by {self.detectable_error:.2g} is caught 99 "
            "times in 100. A right layer fails at most one audit in a million."
        )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def wrap(text: str, lead: str = "") -> str:
    return textwrap.fill(
        text,
        width=80,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
