"""``dropout-ref sheets --count 30 --out DIR``: homework with its own numbers for each student."""

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dropout_ref.sheets.folder import Outcome

REFUSED = 2  # as for argparse's own errors


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add the ``sheets`` subcommand."""
    parser = subparsers.add_parser(
        "sheets",
        help="write homework sheets, their solutions and a key",
        description="Write homework sheets, each with its own numbers, with solutions and a key.",
        epilog="Without --exercises, --levels or --own, a sheet holds the ten core exercises. "
        "To add a late student, give only --out and a larger --count, and any --own.",
    )
    add = parser.add_argument
    add("--count", type=int, default=1, metavar="N", help="how many sheets, up to 1000 (default 1)")
    add("--out", required=True, metavar="DIR", help="the folder to write to")
    add("--seed", type=seed, help="fixes the numbers (default: that of DIR's key, or drawn)")
    add("--exercises", nargs="+", action="extend", metavar="NUMBER", help="such as 2.1 3.1")
    add("--levels", nargs="+", action="extend", metavar="LEVEL", help="such as 1 or recognition")
    add("--own", metavar="FOLDER", help="add your own exercises; its Python files are run as code")
    add("--title", help="the heading of each sheet")
    add("--overwrite", action="store_true", help="replace DIR's sheets, and keep a backup")
    parser.set_defaults(run=run)


def seed(text: str) -> int:
    """Read ``7``, or ``seed 7`` as copied from the key."""
    return int(text.strip().lower().removeprefix("seed"))


def run(arguments: argparse.Namespace) -> int:
    """Write the files, and say which of them to hand out."""
    from dropout_ref.sheets.folder import GUESSABLE, update  # no other command needs a typesetter

    options = "seed", "exercises", "levels", "title", "overwrite", "own"
    try:
        outcome = update(arguments.out, arguments.count, *(getattr(arguments, o) for o in options))
    except (ValueError, OSError) as error:
        message = str(error).replace("ask to overwrite them", "add --overwrite")
        message = message.replace("the option `own`", "--own")
        if isinstance(error, PermissionError) and error.filename:
            message = (
                f"Cannot use {error.filename2 or error.filename}, so nothing has changed. Close it "
                "if it is open, or check its permissions, and run the command again."
            )
        print(f"dropout-ref sheets: {message}", file=sys.stderr)
        return REFUSED
    for line in _report(outcome, arguments.out, arguments.count):
        print(line)
    if outcome.seed < GUESSABLE and not outcome.kept:
        print(
            "A student could guess so short a seed. For marked work, use a new folder, no --seed."
        )
    return 0


def _report(outcome: "Outcome", folder: str, count: int) -> Iterator[str]:
    written = [name for name in outcome.plan.write if name.startswith(("sheet-", "solutions-"))]
    if not outcome.kept:
        yield f"Wrote {_sheets(count)} to {folder} with seed {outcome.seed}."
        yield "Hand out sheet-*.html, or print class-set.html. Keep solutions-*.html and key.csv."
    elif count > outcome.kept:
        yield f"Added {_sheets(count - outcome.kept)} to the {outcome.kept} in {folder}."
    else:
        yield f"Kept the numbers and the key in {folder}. For new numbers, name another folder."
    if outcome.kept and written:
        yield f"Wrote {_listed(written)}."
    if outcome.plan.lacking:
        yield f"Did not write {_listed(outcome.plan.lacking)}, which would not match the key."
    if outcome.backup and outcome.kept:
        yield f"Each changed file is also in {outcome.backup}, as it was."
    elif outcome.backup:
        yield f"The earlier files, with any marks in their key, are now in {outcome.backup}."
        yield "Mark sheets that you have already handed out with the earlier key, not the new one."


def _sheets(count: int) -> str:
    return "1 sheet" if count == 1 else f"{count} sheets"


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 4 else f"{len(names)} files, {names[0]} to {names[-1]}"
