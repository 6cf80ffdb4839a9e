"""The book uses the field's terms, and no idioms that a reader may have to look up."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    path
    for path in sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/[!_]*/**/*.md")])
    if "node_modules" not in path.parts
]
EXERCISES = sorted(ROOT.glob("dropout_ref/exercises/_bank/e*.py"))

# What to write, and the pattern that it replaces. Some words have a right use too, such as
# "by chance" or "the length of a sequence", so only their usual wrong phrases are here.
REPLACED = {
    "uncertainty": r"doubts?",
    "reconstruct": r"redraw\w*|redrew",
    "rotate": r"turn(s|ed|ing)? (a|the) digits?|turned digits?",
    "ablate": r"silenc(e|es|ed|ing)",
    "norm": r"(squared|column) lengths?|lengths? of (the|each|its) (columns?|weights)",
    "probability": r"(?<!by )(?<!than )chances?",
    "logit": r"(class|final|output|attention) scores?",
    "penalty or cost": r"prices?",
    "KL divergence": r"surprise",
    "minibatch": r"(each|every|per|one|whole) batch(?! (norm|axis|size|dimension))|mini-batch(es)?",
    "scale factor": r"(the|same) gain(?= MATHS)|mask and (the same )?gain",
    "fix": r"mend(s|ed|ing)?",
    "mistake": r"slips?",
    "memorise": r"by heart",
    "choose": r"crown(s|ed)?",
    "do not change": r"leaves? (it|them) be",
    "minus": r"MATHS less MATHS",
    "note that": r"mind (too )?that",
    "again": r"afresh|anew",
    "almost": r"all but(?! (one|two|the)\b)",
}

NOT_PROSE = [
    # A cell's code, but not the caption and alt text above it
    (r"(?ms)^```\{code-cell\}[^\n]*\n(---\n.*?\n---\n)?.*?^```$", r"\1"),
    (r"(?ms)^( *`{3,})(\w+|\{(code-block|doctest)\}).*?^\1$", ""),
    (r"(?m)^\(\S+\)=$|^ *:?(label|name|see): \S+$", ""),
    (r"\{\w+\}`([^`<]*)<[\w.-]+>`", r"\1"),  # a link's text is prose, and its target is not
    (r"(?<!`)`[^`]+`(?!`)|<<.*?>>", "CODE"),
    (r"\$\$[^$]*\$\$|\$[^$]*\$", "MATHS"),
    (r"\s+", " "),
]


def faults(text):
    for pattern, replacement in NOT_PROSE:
        text = re.sub(pattern, replacement, text)
    return [
        f'"{match[0]}": write "{better}"'
        for better, pattern in REPLACED.items()
        for match in re.finditer(rf"\b({pattern})\b", text, re.IGNORECASE)
    ]


def faults_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".py":
        text = ast.get_docstring(ast.parse(text))
    if path.name == "notation.md":  # the glossary gives other spellings, in italics
        text = re.sub(r"\*[^*\n]+\*", "", text)
    return faults(text)


def test_no_page_or_exercise_uses_a_replaced_word():
    assert len(PAGES) > 30
    assert len(EXERCISES) > 30
    found = {path.name: faults_of(path) for path in PAGES + EXERCISES}
    assert {name: words for name, words in found.items() if words} == {}


@pytest.mark.parametrize(
    "text",
    [
        "It learns them by\nheart.",
        "Take $a$ less $b$.",
        "See {ref}`how to mend it <label>`.",
        "```{code-cell} python\n---\ncaption: The chance of a mask\n---\nx = 1\n```",
        "```python\nx = 1\n```\nMend it.\n```python\ny = 2\n```",
        "```{note}\nOne mask for each batch.\n```",
    ],
)
def test_a_replaced_word_is_found_in_any_prose(text):
    assert len(faults(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "We recommend one batch normalisation layer, found by chance.",
        "(mask-chance)=\nSee {ref}`this <mask-chance>`, and `chance`.",
        "```{code-cell} python\n:tags: [sampled]\nchance = 1\n```",
    ],
)
def test_code_labels_and_right_uses_pass(text):
    assert faults(text) == []
