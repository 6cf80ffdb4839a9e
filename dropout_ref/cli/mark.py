"""``dropout-ref mark``: mark a class's answers, or the layers that it has handed in."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dropout_ref.marking import Gradebook

REFUSED, INTERRUPTED = 2, 130
NO_SANDBOX = "This is no sandbox: the students' code runs with your rights, and can use your files."
FLAGS = {"ask to overwrite it": "add --overwrite", "ask to trust the key": "add --trust-key"}
SHOWN = 8  # lines of the list to review


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the ``mark`` subcommand."""
    parser = subparsers.add_parser(
        "mark",
        help="mark a class's answers or layers, and write a gradebook",
        usage="%(prog)s KEY.csv ANSWERS.csv --out marks.csv [options]\n"
        "       %(prog)s --exercise NUMBER FOLDER --out marks.csv [options]",
        description="Write a gradebook with feedback. Beside it go a list of what a person must "
        "review, and a summary of the class's mistakes.",
        epilog=f"Marking layers runs them. {NO_SANDBOX}",
    )
    add = parser.add_argument
    add("inputs", nargs="+", metavar="PATH", help="the key and the answers, or a folder of layers")
    add("--out", required=True, metavar="FILE", help="the gradebook to write, such as marks.csv")
    add("--overwrite", action="store_true", help="replace an earlier gradebook, and keep a backup")
    add("--trust-key", action="store_true", help="mark even if the answers do not fit the key")
    add("--exercise", metavar="NUMBER", help="mark FOLDER's layers as this exercise, such as 2.8")
    add("--time-limit", type=float, metavar="SECONDS", help="for a layer that hangs (default 5)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    """Mark, and say what is left to do."""
    from dropout_ref.marking.files import printable  # no other command needs the marker

    try:
        book = _answers(arguments) if arguments.exercise is None else _layers(arguments)
    except (ValueError, OSError) as error:
        print(f"dropout-ref mark: {printable(_explained(error))}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print("dropout-ref mark: Stopped. Nothing was written.", file=sys.stderr)
        return INTERRUPTED
    for indent, line in _report(book, arguments.out):
        print("  " * indent + printable(line))
    return 0


def _answers(arguments: argparse.Namespace) -> "Gradebook":
    from dropout_ref.marking import mark_answers

    if len(arguments.inputs) != 2 or arguments.time_limit is not None:
        raise ValueError(
            "Name the key and then the answers. For a folder of layers, or a time limit on them, "
            "add --exercise and its number."
        )
    key, answers = arguments.inputs
    return mark_answers(
        key, answers, arguments.out, overwrite=arguments.overwrite, trust_key=arguments.trust_key
    )


def _layers(arguments: argparse.Namespace) -> "Gradebook":
    from dropout_ref.marking.files import printable
    from dropout_ref.marking.layers import TIME_LIMIT, mark_layers

    def show(done: int, total: int, name: str) -> None:
        print(f"[{done}/{total}] {printable(name)}", file=sys.stderr, flush=True)

    if len(arguments.inputs) != 1 or arguments.trust_key:
        raise ValueError("With --exercise, name one folder and no key.")
    print(NO_SANDBOX, file=sys.stderr, flush=True)
    return mark_layers(
        arguments.exercise,
        arguments.inputs[0],
        arguments.out,
        overwrite=arguments.overwrite,
        time_limit=TIME_LIMIT if arguments.time_limit is None else arguments.time_limit,
        progress=show,
    )


def _explained(error: ValueError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        cure = "Close it if it is open, or check its permissions."
        cure = cure if isinstance(error, PermissionError) else "Check the name."
        return f"Cannot use {error.filename2 or error.filename}: {error.strerror}. {cure}"
    message = str(error)
    for words, flag in FLAGS.items():
        message = message.replace(words, flag)
    return message


def _report(book: "Gradebook", out: str) -> Iterator[tuple[int, str]]:
    """Each line, with its indent."""
    from dropout_ref.marking.files import paths_for
    from dropout_ref.marking.gradebook import tally
    from dropout_ref.marking.rows import OTHER_MISTAKE, ROUTINE

    marks, review, mistakes = paths_for(out)
    scored = [row for row in book.marks if row["score"] is not None]
    points, most = (sum(row[column] for row in scored) for column in ("score", "out_of"))
    mean = f", with {points / most:.0%} of the points" if most else ""
    yield 0, f"Wrote {marks}. Rows with a score: {len(scored)} of {len(book.marks)}{mean}."
    if book.review:
        yield 0, f"For a person, in {review}: {tally([row['problem'] for row in book.review])}."
        urgent = [row for row in book.review if row["problem"] not in ROUTINE]
        for row in urgent[:SHOWN]:
            place = f"row {row['row']}" if row.get("row") else row.get("file", "")
            facts = place, row.get("student"), row.get("part"), row.get("answer")
            where = ", ".join(fact[:60] for fact in facts if fact)
            yield 1, f"{row['problem']}: {where or row['note']}"
        if urgent[SHOWN:]:
            yield 1, f"and {len(urgent) - SHOWN} more"
    if book.mistakes:
        yield 0, f"The commonest mistakes are in {mistakes}."
        for row in [row for row in book.mistakes if row["mistake"] != OTHER_MISTAKE][:3]:
            part = f", {row['part']}" if "part" in row else ""
            yield 1, f"{row['students']} of {row['out_of']}{part}: {row['mistake']}"
    if book.backup:
        yield 0, f"The files that these replaced, with any edits of yours, are in {book.backup}."
