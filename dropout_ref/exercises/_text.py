"""Fill the slots in an exercise's text.

A slot is ``<<shown = name>>`` or ``<<shown = name:style>>``. The name, which may go on with
``.attribute`` or ``[index]``, is a variable of the exercise's ``work`` function. ``shown`` pins
what the book's own numbers must give, as on any page of the book. ``<<name>>`` is for words.

======== ================================================================
Style    Shows
======== ================================================================
(none)   a short exact decimal or else a fraction; a float to four places
fraction a fraction, even where a decimal is exact
both     as with no style, then the decimals of any fraction
percent  a percentage
factor   as with no style, but in brackets if negative
======== ================================================================
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from operator import add
from string import Formatter
from typing import Any, NamedTuple

import numpy as np

from dropout_ref.exercises.numerals import agrees, as_tex, as_text, plain

SLOT = re.compile(r"<<(?:([^<>]+?) = )?([\w.\[\]]+)(?::(\w+))?>>")
STYLES = ("", "fraction", "both", "percent", "factor")
# Code comes first, so that a dollar sign inside it is left alone.
CODE_OR_MATHS = re.compile(r"(`+).*?\1|(?<!\\)(\$\$?)([^$]+)\2", re.DOTALL)
GAP = "\ue000"  # a character that Unicode leaves for private use


class Slot(NamedTuple):
    pin: str | None
    name: str
    style: str
    in_maths: bool

    def value(self, values: Mapping[str, Any]) -> Any:
        try:
            return Formatter().get_field(self.name, (), values)[0]
        except (LookupError, AttributeError, TypeError):
            raise ValueError(f"Define {self.name} in work, or fix the slot's name") from None

    def typeset(self, value: Any) -> str:
        text = spell(value, self.style)
        text = r" \approx ".join(map(as_tex, text.split(" ≈ "))) if self.in_maths else as_text(text)
        return f"({text})" if self.style == "factor" and value < 0 else text

    def is_pinned(self, value: Any) -> bool:
        if isinstance(value, str | bool):
            return self.pin in (None, str(value))
        return bool(self.pin and all(agrees(each, plain(value)) for each in self.pin.split(" ≈ ")))


class Template:
    def __init__(self, text: str) -> None:
        self.literals = SLOT.split(text)[::4]
        maths = [range(*match.span()) for match in CODE_OR_MATHS.finditer(text) if match[2]]
        self.slots = [
            Slot(match[1], match[2], match[3] or "", any(match.start() in span for span in maths))
            for match in SLOT.finditer(text)
        ]
        if found := re.search(r".*(<<|(?<!>)>>(?!>)).*", SLOT.sub("…", text)):
            raise ValueError(f"A slot must read <<shown = name>>. Fix the one in {found[0]!r}")
        if found := re.search(r".*(?<!\\)\$.*", CODE_OR_MATHS.sub("…", text)):
            raise ValueError(f"A $ has no partner. Look at or before {found[0]!r}")
        if unknown := {slot.style for slot in self.slots}.difference(STYLES):
            raise ValueError(f"Change the style {min(unknown)!r} to one of {', '.join(STYLES[1:])}")

    def outline(self, values: Mapping[str, Any]) -> tuple[str, list[str]]:
        """The text with a ``GAP`` for each number, and those numbers. Many versions share one."""
        text, numbers = self.literals[0], []
        for slot, literal in zip(self.slots, self.literals[1:], strict=True):
            if isinstance(value := slot.value(values), str):
                text += value + literal
            else:
                text += GAP + literal
                numbers.append(slot.typeset(value))
        return text, numbers

    def fill(self, values: Mapping[str, Any]) -> str:
        text, numbers = self.outline(values)
        return "".join(map(add, text.split(GAP), [*numbers, ""]))

    def broken_pins(self, values: Mapping[str, Any], optional: bool = False) -> list[str]:
        """Say where the book's numbers do not give what the author wrote."""
        return [
            f"{slot.name} is {spell(value, slot.style)}, but the text pins {slot.pin or 'nothing'}"
            for slot in self.slots
            if (slot.pin or not optional) and not slot.is_pinned(value := slot.value(values))
        ]


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def decimal_places(number: Any) -> int | None:
    """How many places write a fraction exactly, if four or fewer do."""
    if not isinstance(number, Fraction):
        return None
    return next((places for places in range(5) if 10**places % number.denominator == 0), None)


def spell(value: Any, style: str = "") -> str:
    """Write a value as plain text."""
    if is_list(value):
        if style == "both" and "/" in (text := spell(value)):
            return f"{text} ≈ [{', '.join(map(_rounded, value))}]"
        return f"[{', '.join(spell(item, style) for item in value)}]"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, str | bool):
        return str(value)
    if style == "percent":
        return spell(100 * value) + "%"
    if isinstance(value, float):
        text = f"{round(value, 10):.6g}" if style == "key" else f"{round(value, 10):.4f}"
    elif style != "fraction" and (places := decimal_places(value)):
        text = f"{float(value):.{places}f}"
    else:
        text = str(value)
    return f"{text} ≈ {_rounded(value)}" if style == "both" and "/" in text else text


def _rounded(number: Any) -> str:
    """Two decimals, or three significant figures if that is more."""
    if "/" not in (text := spell(number)):
        return text
    places = max(2, 2 - int(np.floor(np.log10(abs(float(number))))))
    return f"{float(number):.{places}f}"
