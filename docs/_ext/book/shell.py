"""The far side of a kernel: plain Python that runs one page in a process of its own."""

import ast
import doctest
import io
import linecache
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt

from book import Fault, claims, display
from book.assertions import WATCHER, Assertions
from book.kernel import Settings
from book.reader import Reader, out_of_reach
from book.records import Origins, names_in, read_record
from dropout_ref.exercises.numerals import plain


@contextmanager
def strictly() -> Iterator[None]:
    """Raise if the body warns, in any category, or writes to stderr."""
    with (
        warnings.catch_warnings(record=True) as caught,
        redirect_stderr(io.StringIO()) as stderr,
    ):
        warnings.simplefilter("always")
        yield
    if text := stderr.getvalue().strip():
        raise Fault(f"wrote to stderr: {text}")
    if caught:
        raise Fault(f"warned {caught[0].category.__name__}: {caught[0].message}")


class Page:
    """The requests that a kernel answers."""

    def __init__(self, settings: Settings) -> None:
        mpl.use("module://book.display")
        mpl.rcParams["svg.hashsalt"] = "book"  # the same figure gets the same file name
        os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
        display.figure_formats[:] = settings.figure_formats
        sys.modules["__main__"] = main = ModuleType("__main__")
        self.settings = settings
        self.variables = vars(main)
        self.variables[WATCHER] = self.assertions = Assertions()
        self.reader = Reader(self.variables)
        self.origins = Origins()
        self.read_record = cache(read_record)
        self.groups: dict[str, dict[str, Any]] = {}

    def run(self, line: int, code: str, tags: set[str]) -> tuple[list[Any], set[Path]]:
        """Run a cell. Return its outputs, and the JSON files that it drew on."""
        name, hidden = f"<cell at line {line}>", "remove-input" in tags
        linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
        tree, files = ast.parse(code, name), set()
        if not hidden and (missing := next(out_of_reach(tree, self.settings.package), None)):
            raise Fault(f"uses {missing}, which a reader does not have")
        self.assertions.cell = line
        display.outputs.clear()
        whose = self.reader.hidden() if hidden else self.reader.visible()
        with whose, strictly(), redirect_stdout(display.Printed()):
            for statement in tree.body:
                shown = statement is tree.body[-1] and "remove-output" not in tags
                with self.origins.following(statement) as used:
                    self.execute(statement, name, shown)
                files |= used
        if plt.get_fignums():
            raise Fault("leaves a figure open: end it with plt.show()")
        return display.outputs, files

    def execute(self, statement: ast.stmt, name: str, shown: bool) -> None:
        if shown and isinstance(statement, ast.Expr):
            last = ast.fix_missing_locations(ast.Expression(self.assertions.visit(statement.value)))
            if (value := eval(compile(last, name, "eval"), self.variables)) is not None:
                display.show_value(value)
        else:
            module = ast.fix_missing_locations(ast.Module([self.assertions.visit(statement)], []))
            exec(compile(module, name, "exec", optimize=0), self.variables)

    def idle_assertions(self) -> list[tuple[int, str]]:
        return self.assertions.faults()

    def evaluate(self, expression: str, record: Path | None = None) -> tuple[Any, set[Path]]:
        """Return the value of an expression, and the JSON files that it drew on.

        It sees the page's variables, and the fields of ``record``.
        """
        tree = ast.parse(expression).body[0]
        fields = self.read_record(record) if record else {}
        fields = {name: fields[name] for name in fields.keys() & names_in(tree)}
        if both := sorted(fields.keys() & self.variables.keys()):
            raise Fault(f"`{both[0]}` is both a field of the record and a variable: rename that")
        with self.reader.hidden(), strictly(), self.origins.following(tree) as files:
            value = plain(eval(expression, self.variables | fields))
        return value, files | {record} if record and fields else files

    def check_numbers(self, numbers: list[claims.Claim]) -> list[tuple[str, str]]:
        """Return what to show for each number, or else its fault."""
        results = []
        for kind, text in numbers:
            try:
                results.append((claims.check(kind, text, self.evaluate, self.settings.data), ""))
            except Exception as error:
                results.append(("", describe(error)))
        return results

    def doctest(self, text: str, group: str) -> str:
        """Run examples among the variables of their group, and describe what failed."""
        test = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
        test.globs = self.groups.setdefault(group, {"__name__": "__main__"})
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        failures: list[str] = []
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            runner.run(test, out=failures.append, clear_globs=False)
        return failures[0].partition("Failed example:")[2].strip() if failures else ""


def describe(error: BaseException) -> str:
    if isinstance(error, Fault):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    return f"raised {type(error).__name__}: {error}\n{''.join(frames.format()[-4:])}".strip()


def serve(pipe: Connection, folder: str, settings: Settings) -> None:
    """Answer each (request, arguments) with (result, error), until the process is ended."""
    os.chdir(folder)
    page = Page(settings)
    while True:
        name, arguments = pipe.recv()
        try:
            pipe.send((getattr(page, name)(*arguments), None))
        except (Exception, SystemExit) as error:
            pipe.send((None, describe(error)))
