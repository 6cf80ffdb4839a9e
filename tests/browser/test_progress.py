"""What the browser keeps of a reader's work. Chromium gives all ``file://`` pages one storage."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dropout_ref import exercises
from tests.browser.test_answers import on_show, open_exercise

SAMPLE = Path(__file__).parents[1] / "released" / "progress.json"
KEY = "dropout-book/progress/1/"
MARKUP = "<img src=x onerror=alert(1)>"
NOT_OURS = (
    r"(?s)<link [^>]*>|<script>.*?</script>|<aside.*?</aside>|<svg.*?</svg>"
    r'|<script [^>]*src="(?![^"]*/(?:progress|marking|answers|overview)\.js)[^>]*></script>'
)
BLOCK = """for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, { get() { throw new Error("blocked"); } });"""
FILL = """for (let size = 1 << 22, n = 0; size; n++)
  try { localStorage.setItem(n, "x".repeat(size)); } catch { size >>= 1; }"""


@pytest.fixture(scope="module")
def bare(html, tmp_path_factory):
    """The exercises' pages without the theme and MathJax, which take most of a page's time."""
    folder = tmp_path_factory.mktemp("bare")
    (folder / "exercises").mkdir()
    for name in ("index", "recognition", "application", "mastery"):
        text = (html / "exercises" / f"{name}.html").read_text(encoding="utf-8")
        text = re.sub(NOT_OURS, "", text).replace("../_static", (html / "_static").as_uri())
        (folder / "exercises" / f"{name}.html").write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context() as context:
        context.add_init_script("Math.random = () => 0.5")
        yield context


@pytest.fixture(scope="module")
def first_tab(context):
    return context.new_page()


@pytest.fixture
def page(context, first_tab):
    """A tab is slow to start, so the tests share one, with its storage emptied."""
    errors = []

    def record(event):
        errors.append(event.error)

    context.on("weberror", record)
    yield first_tab
    context.remove_listener("weberror", record)
    for other in context.pages[1:]:
        other.close()
    first_tab.evaluate("localStorage.clear(), sessionStorage.clear()")
    assert not errors


class Box:
    """Exercise 1.1, or another, on whatever page is open."""

    def __init__(self, page, number="1.1"):
        self.section = page.locator(f"#exercise-{number.replace('.', '-')}")
        self.inputs = self.section.locator(".answer-part input")
        self.feedback = self.section.locator(".answer-feedback")
        self.prompt = self.section.locator(".exercise-prompt")
        self.state = self.section.locator(".exercise-state")
        self.earlier = self.section.locator(".answer-earlier")
        self.tick = self.section.get_by_role("checkbox")

    def answer(self, *texts):
        for index, text in enumerate(texts):
            self.inputs.nth(index).fill(text)
        self.inputs.first.press("Enter")

    def new_numbers(self):
        self.section.locator("[name=fresh]").dispatch_event("click")
        return on_show(self.section)

    def go_to(self, version):
        self.section.get_by_label("Version").select_option(label=version)

    def shows(self, text, feedback=""):
        expect(self.inputs.first).to_have_value(text)
        expect(self.feedback.first).to_have_text(feedback)


def opened(page, bare, number="1.1"):
    open_exercise(page, bare, number)
    return Box(page, number)


def front_page(page, bare):
    page.goto((bare / "exercises" / "index.html").as_uri())
    return page.get_by_role("group", name="Your progress")


def states(overview):
    pairs = overview.locator("li a").evaluate_all(
        "links => links.map(({ dataset }) => [dataset.exercise, dataset.state])"
    )
    return {number: state for number, state in pairs if state}


def store(page, items):
    page.evaluate("items => Object.assign(localStorage, items) && null", items)


def test_answers_verdicts_and_versions_survive_a_reload_and_back(page, bare):
    box, unchecked, wrong = opened(page, bare), Box(page, "1.3"), Box(page, "1.5")
    fresh = box.new_numbers()
    box.answer(fresh.parts[0].key)
    unchecked.inputs.nth(1).fill("3 %")
    wrong.answer("400")
    question = box.prompt.inner_text()
    for leave_and_return in (page.reload, lambda: (front_page(page, bare), page.go_back())):
        leave_and_return()
        box.shows(fresh.parts[0].key, "Correct.")
        assert box.prompt.inner_text() == question
        unchecked.shows("")
        expect(unchecked.inputs.nth(1)).to_have_value("3 %")
        wrong.shows("400", re.compile("shares one mask"))


def test_new_numbers_destroy_nothing(page, bare):
    box = opened(page, bare)
    box.answer("0.7")
    first = box.new_numbers()
    box.shows("")
    box.inputs.fill("half done")
    box.new_numbers()
    page.reload()
    expect(box.state).to_have_text("solved")
    box.go_to("New numbers 1")
    box.shows("half done")
    assert on_show(box.section).prompt == first.prompt
    box.go_to("Original numbers, right")
    box.shows("0.7", "Correct.")
    few = Box(page, "1.2")
    assert len({few.new_numbers().prompt for _ in range(8)}) == 8


def test_two_tabs_keep_each_others_work(page, bare):
    one, two = opened(page, bare, "1.5"), opened(page.context.new_page(), bare, "1.5")
    one.inputs.first.fill("1600")
    two.shows("1600")
    two.inputs.nth(1).fill("64")
    fresh = two.new_numbers()
    two.inputs.first.fill("two's")
    expect(one.section.get_by_label("Version")).to_be_visible()
    one.shows("1600")  # its question does not change under the reader's hands
    one.inputs.nth(2).fill("4")
    one.answer()
    expect(two.state).to_have_text("solved")
    for box in (one, two):
        box.section.page.reload()
    expect(one.feedback).to_have_text(["Correct."] * 3)
    two.shows("two's")
    assert on_show(two.section).prompt == fresh.prompt


def test_a_chapter_and_a_level_share_an_exercise_with_its_maths_typeset(page, bare, html):
    box = opened(page, bare, "2.1")
    key = box.new_numbers().parts[0].key
    box.answer(key)
    page.goto((html / "theory" / "mask.html").as_uri())
    box.shows(key, "Correct.")
    assert on_show(box.section).parts[0].key == key
    for version in ("New numbers 1, right", "Original numbers"):
        box.go_to(version)
        expect(box.prompt.locator(".math mjx-container")).to_have_count(3, timeout=60_000)


def test_a_page_that_waited_in_the_history_catches_up(page, bare):
    """Playwright turns that cache off, so the page is changed behind its back, and then woken."""
    box = opened(page, bare)
    key = box.new_numbers().parts[0].key
    box.answer(key)
    later = page.evaluate("({ ...localStorage })")
    page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.reload()
    store(page, later)
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    box.shows(key, "Correct.")


def open_edition(page, bare, folder, change):
    """The first level's page, at another address, with a change to the versions of 1.1."""
    source = bare / "exercises" / "recognition.html"
    text = source.read_text(encoding="utf-8")
    old = re.search(r'(?s)data-exercise="1.1".*?application/json">(.*?)</script>', text)[1]
    change(data := json.loads(old))
    text = text.replace(old, json.dumps(data).replace("<", r"\u003c"))
    (folder / "edition.html").write_text(text, encoding="utf-8")
    page.goto((folder / "edition.html").as_uri())


def test_a_new_edition(page, bare, tmp_path):
    box = opened(page, bare)
    fresh = box.new_numbers()
    box.answer(key := fresh.parts[0].key)
    question = box.prompt.inner_text()
    place = int(box.section.get_by_label("Version").input_value())

    def reordered_and_added(data):
        book, *others = data["versions"]
        added = {**book, "texts": [[others[0]["texts"][0][0], ["0.123"]]] * 3}
        data["versions"] = [book, *(each | {"seed": 0} for each in [added, *others[::-1]])]

    def reworded(data):
        data["versions"][1:] = [data["versions"][place]]
        outline = data["versions"][1]["texts"][0][0]
        data["shared"][outline] = data["shared"][outline].replace("is built", "is made")

    def other_numbers(data):
        data["versions"][place]["texts"][0][1] = ["0.123"]
        data["versions"][1:] = [data["versions"][place]]

    def other_key(data):
        data["shared"][data["versions"][place]["parts"][0][data["fields"].index("key")]][0][0] = 2

    for change, words in [(reordered_and_added, "is built"), (reworded, "is made")]:
        open_edition(page, bare, tmp_path, change)
        box.shows(key, "Correct.")
        assert box.prompt.inner_text() == question.replace("is built", words)
        expect(box.earlier).to_be_hidden()
    for change in (other_numbers, other_key):
        page.evaluate("sessionStorage.clear()")
        open_edition(page, bare, tmp_path, change)
        box.shows("")
        box.new_numbers()
        box.shows("")
        expect(box.state).to_have_text("solved")
        expect(box.earlier.locator("li")).to_have_text(f"{question}Share kept: {key} (right)")
    opened(page, bare).go_to("New numbers 1, right")
    box.shows(key, "Correct.")


def test_proofs_are_ticked_off_and_the_front_page_leads_on(page, bare):
    expect(front_page(page, bare)).to_contain_text("Next: Exercise 1.1")
    opened(page, bare, "1.6").tick.check()
    Box(page).answer("0.3")
    both = opened(page, bare, "5.1")
    both.answer(*(part.key for part in exercises.get("5.1").parts))
    overview = front_page(page, bare)
    assert states(overview) == {"1.1": "started", "1.6": "solved", "5.1": "started"}
    overview.locator(".overview-next a").click()
    expect(page).to_have_url(re.compile("mastery.html#exercise-5-1$"))
    both.tick.check()
    expect(opened(page, bare, "1.6").tick).to_be_checked()
    expect(front_page(page, bare)).to_contain_text(f"solved 2 of {len(exercises.numbers())}")
    expect(overview).to_contain_text("Next: Exercise 5.2")


def test_clearing_asks_first_and_leaves_all_else(page, bare):
    box = opened(page.context.new_page(), bare)
    box.answer("0.7")
    overview = front_page(page, bare)
    others = {"/practice/playground.html#exercise-2-8": "code", "dropout-book": "another site's"}
    store(page, others)
    for reply, left in [("dismiss", {"1.1": "solved"}), ("accept", {})]:
        page.once("dialog", lambda dialog, reply=reply: getattr(dialog, reply)())
        overview.get_by_role("button", name="Clear my progress").click()
        assert states(overview) == left
    box.shows("")
    assert page.evaluate("({ ...localStorage })").items() >= others.items()
    assert not [key for key in page.evaluate("Object.keys(localStorage)") if KEY in key]


@pytest.mark.parametrize("script", [BLOCK, FILL], ids=["blocked", "full"])
def test_without_storage(page, bare, script):
    page.goto((bare / "exercises" / "index.html").as_uri())  # so that its storage can be emptied
    page = page.context.new_page()
    page.add_init_script(script)
    box = opened(page, bare)
    box.answer("0.7")
    box.shows("0.7", "Correct.")
    expect(box.section).to_contain_text("will not store your work")
    box.answer(box.new_numbers().parts[0].key)
    expect(box.feedback).to_have_text("Correct.")
    box.go_to("Original numbers, right")
    box.shows("0.7", "Correct.")
    expect(front_page(page, bare)).to_be_visible(visible=script == FILL)


def test_junk_is_ignored_and_stored_text_stays_text(page, bare):
    part = {"label": MARKUP, "typed": [MARKUP], "outcome": "constructor"}
    attempt = {"question": MARKUP, "key": "", "parts": [part]}
    broken = [None, 7, attempt | {"parts": [None]}, attempt | {"parts": [part | {"typed": [1]}]}]
    junk = ["{", "null", '"text"', '{"attempts": 3, "shown": "length", "ticked": "no"}']
    junk += [json.dumps({"attempts": [*broken, attempt], "shown": 99, "time": []})]
    overview = front_page(page, bare)
    store(page, {f"{KEY}1.{place}": text for place, text in enumerate(junk, 1)})
    page.reload()
    assert states(overview) == {"1.5": "started"}
    box = opened(page, bare)
    box.answer(MARKUP)
    page.reload()
    box.shows(MARKUP, re.compile("“<”"))
    expect(Box(page, "1.5").earlier.locator("li")).to_have_text(f"{MARKUP}{MARKUP}: {MARKUP}")
    assert page.locator(".exercise img").count() == 0


def test_progress_in_the_released_format_opens_whole(page, bare):
    """A question may change, and then its answers are among the earlier ones."""
    stored = json.loads(SAMPLE.read_text(encoding="utf-8"))
    overview = front_page(page, bare)
    store(page, stored)
    page.reload()
    assert states(overview) == {"1.1": "solved", "1.3": "started", "1.6": "solved"}
    opened(page, bare)
    for number, answers in [("1.1", ["70 %", "not sure, é <b>"]), ("1.3", ["12%", "8%", "yes"])]:
        box = Box(page, number)
        found, picker = box.earlier.text_content(), box.section.locator("select")
        for index in range(picker.locator("option").count()):
            picker.select_option(index=index, force=True)
            found += str(box.inputs.evaluate_all("inputs => inputs.map(({ value }) => value)"))
        assert all(answer in found for answer in answers)
