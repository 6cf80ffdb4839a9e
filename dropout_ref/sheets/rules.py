"""The key's column ``rules``: all that it takes to mark an instructor's own exercise.

The book's exercises come with the package. These are in a folder that the marker may not have, so
each row holds JSON: the exercise's ``title``, a digest of its ``file``, and the ``place`` and the
fields of its part.
"""

import json
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from dropout_ref.exercises import Exercise, Part

__all__: list[str] = []

FIELDS = ("kind", "decimals", "words", "names", "tags", "choices", "optional")


def is_own(number: str) -> bool:
    return number.startswith("0.")


def written(exercise: Exercise, part: Part | None) -> str:
    if not is_own(exercise.number):
        return ""
    rules: dict[str, Any] = {"title": exercise.title, "file": exercise.digest}
    rules["place"] = exercise.parts.index(part) if part else len(exercise.parts)
    if part:
        usual = Part(part.label, 0)
        fields = {name: getattr(part, name) for name in FIELDS}
        rules |= {name: value for name, value in fields.items() if value != getattr(usual, name)}
        rules["value"] = _as_json(part.value)
        rules["mistakes"] = {text: _as_json(wrong) for text, wrong in part.mistakes.items()}
        rules["symbols"] = {letter: float(value) for letter, value in part.symbols.items()}
    return json.dumps(rules)


def read(cell: str) -> dict[str, Any]:
    """Nothing, if the cell has been emptied or spoilt. The answer alone then marks."""
    with suppress(ValueError):
        if isinstance(rules := json.loads(cell), dict):
            return rules
    return {}


def part_from(label: str, answer: str, cell: str) -> Part:
    """The part as it was set, unless the key's answer has been edited: that has the last word."""
    part = None
    with suppress(ValueError, TypeError, LookupError, AttributeError, ZeroDivisionError):
        rules = read(cell)
        fields = {name: rules[name] for name in (*FIELDS, "symbols") if name in rules}
        fields = {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}
        mistakes = {text: _from_json(wrong) for text, wrong in rules["mistakes"].items()}
        part = Part(label, _from_json(rules["value"]), mistakes, **fields)
    if part and part.key.strip("[]") == answer:
        return part
    if len(letter := answer.strip("() ").lower()) == 1 and letter.isalpha():
        return Part(label, letter, kind="choice", choices=part.choices if part else ())
    edited = Part.from_key(label, answer, part if part and part.kind != "choice" else None)
    return replace(edited, decimals=part.decimals) if part else edited


def _as_json(value: Any) -> Any:
    """An exact number is kept as text, since it may be typed less roughly than a float."""
    if np.ndim(value):
        return [_as_json(each) for each in value]
    value = value.item() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, str | bool):
        return value
    return str(value) if isinstance(value, Rational) else float(value)


def _from_json(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_json(each) for each in value]
    return Fraction(value) if isinstance(value, str) and not value.isalpha() else value
