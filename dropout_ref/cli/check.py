"""``dropout-ref check FILE.py:NAME``: audit a dropout layer from a shell."""

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dropout_ref.audit import Report, check_dropout
from dropout_ref.audit.advice import CONTRACT, Advice, with_options
from dropout_ref.audit.description import not_run
from dropout_ref.audit.loading import STARTER_FUNCTION, layer_in, load

EXIT_CODES = {"pass": 0, "fault": 1, "could not run": 2, "cannot tell": 3}  # argparse uses 2 too
NOT_STARTED = Advice(
    "could not run",
    "not-started",
    title="The audit could not start",
    cause="An argument of the command is wrong, or the file does not import.",
    fix="Correct what is named above, and run the command again.",
    section=CONTRACT,
)


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the ``check`` subcommand."""
    parser = subparsers.add_parser(
        "check",
        help="audit a dropout layer",
        description="Audit a function, a class or a built layer. FILE.py is imported, so it runs.",
        epilog="Exit codes: 0 pass, 1 fault, 2 the audit could not be run, 3 cannot tell.",
    )
    add = parser.add_argument
    add("target", metavar="FILE.py:NAME")
    add("--exercise", metavar="NUMBER", help="mark as this exercise; NAME defaults to layer")
    add("--rate-means", choices=["drop", "keep"], type=str.lower, help="what you intend")
    add("--backward", metavar="FUNCTION", help="the backward pass, in FILE.py")
    add("--shared-axes", type=integers, metavar="2,3", help="axes sharing a decision")
    add("--ndim", type=int, help="the only number of axes that the layer takes")
    add("--shape", type=integers, metavar="8,32", help="the only shape that the layer takes")
    add("--rate", type=float, help="the only rate that the layer takes")
    add("--json", action="store_true", help="print the report as JSON")
    parser.set_defaults(run=run)


def integers(text: str) -> tuple[int, ...]:
    """Read ``2,3``, ``2 3`` or ``(2, 3)``."""
    return tuple(map(int, text.strip("()[] ").replace(",", " ").split()))


def run(arguments: argparse.Namespace) -> int:
    """Print the report, and return the exit code for its verdict."""
    try:
        with _stdout_to_stderr():
            report = _audit(arguments) if arguments.exercise is None else _mark(arguments)
    except (ValueError, TypeError) as error:
        print(f"dropout-ref check: {error}", file=sys.stderr)
        if arguments.json:
            print_refusal(str(error), arguments.target)
        return EXIT_CODES["could not run"]
    print(json.dumps(report.to_dict(), indent=2) if arguments.json else report)
    return EXIT_CODES[report.verdict]


def print_refusal(reason: str, target: str = "") -> None:
    """Print the JSON report of an audit that could not start."""
    found = NOT_STARTED.finding(reason, "Valid arguments, a file that imports, and a layer in it.")
    print(json.dumps(not_run(found, target).to_dict(), indent=2))


@dataclass
class Mark:
    """The verdict on a layer that was handed in for an exercise."""

    exercise: str
    verdict: str
    message: str

    def to_dict(self) -> dict[str, Any]:
        return {"ok": self.verdict == "pass", **asdict(self)}

    def __str__(self) -> str:
        word = {"pass": "PASS", "fault": "FAIL"}.get(self.verdict, "NOT MARKED")
        return f"Exercise {self.exercise}: {word}\n\n{self.message}"


def _mark(arguments: argparse.Namespace) -> Mark:
    """The exercise says what the rate means, which form is wanted and which axes share a mask."""
    from dropout_ref.exercises._layers import layer_exercise  # an audit needs no exercises

    for option in "rate_means", "backward", "shared_axes", "ndim", "shape", "rate":
        if getattr(arguments, option) is not None:
            flag = option.replace("_", "-")
            raise ValueError(f"Leave --{flag} out. The exercise says what the layer must do.")
    exercise = layer_exercise(arguments.exercise)
    file, name = _split(arguments.target)
    verdict = exercise.check(layer_in(load(_find(file)), name or STARTER_FUNCTION))
    failure = "could not run" if verdict.unreadable else "fault"
    return Mark(exercise.number, "pass" if verdict else failure, verdict.message)


def _split(target: str) -> tuple[str, str]:
    """The file and the function. A drive's colon is the file's, and pytest's habit is two."""
    match = re.fullmatch(r"(.+?)::?([^:/\\]*)", target)
    return (match[1], match[2].strip()) if match else (target, "")


def _audit(arguments: argparse.Namespace) -> Report:
    file, name = _split(arguments.target)
    if not name:
        raise ValueError(f"Name a file and a function, as layer.py:dropout, not {arguments.target}")
    module = load(_find(file))
    report = check_dropout(
        layer_in(module, name),
        rate_means=arguments.rate_means,
        shared_axes=arguments.shared_axes,
        backward=layer_in(module, arguments.backward) if arguments.backward else None,
        ndim=arguments.ndim,
        shape=arguments.shape,
        rate=arguments.rate,
    )
    return with_options(report, _as_flag)


def _as_flag(option: str, value: str) -> str:
    flag = f"--{option.replace('_', '-')}"
    return f"{flag}={value.replace(' ', '')}" if value else flag


def _find(file: str) -> Path:
    """The file that a path names, or a module's name such as ``models.layers``."""
    if file.endswith(".ipynb"):
        raise ValueError("A notebook cannot be imported. Call check_dropout in one of its cells.")
    for name in file, f"{file}.py", f"{file.replace('.', '/')}.py":
        if (path := Path(name).expanduser()).is_file():
            return path
    raise ValueError(f"There is no file {file}.")


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep the user's output, from Python or from compiled code, out of the report."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
