"""Run the code that a page shows with only what a reader who copies it would have."""

import ast
import io
import os
import pickle
import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist

from book import Fault

LIBRARIES = {"matplotlib", "numpy", "sympy", *sys.stdlib_module_names}  # besides the package


class Contents(pickle.Pickler):
    """Pickles what an object holds, only so that a change to it can be seen."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            held = [cell.cell_contents for cell in value.__closure__ or []]
            return int, (id(value),), (held, value.__defaults__)
        if isinstance(value, ModuleType):
            public = [item for name, item in vars(value).items() if not name.startswith("_")]
            return list, ([id(item) for item in public if not isinstance(item, ModuleType)],)
        if isinstance(value, type | Artist) and value not in (int, list):
            return int, (id(value),)
        return NotImplemented


def checksum(value: Any) -> object:
    file, arrays = io.BytesIO(), list[pickle.PickleBuffer]()
    try:
        Contents(file, protocol=5, buffer_callback=arrays.append).dump(value)
    except (TypeError, ValueError, RecursionError, pickle.PicklingError):
        return id(value)
    return zlib.crc32(file.getvalue()), [zlib.crc32(array.raw()) for array in arrays]


def surroundings() -> dict[str, object]:
    """All that code can depend on without naming a variable."""
    return {
        "Matplotlib's settings": repr(dict(mpl.rcParams)),
        "NumPy's settings": (np.get_printoptions(), np.geterr()),
        "Python's global generator": random.getstate(),
        "NumPy's global generator": checksum(np.random.get_state()),  # noqa: NPY002
        "the module path": list(sys.path),
        # Libraries set some of OpenMP's variables as they are imported.
        "the environment": {k: v for k, v in os.environ.items() if not k.startswith("KMP_")},
        "a file": {path: path.stat().st_mtime_ns for path in Path.cwd().rglob("*")},
    }


def out_of_reach(tree: ast.AST, package: str) -> Iterator[str]:
    """Name the modules and paths in some code that only a checkout of the book has."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names) | ast.ImportFrom(names=names):
                modules = {getattr(node, "module", each.name).split(".")[0] for each in names}
                yield from (f"the module {name}" for name in modules - LIBRARIES - {package})
            case ast.Attribute(attr="__file__" | "__path__"):
                yield f"the folder of {ast.unparse(node.value)}"
            case ast.Constant(value=str(text)) if len(text) > 1:
                if Path(text).is_absolute() and os.access(text, os.F_OK):
                    yield f"the path {text}"


class Reader:
    """Keeps from visible cells whatever hidden cells, or the numbers in the text, set or change."""

    def __init__(self, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.hidden_names: set[str] = set()
        self.before: tuple[dict[str, object], dict[str, object]] | None = None

    def state(self) -> tuple[dict[str, object], dict[str, object]]:
        names = [n for n in self.variables.keys() - self.hidden_names if not n.startswith("__")]
        return {name: checksum(self.variables[name]) for name in names}, surroundings()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        self.before = self.before or self.state()
        yield

    @contextmanager
    def visible(self) -> Iterator[None]:
        if self.before:
            (old_values, old_settings), (values, settings) = self.before, self.state()
            self.before = None
            self.hidden_names |= {name for name in values if values[name] != old_values.get(name)}
            for name in settings:
                if settings[name] != old_settings[name]:
                    raise Fault(f"follows hidden code that changes {name}: fold that code")
        withheld = {n: self.variables.pop(n) for n in self.hidden_names & self.variables.keys()}
        try:
            yield
        except NameError as error:
            if error.name not in withheld:
                raise
            raise Fault(
                f"uses `{error.name}`, which hidden code sets or changes, so a reader cannot run"
                " it. Fold that code with hide-input, or let it work on a name of its own"
            ) from None
        self.hidden_names -= self.variables.keys()
        self.variables.update(
            {name: withheld[name] for name in withheld.keys() & self.hidden_names}
        )
