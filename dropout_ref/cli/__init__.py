"""The ``dropout-ref`` command. Each subcommand is a module with ``add_parser(subparsers)``.

``add_parser`` sets ``run``, a function from the parsed arguments to the exit code.
"""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from dropout_ref.cli import check, mark, sheets

__all__ = ["main"]

SUBCOMMANDS = [
    check,
    sheets,
    mark,
]


class _JsonParser(argparse.ArgumentParser):
    """A program that asked for JSON gets it even for a bad argument."""

    def error(self, message: str) -> NoReturn:
        check.print_refusal(message)
        super().error(message)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code.

    Args:
        argv: The arguments; by default, those of the process.

    Example:
        >>> from dropout_ref.cli import main
        >>> main(["check", "no_such_file.py:layer"])
        2
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has few characters, and a report may quote any name or message.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if argv is None else list(argv)
    wants_json = words[:1] == ["check"] and "--json" in words
    kind = _JsonParser if wants_json else argparse.ArgumentParser
    parser = kind(prog="dropout-ref", description="Tools from the book on dropout.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for subcommand in SUBCOMMANDS:
        subcommand.add_parser(subparsers)
    arguments = parser.parse_args(words)
    return int(arguments.run(arguments))
