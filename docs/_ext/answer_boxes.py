"""The form under a marked exercise, and everything that its script needs to know.

The package works out each version's text, key, tolerances and messages here, at build time.
"""

import re
from collections.abc import Iterator
from functools import cache
from html import escape, unescape
from itertools import islice
from operator import itemgetter
from typing import Any

from script_data import as_json
from sphinx.highlighting import PygmentsBridge

from dropout_ref import exercises
from dropout_ref.exercises import Exercise, Part, marking_rules
from dropout_ref.exercises.markup import as_html

VERSIONS = 40  # fresh ones of each exercise, where it has that many
SEEDS = 2 * VERSIONS
TEXTS = ("Prompt", "Hint", "Solution")
UNMARKED = "The boxes do not mark your proof or explanation. Use the rubric in the solution."
EARLIER = "Your answers to questions that have changed since"

# The markup that Sphinx and the theme give to the book's own version.
THEME = {
    "<table>": '<div class="table-wrapper"><table class="docutils">',
    "</table>": "</table></div>",
    "<th>": '<th class="head"><p>',
    "</th>": "</p></th>",
    "<td>": "<td><p>",
    "</td>": "</p></td>",
    "<code>": '<code class="literal notranslate">',
    '"math block"': '"math-wrapper"',
}
CODE_BLOCK = re.compile(r'<pre><code class="language-(\w+)">(.*?)</code></pre>', re.DOTALL)


def for_mathjax(tex: str, display: bool) -> str:
    return rf'<div class="math">\[{escape(tex)}\]</div>' if display else rf"\({escape(tex)}\)"


@cache
def themed(markdown: str) -> str:
    html = as_html(markdown, for_mathjax)
    for plain, styled in THEME.items():
        html = html.replace(plain, styled)
    highlight = PygmentsBridge("html").highlight_block
    return CODE_BLOCK.sub(lambda block: highlight(unescape(block[2]), block[1]), html)


def fresh_versions(number: str) -> Iterator[tuple[int, Exercise]]:
    """Versions that differ from the book's and from each other, with the seed of each."""
    book = exercises.get(number)
    seen = {book.prompt}
    for seed in range(SEEDS if book.varies else 0):
        exercise = exercises.get(number, rng=seed)
        if exercise.prompt not in seen:
            seen.add(exercise.prompt)
            yield seed, exercise


@cache
def versions(number: str) -> str:
    """The book's version and then the fresh ones. What they share is stored once."""
    shared: dict[str, tuple[int, object]] = {}

    def stored(item: object) -> int:
        return shared.setdefault(repr(item), (len(shared), item))[0]

    def version(seed: int | None, exercise: Exercise) -> dict[str, Any]:
        # The book's version is on the page. Stored answers know it by its prompt, so that is sent.
        outlines = itemgetter(*TEXTS)(exercise.outlines())[: 1 if seed is None else None]
        texts = [[stored(themed(outline)), numbers] for outline, numbers in outlines]
        rules = [list(map(stored, marking_rules(part).values())) for part in exercise.parts]
        return {"seed": seed, "texts": texts, "parts": rules}

    book = exercises.get(number)
    chosen = [(None, book), *islice(fresh_versions(number), VERSIONS)]
    data = {
        "fields": list(marking_rules(book.parts[0])),
        "versions": [version(*pair) for pair in chosen],
    }
    return as_json(data | {"shared": [item for _, item in shared.values()]})


def box(label: str, anchor: str, feedback: str, wanted: str, name: str = "") -> str:
    return f"""\
<div><label for="{anchor}">{escape(label)}</label>
<input id="{anchor}" type="text" data-name="{escape(name)}" aria-describedby="{feedback}"
 placeholder="{wanted}" autocomplete="off" autocapitalize="off" autocorrect="off"
 spellcheck="false"></div>"""


def field(part: Part, anchor: str) -> str:
    """One box for a part, or one for each of its named values."""
    feedback = f"{anchor}-feedback"
    if part.names:
        boxes = "".join(
            box(name[0].upper() + name[1:], f"{anchor}-{index}", feedback, "a number", name)
            for index, name in enumerate(part.names, 1)
        )
        legend = escape(part.label.partition(" (")[0])
        boxes = f"<fieldset><legend>{legend}</legend>{boxes}</fieldset>"
    else:
        wanted = "a number" if part.size == 1 else f"{part.size} numbers, with commas between"
        boxes = box(part.label, anchor, feedback, "one word" if part.kind == "truth" else wanted)
    return f"""\
<div class="answer-part">{boxes}
<p id="{feedback}" class="answer-feedback" aria-live="polite"></p>
</div>"""


def form(exercise: Exercise, anchor: str) -> str:
    """The form stays hidden unless its script runs."""
    fields = (field(part, f"{anchor}-part-{i}") for i, part in enumerate(exercise.parts, 1))
    unmarked = f'<p class="answer-unmarked">{UNMARKED}</p>' if exercise.rubric else ""
    return f"""\
<form class="answer-box" data-exercise="{exercise.number}"
 aria-label="Your answer to exercise {exercise.number}" hidden>
{"".join(fields)}
<div class="answer-buttons">
<button type="submit">Check</button>
<button type="button" name="fresh">Try new numbers</button>
<button type="button" name="book" hidden>Original numbers</button>
<label hidden>Version <select name="tried" autocomplete="off"></select></label>
</div>
{unmarked}
<p class="answer-version" aria-live="polite"></p>
<details class="answer-earlier" hidden><summary>{EARLIER}</summary><ul></ul></details>
<script type="application/json">{versions(exercise.number)}</script>
</form>"""
