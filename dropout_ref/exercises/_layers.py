"""Mark a layer. An exercise asks for more than the auditor does: one form, and any shape."""

from dataclasses import replace
from typing import Any

from dropout_ref import exercises
from dropout_ref.audit import Report, check_dropout
from dropout_ref.audit.advice import EITHER_FORM, FORMS, IF_MEANT, keep_in_code
from dropout_ref.audit.report import Scaling
from dropout_ref.exercises._marking import Verdict


def layer_exercise(number: str) -> exercises.Exercise:
    """The exercise with that number, which must ask for a layer."""
    exercise = exercises.get(number)
    if not exercise.starter:
        layers = ", ".join(each for each in exercises.numbers() if exercises.get(each).starter)
        raise ValueError(f"Exercise {exercise.number} asks for no layer. These do: {layers}.")
    return exercise


def mark(layer: Any, terms: dict[str, Any], form: Scaling) -> tuple[Report, Verdict]:
    terms = {"shared_axes": (), **terms}  # whatever the layer is called
    report = _fit_to_exercise(check_dropout(layer, **terms), form)
    if not report.ok:
        return report, Verdict(False, str(report), unreadable=report.verdict == "could not run")
    for note in report.notes:
        if note.code == "ranks":
            return report, Verdict(False, f"It must work for any shape. {note.seen} {note.fix}")
    if report.scaling != form:
        steps = f"With {keep_in_code(terms['rate_means'])}, {FORMS[form]}."
        message = f"That is sound dropout, but not in the {form} form asked for. {steps}"
        return report, Verdict(False, message)
    return report, Verdict(True, "Correct: the auditor found no fault.")


def _fit_to_exercise(report: Report, form: Scaling) -> Report:
    """An exercise sets the form of scaling, and its reader cannot change the audit's arguments."""
    findings = (
        replace(each, fix=each.fix.partition(IF_MEANT)[0].replace(EITHER_FORM, FORMS[form]))
        for each in report.findings
    )
    return replace(report, findings=tuple(findings))
