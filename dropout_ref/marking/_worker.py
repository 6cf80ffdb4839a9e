"""Mark one layer, in a process of its own: ``python _worker.py EXERCISE FILE FOLDER SECONDS``.

The student's code may print or exit as it likes, so the result goes to a file in FOLDER. This is
run by its path, since importing its package would load a typesetter for every student.
"""

import faulthandler
import json
import os
import sys
import time
from pathlib import Path

from dropout_ref import exercises
from dropout_ref.audit.loading import STARTER_FUNCTION, layer_in, load
from dropout_ref.exercises import Exercise

__all__: list[str] = []


def mark(exercise: Exercise, file: Path) -> tuple[bool, str, list[str], str]:
    """The fields of ``processes.Result``."""
    try:
        report, verdict = exercise.audit(layer_in(load(file), STARTER_FUNCTION))
    except ValueError as error:
        message = str(error).replace(f"{file.parent}{os.sep}", "")
        return False, message, ["The file does not import, or has no layer"], "could not run"
    if report.ok:
        mistakes = [] if verdict else [verdict.message.partition(". ")[0]]
        return bool(verdict), verdict.message, mistakes, ""
    findings = report.faults or [each for each in report.findings if each.severity != "note"]
    message = " | ".join(f"{each.title}. {each.seen} {each.cause} {each.fix}" for each in findings)
    problem = "" if report.faults else report.verdict
    return False, message, [each.title for each in findings], problem


def main(number: str, file: str, folder: str, seconds: str) -> None:
    # The marker ends this process. In case the marker is killed first, so does this watchdog.
    faulthandler.dump_traceback_later(float(seconds), exit=True)
    sys.argv[:] = [file]
    exercise = exercises.get(number)
    Path(folder, "started").touch()
    result = json.dumps(mark(exercise, Path(file)))
    Path(folder, "unfinished").write_text(result, encoding="utf-8")
    Path(folder, "unfinished").replace(Path(folder, "result"))
    time.sleep(float(seconds))  # so that any process that it started can still be traced to it


if __name__ == "__main__":
    main(*sys.argv[1:])
