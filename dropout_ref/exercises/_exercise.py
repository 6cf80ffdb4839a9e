"""An exercise with its numbers chosen: its text, and how an answer to it is marked."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from dropout_ref.exercises._marking import Part, Verdict
from dropout_ref.exercises._parts import check_parts
from dropout_ref.exercises._source import Source, slips_in
from dropout_ref.rate import Rate

if TYPE_CHECKING:
    from dropout_ref.audit import Report

LEVELS = ("Recognition", "Application", "Analysis", "Synthesis", "Mastery")
"""The names of the five levels, from the first to the last.

>>> from dropout_ref.exercises import LEVELS, get
>>> LEVELS[get("2.1").level - 1]
'Application'
"""

UNMARKED = "The proof or explanation is not marked. Compare yours with the rubric."


class Exercise:
    """A question, with a hint and a worked solution in Markdown. :func:`get` makes one.

    Attributes:
        number: Such as ``"2.1"``.
        level: From 1 to 5; see :data:`LEVELS`. It is 0 for an exercise of your own.
        title: A few words of plain text.
        sections: The labels of the book's sections that teach what it needs.
        parts: The answers that are marked. Empty for a proof, a design question or a layer.
        varies: Whether it has fresh numbers.
        givens: The numbers that set up this version.
        file: The path of the file in which it is written.
        digest: For an exercise of your own, a short hash of its file; otherwise empty.
        starter: For a layer to be written, the code to start from; otherwise empty.
        rate_means: For a layer to be written, ``"drop"`` or ``"keep"``; otherwise ``None``.
        audit_terms: For a layer to be written, the arguments with which the auditor judges it.

    Example:
        >>> from dropout_ref import exercises
        >>> exercise = exercises.get("4.1")
        >>> exercise.check("7,2").correct
        True
        >>> print(exercise.check(4.8).message)
        That multiplies by the drop probability. The test pass multiplies by the keep probability.
    """

    def __init__(self, source: Source, givens: dict[str, Any]) -> None:
        self._source, self._values = source, source.work(givens)
        self.audit_terms: dict[str, Any] = dict(getattr(source.module, "LAYER", {}))
        self._scaling = self.audit_terms.pop("scaling", None)
        self.number = source.number
        self.level = int(source.number.partition(".")[0])
        self.title = source.title
        self.sections = source.sections
        self.parts: tuple[Part, ...] = tuple(
            replace(part, symbols=_symbols(self._values)) for part in self._values.get("parts", ())
        )
        self.varies = source.varies
        self.givens = dict(givens)
        self.file, self.digest = str(source.module.__file__), source.digest
        self.starter = source.starter and source.starter + "\n"
        self.rate_means: Literal["drop", "keep"] | None = self.audit_terms.get("rate_means")

    def __repr__(self) -> str:
        return f"<Exercise {self.number}: {self.title}>"

    def _repr_markdown_(self) -> str:
        return f"**Exercise {self.number}: {self.title}**\n\n{self.prompt}"

    @cached_property
    def prompt(self) -> str:
        """The question, followed by any starter code."""
        return self._fill("Prompt") + _fenced("python", self.starter)

    @cached_property
    def hint(self) -> str:
        """A first step, which does not give the answer."""
        return self._fill("Hint")

    @cached_property
    def solution(self) -> str:
        """The working, step by step. With the book's numbers it ends in code to paste."""
        doctest = "" if self._source.is_fresh(self.givens) else self._source.doctest
        return self._fill("Solution") + _fenced("pycon", doctest)

    @cached_property
    def rubric(self) -> str:
        """A list of what a good proof or explanation holds. Empty if none is asked for."""
        return self._fill("Rubric") if "Rubric" in self._source.templates else ""

    def check(self, answer: Any) -> Verdict:
        """Mark an answer.

        Args:
            answer: A number, a sequence or typed text. For several parts, a list with an answer
                for each, a dictionary by label, or text with the values in order. For a layer,
                the function itself.

        Returns:
            The verdict on the marked parts alone. If they are right and a proof or explanation
            is asked for too, the message says that it is not marked.
        """
        if self.rate_means:
            return self._check_layer(answer)
        if not self.parts:
            return Verdict(None, "This one is not marked. Compare yours with the rubric.")
        verdict = check_parts(self.parts, answer)
        if verdict.correct and self.rubric:
            return replace(verdict, message=f"{verdict.message}\n{UNMARKED}")
        return verdict

    def outlines(self) -> dict[str, tuple[str, list[str]]]:
        """Each text by its heading, with a gap for every number, and the numbers that fill them.

        The gap is the character U+E000. Many versions share an outline, which a page stores once.
        """
        return {name: text.outline(self._values) for name, text in self._source.templates.items()}

    def _fill(self, name: str) -> str:
        with slips_in(self.file):
            return self._source.templates[name].fill(self._values)

    def audit(self, layer: Any) -> tuple["Report", Verdict]:
        """For an exercise that asks for a layer: the auditor's report on one, and the mark."""
        from dropout_ref.exercises._layers import mark  # only these few exercises need the auditor

        return mark(layer, self.audit_terms, self._scaling)

    def _check_layer(self, layer: Any) -> Verdict:
        if not callable(layer) and not hasattr(layer, "forward"):
            advice = "Pass the function itself, as in check(layer). Text is not run."
            return Verdict(False, advice, unreadable=True)
        return self.audit(layer)[1]


def _symbols(values: dict[str, Any]) -> dict[str, Any]:
    """The book's usual letters, where the exercise has them and sets no ``symbols`` of its own."""
    usual = {"a": values["a"]} if isinstance(values.get("a"), int) else {}
    if isinstance(rate := values.get("rate"), Rate):
        usual |= {"p": rate.drop, "q": rate.keep}
    return dict(values.get("symbols", usual))


def _fenced(language: str, code: str) -> str:
    return code and f"\n\n```{language}\n{code.strip()}\n```"
