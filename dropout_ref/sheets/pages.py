"""Typeset exercises as HTML that needs no other file, script or font: the maths is MathML."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files

from math_core import LatexError, LatexToMathML

from dropout_ref.exercises import LEVELS, Exercise
from dropout_ref.exercises.markup import as_html
from dropout_ref.sheets.answers import heading

__all__: list[str] = []

SIGNATURE = '<meta name="generator" content="dropout-ref sheets">'
STYLE = files(__package__).joinpath("sheet.css").read_text(encoding="utf-8")
NOTATION = (
    "Unless a question says otherwise, $p$ is the drop probability, $q = 1 - p$ is the keep "
    "probability, and a mask $r$ holds 1 for each unit that is kept."
)
ROUNDING = (
    "**Rounding.** A fraction is always safe. If a question asks for a number of decimals, give "
    "that many. Otherwise keep two decimals and at least two significant figures; from ten upward, "
    "one decimal is enough. Round only at the end."
)
# Each sheet counts its own pages, so that they start from one in the class set too.
FOOTER = (
    "@page sheet{0} {{ counter-increment: page{0}; "
    '@bottom-right {{ content: "Sheet {0}, page " counter(page{0}); }} }}\n'
)
LINE = 7  # millimetres for a line of handwriting
BLANK = '<span class="blank"></span>'

_converter = LatexToMathML()


@lru_cache(maxsize=256)  # each prompt is shown twice
def markdown(text: str) -> str:
    convert = _converter.convert_with_local_state
    return as_html(text, lambda tex, display: convert(tex, displaystyle=display))


def document(title: str, bodies: Mapping[int, str]) -> str:
    """A whole file around one or more sheets, which are given by number."""
    empty = (
        f'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n{SIGNATURE}\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{STYLE}</style>\n</head>\n"
        "<body>\n<main>\n</main>\n</body>\n</html>\n"
    )
    return extended(empty, bodies)


def extended(html: str, bodies: Mapping[int, str]) -> str:
    """A document with more sheets at its end, and all that it had, even if that was edited."""
    footers = "".join(map(FOOTER.format, bodies))
    sheets = "".join(
        f'<div class="sheet" style="page: sheet{n}">\n{body}</div>\n' for n, body in bodies.items()
    )
    before, end, after = html.replace("</style>", footers + "</style>", 1).rpartition("</main>")
    return before + sheets + end + after


def last_sheet(html: str) -> int | None:
    """The highest sheet in a document, or ``None`` if it has been edited past extending."""
    sheets = re.findall(r'style="page: sheet(\d+)', html) if "</main>" in html else []
    return max(map(int, sheets), default=None)


def title_of(html: str) -> str | None:
    """The title that a document was written with."""
    match = re.search(r"(?s)<h1>(.*?)</h1>", html)
    return unescape(match[1]) if match else None


def exercises_of(html: str) -> tuple[str, ...]:
    """The numbers of the exercises on a sheet."""
    return tuple(re.findall(r"<h2>Exercise (\d+\.\d+):", html))


def questions(title: str, sheet: int, exercises: Sequence[Exercise]) -> str:
    """What a student gets: the prompts, with room to work and a line for each marked answer."""
    has_numbers = any(map(_numbers_asked, exercises))
    sections = [
        f'<p class="who"><b>Sheet {sheet}</b> Name {BLANK}</p>\n',
        f'<div class="notes">{markdown(NOTATION)}{markdown(ROUNDING) * has_numbers}</div>\n',
    ]
    for exercise in exercises:
        labels = (escape(heading(exercise.number, part.label)) for part in exercise.parts)
        lines = "".join(f'<p class="answer">{label} {BLANK}</p>\n' for label in labels)
        with _errors_in(exercise):
            sections.append(
                f"<section>\n{_heading(exercise)}{markdown(exercise.prompt)}"
                f'<div style="height: {room(exercise)}mm"></div>\n{lines}</section>\n'
            )
    return _titled(title, sections)


def room(exercise: Exercise) -> int:
    """Millimetres to write in, by the numbers in the solution and the points of the rubric."""
    if exercise.starter:
        return 8 * LINE
    asked = _numbers_asked(exercise)
    worked = len(set(exercise.outlines()["Solution"][1])) if asked else 0
    calculation = min(max(asked, math.ceil(worked / 2)), 2 if exercise.level == 1 else 8)
    points = len(re.findall(r"(?m)^(?:[-*+]|\d+\.) ", exercise.rubric))
    argument = (
        max(4, points * (3 if exercise.level == len(LEVELS) else 2)) if exercise.rubric else 0
    )
    return LINE * min(calculation + argument, 17)


def _numbers_asked(exercise: Exercise) -> int:
    return sum(part.size for part in exercise.parts if part.kind not in ("truth", "choice"))


@contextmanager
def _errors_in(exercise: Exercise) -> Iterator[None]:
    try:
        yield
    except LatexError as error:
        cause = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # it comes coloured, even for a file
        raise ValueError(
            f"{exercise.file}: A formula cannot be typeset. {cause} "
            "Correct its TeX, or write \\$ for a dollar sign."
        ) from None


def solutions(title: str, sheet: int, exercises: Iterable[Exercise]) -> str:
    """What a marker gets: each prompt again, then its answers, working and rubric."""
    sections = [f'<p class="who"><b>Solutions to sheet {sheet}</b></p>\n']
    for exercise in exercises:
        answers = "".join(
            _label(heading(exercise.number, part.label), part.key) for part in exercise.parts
        )
        with _errors_in(exercise):
            rubric = exercise.rubric and _label("A full answer") + markdown(exercise.rubric)
            prompt = f'<div class="prompt">{markdown(exercise.prompt)}</div>\n'
            sections.append(
                f"<section>\n{_heading(exercise)}{prompt}"
                f"{answers}{markdown(exercise.solution)}{rubric}</section>\n"
            )
    return _titled(title, sections)


def _titled(title: str, sections: list[str]) -> str:
    return f"<h1>{escape(title)}</h1>\n{''.join(sections)}"


def _heading(exercise: Exercise) -> str:
    level = LEVELS[exercise.level - 1] if exercise.level else ""
    return f"<h2>Exercise {exercise.number}: {escape(exercise.title)} <small>{level}</small></h2>\n"


def _label(name: str, text: str = "") -> str:
    return f'<p class="label"><b>{escape(name)}:</b> {escape(text)}</p>\n'
