"""Find the exercises in ``_bank`` and read their files, naming the file and the cure for a slip."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path
from random import Random
from traceback import walk_tb
from typing import Any

from dropout_ref.exercises import _bank
from dropout_ref.exercises._text import Template

HEADINGS = ("Hint", "Solution", "Rubric", "Starter", "Doctest")
OPENING = re.compile(r"# (.+)\n\n+Read: ([\w, -]+)\n\n+(\S(?s:.*))")


class Source:
    """One exercise as its author wrote it: the text in its docstring, and the code below."""

    def __init__(self, number: str, module: Any, digest: str = "") -> None:
        self.number, self.module, self.digest = number, module, digest
        self.book: dict[str, Any] = getattr(module, "BOOK", {})
        self.varies = hasattr(module, "draw")
        with slips_in(module.__file__):
            self.title, labels, texts = self.read(module.__doc__ or "")
            _check_names(module, texts)
            self.sections = tuple(labels.replace(",", " ").split())
            self.doctest, self.starter = texts.pop("Doctest", ""), texts.pop("Starter", "")
            self.templates = {name: Template(text) for name, text in texts.items()}
            self.check(self.work(self.book))

    def read(self, docstring: str) -> tuple[str, str, dict[str, str]]:
        """The title, the labels to read, and the text under each heading."""
        opening, texts = split_sections(docstring, HEADINGS)
        if not (found := OPENING.fullmatch(opening)):
            raise ValueError(
                "Start the docstring with '# Title', 'Read: label, label' and the question, with a "
                "blank line between each and the next"
            )
        if missing := [name for name in ("Hint", "Solution") if name not in texts]:
            raise ValueError(f"Add a ## {missing[0]} section")
        return found[1], found[2], {"Prompt": found[3]} | texts

    def check(self, values: dict[str, Any]) -> None:
        if not (values.get("parts") or self.starter or "Rubric" in self.templates):
            raise ValueError("Nothing marks it. Set `parts` in work, or add a ## Rubric")
        if faults := [fault for t in self.templates.values() for fault in t.broken_pins(values)]:
            raise ValueError("; ".join(dict.fromkeys(faults)))

    def draw(self, dice: Random) -> dict[str, Any]:
        with slips_in(self.module.__file__):
            if not isinstance(givens := self.module.draw(dice), dict):
                raise ValueError("End draw with a dictionary, as in `return {'units': 8}`")
            return givens

    def is_fresh(self, givens: dict[str, Any]) -> bool:
        return givens != self.book

    def work(self, givens: dict[str, Any]) -> dict[str, Any]:
        with slips_in(self.module.__file__):
            values = self.module.work(**givens) if hasattr(self.module, "work") else {}
            if not isinstance(values, dict):
                raise ValueError("End work with `return locals()`")
            return values


class SlipError(ValueError):
    """Its message starts with the exercise's file."""


@contextmanager
def slips_in(file: str) -> Iterator[None]:
    try:
        yield
    except SlipError:
        raise
    except Exception as error:
        frames = walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == file]
        cause = str(error).rstrip(".")
        if isinstance(error, TypeError) and not lines and "work()" in cause:
            cause += ". BOOK and draw must give work's arguments"
        elif type(error) is not ValueError:
            cause = f"{type(error).__name__}: {cause}"
        raise SlipError(f"{file}{f', line {lines[-1]}' if lines else ''}: {cause}.") from error


def split_sections(text: str, headings: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """What stands before the first heading, and the text under each."""
    if re.search(r"[\a\b\t\v\f\r]", text):
        raise ValueError('Open the docstring with r""", and use no tabs, so that TeX survives')
    # A line that is meant as a heading. In code, a single # starts a comment.
    pattern = rf"(?m)^(##.*|[#* ]*(?i:{'|'.join(headings)})s?[:* ]*)$"
    opening, *rest = re.split(pattern, re.sub(r"(?m) +$", "", text))
    texts = {}
    for heading, below in zip(rest[::2], rest[1::2], strict=True):
        if (name := heading.removeprefix("## ")) == heading or name not in headings:
            raise ValueError(f"Change {heading!r} to one of ## {', ## '.join(headings)}")
        if name in texts or not below.strip():
            raise ValueError(f"Use {heading} once, with text under it")
        texts[name] = below.strip()
    return opening.strip(), texts


def _check_names(module: Any, texts: dict[str, str]) -> None:
    own = {
        name.lower(): name
        for name, value in vars(module).items()
        if getattr(value, "__module__", module.__name__) == module.__name__
    }
    for name in ("BOOK", "LAYER", "draw", "work"):
        if name not in vars(module) and (near := get_close_matches(name.lower(), own, 1, 0.75)):
            raise ValueError(f"Rename {own[near[0]]} to {name}")
    is_layer = {"rate_means", "scaling"} <= getattr(module, "LAYER", {}).keys()
    if is_layer != ("Starter" in texts):
        raise ValueError("A ## Starter goes with a LAYER that sets rate_means and scaling")


@cache
def module_names() -> dict[str, str]:
    """Exercise 2.1 is in the file whose name starts with ``e2_1_``."""
    names: dict[tuple[int, int], str] = {}
    for module in pkgutil.iter_modules(_bank.__path__):
        with slips_in(str(Path(_bank.__path__[0], f"{module.name}.py"))):
            if not (found := re.fullmatch(r"e([1-5])_([1-9]\d*)_\w+", module.name)):
                raise ValueError("Move it out, or name it by level and number, as e2_1_topic.py")
            other = names.setdefault((int(found[1]), int(found[2])), module.name)
            if other != module.name:
                raise ValueError(f"Renumber it or {other}.py, which has the same number")
    return {f"{level}.{place}": name for (level, place), name in sorted(names.items())}


@cache
def load(number: str) -> Source:
    """Refuses an exercise unless, on the book's numbers, the package gives what the text says."""
    return Source(number, import_module(f"{_bank.__name__}.{module_names()[number]}"))
