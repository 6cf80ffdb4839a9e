"""Mark one layer, in a process of its own: ``python _worker.py EXERCISE FILE FOLDER SECONDS``.

The student's code may print or exit as it likes, so the result goes to a file in FOLDER. This is
run by its path, since importing its package would load a typesetter for every student.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from dropout_ref import exercises
from dropout_ref._types import Array
from dropout_ref.audit.description import NO_FIT
from dropout_ref.audit.layer import Layer
from dropout_ref.audit.loading import STARTER_FUNCTION, layer_in, load
from dropout_ref.audit.report import Finding
from dropout_ref.exercises import Exercise

__all__: list[str] = []

UNITS_PER_LIMIT = 100_000  # the slowest right loop that we know takes about a second over these


class Deadline:
    """The processor time by which the code must get further. It stands in a file, for the marker.

    A right layer that loops over its units may need half a minute, where most need a tenth of a
    second. So each call earns time by its size, and one that hangs is still stopped soon.
    """

    def __init__(self, path: Path, limit: float) -> None:
        self._file, self._limit, self._time = path.open("wb", buffering=0), limit, float("inf")
        self.extend(0)

    def extend(self, units: int) -> None:
        unspent = min(self._time, time.process_time() + self._limit)
        self._time = unspent + self._limit * units / UNITS_PER_LIMIT
        self._file.seek(0)
        self._file.write(b"%16.3f" % self._time)

    def extend_at_each_call(self) -> None:
        """Wrapping the student's function instead would change what the auditor sees of it."""
        call = Layer.__call__

        def extend_and_call(layer: Layer, x: Array, *arguments: Any, **named: Any) -> Array:
            self.extend(x.size)
            return call(layer, x, *arguments, **named)

        Layer.__call__ = extend_and_call  # type: ignore[assignment, method-assign]


def mark(exercise: Exercise, file: Path) -> tuple[bool, str, list[str], str]:
    """The fields of ``processes.Result``."""
    mistake = "The file does not import"
    try:
        module = load(file)
        mistake = f"The file has no function called {STARTER_FUNCTION}"
        report, verdict = exercise.audit(layer_in(module, STARTER_FUNCTION))
    except ValueError as error:
        return False, str(error).replace(f"{file.parent}{os.sep}", ""), [mistake], "could not run"
    if report.ok:
        mistakes = [] if verdict else [verdict.message.partition(". ")[0]]
        return bool(verdict), verdict.message, mistakes, ""
    findings = report.faults or [each for each in report.findings if each.severity != "note"]
    titles, messages = zip(*map(_for_a_student, findings), strict=True)
    return False, " | ".join(messages), list(titles), "" if report.faults else report.verdict


def _for_a_student(found: Finding) -> tuple[str, str]:
    """A title and a message. The exercise sets the call, so a wrapper is no cure here."""
    if found.code == NO_FIT.code:
        title = f"The call {STARTER_FUNCTION}(x, rate, training) fails"
        return title, f"{title}. {found.seen}"
    return found.title, f"{found.title}. {found.seen} {found.cause} {found.fix}"


def main(number: str, file: str, folder: str, seconds: str) -> None:
    sys.argv[:] = [file]
    exercise = exercises.get(number)
    Deadline(Path(folder, "deadline"), float(seconds)).extend_at_each_call()
    result = json.dumps(mark(exercise, Path(file)))
    Path(folder, "unfinished").write_text(result, encoding="utf-8")
    Path(folder, "unfinished").replace(Path(folder, "result"))
    time.sleep(60)  # until the marker ends it, so that its own processes can be traced to it


if __name__ == "__main__":
    main(*sys.argv[1:])
