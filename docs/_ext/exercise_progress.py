"""Where a reader's progress shows: under each exercise, and all together on their front page."""

from html import escape

from dropout_ref import exercises
from dropout_ref.exercises import LEVELS, Exercise

RUBRIC_TICK = "I have written my proof or explanation, and checked it against the rubric"
LAYER_TICK = "My layer has passed the auditor"


def anchor_of(number: str) -> str:
    return f"exercise-{number.replace('.', '-')}"


def tick_of(exercise: Exercise) -> str:
    """What the reader may tick off, since no box marks it."""
    return LAYER_TICK if exercise.starter else exercise.rubric and RUBRIC_TICK


def attributes(exercise: Exercise) -> str:
    """What ``progress.js`` needs in order to say whether an exercise is solved."""
    needs = ["answers"] * bool(exercise.parts) + ["tick"] * bool(tick_of(exercise))
    return f'data-exercise="{exercise.number}" data-needs="{" ".join(needs)}"'


def panel(exercise: Exercise) -> str:
    """Like the overview, it stays hidden unless its script runs."""
    words = tick_of(exercise)
    tick = words and f'<label><input type="checkbox" autocomplete="off">{words}</label>'
    message = '<p aria-live="polite"></p>'
    return f'<div class="exercise-progress" {attributes(exercise)} hidden>{tick}{message}</div>'


def link(exercise: Exercise) -> str:
    address = f"{LEVELS[exercise.level - 1].lower()}.html#{anchor_of(exercise.number)}"
    title = escape(f"Exercise {exercise.number}: {exercise.title}")
    return f'<a href="{address}" title="{title}" {attributes(exercise)}>{exercise.number}</a>'


def overview() -> str:
    """For a page in the same folder as those of the levels."""
    everything = [exercises.get(number) for number in exercises.numbers()]
    levels = ""
    for level, name in enumerate(LEVELS, 1):
        items = "".join(f"<li>{link(each)}</li>" for each in everything if each.level == level)
        levels += f'<div class="overview-level"><p>{name} <span></span></p><ul>{items}</ul></div>\n'
    return f"""\
<div class="overview" role="group" aria-label="Your progress" hidden>
<p class="overview-total" aria-live="polite"></p>
<p class="overview-next">Next: <a href="#">the first exercise</a></p>
{levels}<div class="overview-foot">
<p><span data-state="solved">solved</span> <span data-state="started">started</span></p>
<button type="button">Clear my progress</button>
</div>
</div>"""
