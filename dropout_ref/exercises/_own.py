"""An instructor's own exercises, in a folder of theirs. See :ref:`own-exercises`.

They are numbered 0.1, 0.2 and so on. The book has no level 0, and never will.
"""

import hashlib
import math
import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from dropout_ref.exercises._choices import LETTERS, plain
from dropout_ref.exercises._judging import Target
from dropout_ref.exercises._marking import Part
from dropout_ref.exercises._source import Source, slips_in, split_sections
from dropout_ref.exercises._text import CODE_OR_MATHS, SLOT, Slot, Template, decimal_places, spell

HEADINGS = ("Answer", "Hint", "Solution", "Rubric", "Doctest")
FILE_NAME = re.compile(r"0*([1-9]\d{0,2})(?:[-_ ]+\D.*)?\.(?:md|py)", re.IGNORECASE)
CHOICE = re.compile(r"(?:[-*+]|\(?\w{1,2}[.)])? *\[ *([xX]?) *\] +(\S.*)")
SETTING = re.compile(r"(?im)^(read|shuffle): *(.*)\n?")
GIVEN_AWAY = re.compile(r"(?im)^\W*(?:(?:correct|right) )?(?:answer|solution|correct)\W*:\W*\w.*")
BY_PLACE = re.compile(
    r"(?i)\b(?:the (?:above|below)|[a-e]\)? (?:and|or|nor) \(?[a-e])\b|(?<!\w)\([a-e]\)"
)
CODE_OR_COMMENT = re.compile(r"((`+).*?\2)|<!--.*?-->", re.DOTALL)
ROUNDED = r"\.\d\d|\d\d\.\d"  # with as many decimals as a rounded answer must have
ORDER = "order of the choices"  # among the givens, where it can be no argument's name


class Choice(NamedTuple):
    text: Template
    is_right: bool
    why_not: Template


class OwnSource(Source):
    """As an exercise of the book, but it needs no code, hint, solution or pinned numbers."""

    def read(self, docstring: str) -> tuple[str, str, dict[str, str]]:
        opening, texts = split_sections(_as_meant(docstring), HEADINGS)
        if not (found := re.fullmatch(r"# +(.+)\n(?s:(.*))", opening)):
            raise ValueError("Start with a line '# Title', and put the question under it")
        settings = {name.lower(): text.lower() for name, text in SETTING.findall(found[2])}
        question, self.choices = _split_choices(SETTING.sub("", found[2]))
        if line := GIVEN_AWAY.search(question):
            raise ValueError(
                f"The sheet would show {line[0]!r}. Put it under ## Answer or ## Solution, or "
                "write the choices as '- [ ] wrong' and '- [x] right'"
            )
        if settings.get("shuffle", "no") not in ("yes", "no", "true", "false"):
            raise ValueError("Write 'Shuffle: yes', or leave that line out")
        self.shuffles = settings.get("shuffle") in ("yes", "true")
        if self.shuffles and (words := BY_PLACE.search("\n".join([found[2], *texts.values()]))):
            raise ValueError(f"Once shuffled, {words[0]!r} is wrong. Reword it, or do not shuffle")
        self.varies |= self.shuffles
        if hasattr(self.module, "draw") and not self.book:
            self.book = self.draw(Random(0))
        self.answers = texts.pop("Answer", "")
        prompt = question + "\n\n<<choices>>" * bool(self.choices)
        return (
            found[1],
            settings.get("read", ""),
            {"Prompt": prompt, "Hint": "", "Solution": ""} | texts,
        )

    def check(self, values: dict[str, Any]) -> None:
        parts = values["parts"]
        if not parts and "Rubric" not in self.templates:
            raise ValueError(
                "Nothing marks it. Add choices as '- [ ] wrong' and '- [x] right', a ## Answer, "
                "or a ## Rubric. In Python, you may set `parts` in work"
            )
        if len({part.label.lower() for part in parts}) < len(parts):
            raise ValueError("Give each answer a label of its own, as in 'Mean: 2'")
        if len(parts) > 1 and any(part.kind == "choice" for part in parts):
            raise ValueError("Choices take no other answer. Make that an exercise of its own")
        if not self.varies and not all(part.is_fair() for part in parts):
            raise ValueError("Two choices, or a mistake and its answer, are the same. Change one")
        for part in parts:
            if not part.check(f"({part.value})" if part.kind == "choice" else part.value):
                raise ValueError(f"Give {part.label!r} a value that fits its kind, {part.kind}")
        for template in self.templates.values():
            template.fill(values)  # which fails if a slot names nothing
            if faults := template.broken_pins(values, optional=True):
                raise ValueError(faults[0])

    def draw(self, dice: Random) -> dict[str, Any]:
        givens = super().draw(dice) if hasattr(self.module, "draw") else dict(self.book)
        places = range(len(self.choices))
        return givens | ({ORDER: dice.sample(places, len(places))} if self.shuffles else {})

    def is_fresh(self, givens: dict[str, Any]) -> bool:
        return True  # no version is in print

    def work(self, givens: dict[str, Any]) -> dict[str, Any]:
        arguments = dict(givens)
        order = arguments.pop(ORDER, range(len(self.choices)))
        values = {
            name: _exact(value) for name, value in (arguments | super().work(arguments)).items()
        }
        with slips_in(self.module.__file__):
            parts = values.get("parts", [])
            if not isinstance(parts, list) or not all(isinstance(part, Part) for part in parts):
                raise ValueError("Make `parts` a list, as in [Part('Mean', mean)]")
            lines = SLOT.sub(lambda slot: _in_full(slot[2], values), self.answers).splitlines()
            parts = [*parts, *map(_answer, filter(None, lines))]
            if self.choices:
                part = _choice([self.choices[place] for place in order], values)
                lettered = zip(LETTERS, part.choices, strict=False)
                values["choices"] = "\n\n".join(
                    f"**({letter})** {text}" for letter, text in lettered
                )
                parts.append(part)
        return values | {"parts": parts}


def _as_meant(text: str) -> str:
    """Leave out the comments, as a Markdown preview does, and take no prices for a formula."""
    text = CODE_OR_COMMENT.sub(lambda found: found[1] or "", text)
    if "<!--" in CODE_OR_COMMENT.sub("", text):
        raise ValueError("End each comment with -->, or the sheet would show it")
    for found in CODE_OR_MATHS.finditer(text):
        if found[2] == "$" and found[3][0].isdigit() and text[found.end() :][:1].isdigit():
            raise ValueError(f"{found[0]!r} would be a formula. Write \\$ for a dollar sign")
    return text


def _split_choices(text: str) -> tuple[str, list[Choice]]:
    """The question, and the choices that end it. Under a choice, ``>`` starts its feedback."""
    question: list[str] = []
    found: list[tuple[str, list[str], list[str]]] = []
    for line in text.splitlines():
        if match := CHOICE.fullmatch(line.strip()):
            found.append((match[1], [match[2]], []))
        elif not found:
            question.append(line)
        elif line.lstrip().startswith(">") or (found[-1][2] and line.startswith(" ")):
            found[-1][2].append(line.strip("> "))
        elif line.startswith(" ") and not re.match(r" *[-*+] ", line):
            found[-1][1].append(line.strip())
        elif line:
            raise ValueError(
                f"The choices must end the question. Start {line!r} with '- [ ]', indent it, "
                "move it above them, or put it under ## Solution"
            )
    if not "".join(question).strip():
        raise ValueError("Put the question under the title")
    if found and not 2 <= len(found) <= len(LETTERS):
        raise ValueError(f"Give from 2 to {len(LETTERS)} choices, and start each with '- [ ]'")
    if found and (right := sum(bool(tick) for tick, _, _ in found)) != 1:
        raise ValueError(f"Mark one choice as right, with '- [x]'. There are {right} now")
    choices = [
        Choice(Template(" ".join(words)), bool(tick), Template(" ".join(why_not)))
        for tick, words, why_not in found
    ]
    return "\n".join(question).strip(), choices


def _choice(choices: list[Choice], values: dict[str, Any]) -> Part:
    texts, mistakes = [], {}
    for letter, choice in zip(LETTERS, choices, strict=False):
        texts.append(choice.text.fill(values))
        if choice.is_right:
            right = letter
        else:
            why_not = plain(choice.why_not.fill(values))
            mistakes[f"“{plain(texts[-1])}” is not the answer. {why_not}".strip()] = letter
    return Part("Choice", right, mistakes, "choice", choices=tuple(texts))


def _answer(line: str) -> Part:
    """A line such as ``Scale: 4/3``. It is read as a key is."""
    label, _, key = (text.strip() for text in line.replace("−", "-").rpartition(":"))
    key = {"yes": "true", "no": "false"}.get(key.lower(), key)
    try:
        if re.search(r"\d,\d", key) or re.search(r"\d:\d", line):
            raise ValueError(key)  # a list, a decimal comma, thousands or a ratio: who can tell?
        part = Part.from_key(label.lstrip("-* ") or "Answer", key)
    except ValueError:
        raise ValueError(
            f"Cannot read {line!r} under ## Answer. Write it like 'Share: 0.7', 'Scale: 4/3', "
            "'Output: 2, 0, 6' or 'Is it biased: no'. For a letter, use '- [x]' in the question"
        ) from None
    rounded = re.findall(r"\d*\.\d*[1-9]\d*", key)
    if not rounded or not re.search(ROUNDED, key) or "e" in key:
        return replace(part, decimals=None)
    # Since 1.33 may stand for 4/3, whatever rounds to the same under the usual rule is right.
    decimals = round(-math.log10(min(Target.of(number).needed for number in rounded)))
    return replace(part, value=np.array(part.value, float).tolist(), decimals=decimals)


def _in_full(name: str, values: dict[str, Any]) -> str:
    """A slot as an answer. A float keeps its digits, since the marker goes by them."""
    items = np.ravel(np.array(Slot(None, name, "", False).value(values), object))
    return ", ".join(f"{each:.15g}" if isinstance(each, float) else spell(each) for each in items)


def _exact(value: Any) -> Any:
    """A float that is a short decimal becomes one, so that a slot shows 0.3 and not 0.3000."""
    if isinstance(value, list):
        return list(map(_exact, value))
    if isinstance(value, float) and abs(value) < 1e9:
        exact = Fraction(f"{value:.13g}")
        return value if decimal_places(exact) is None else exact
    return value


def files(folder: str | Path) -> dict[str, Path]:
    """Exercise 0.3 is in the file whose name starts with 3."""
    path = Path(folder).expanduser()
    if folder == "" or not path.is_dir():
        raise ValueError(f"'{folder}' is not a folder. Name the one that holds your exercises.")
    found: dict[int, Path] = {}
    for file in sorted(path.iterdir()):
        is_meant = file.suffix.lower() in (".md", ".py") or re.match(r"\d.*[^~]$", file.name)
        if not is_meant or file.is_dir() or re.match(r"[._]|readme", file.name.lower()):
            continue
        with slips_in(str(file)):
            if not (name := FILE_NAME.fullmatch(file.name)):
                raise ValueError("Name it like 1_topic.md or 2_topic.py, or start its name with _")
            if (other := found.setdefault(int(name[1]), file)) != file:
                raise ValueError(f"Renumber it or {other.name}, which has the same number")
    if not found:
        raise ValueError(f"{folder} holds no exercises. Name their files like 1_topic.md.")
    return {f"0.{place}": file for place, file in sorted(found.items())}


def load(number: str, file: Path) -> OwnSource:
    """A Python file is run, and run again only once it has changed."""
    try:
        return _load(number, file, file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{file}: Save it as plain text in UTF-8.") from None


@lru_cache(maxsize=256)
def _load(number: str, file: Path, text: str) -> OwnSource:
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    if file.suffix.lower() == ".md":
        module.__doc__ = text.expandtabs(4)
    else:
        with slips_in(str(file)):
            exec(compile(text, str(file), "exec"), vars(module))
    return OwnSource(number, module, hashlib.sha256(text.encode()).hexdigest()[:8])
