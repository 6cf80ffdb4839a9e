"""The auditor in the browser. Python is slow to start, so the tests that need it share one page."""

import re

import pytest
from playwright.sync_api import expect

from dropout_ref import exercises

PAGE = "practice/playground.html"
PATIENCE = 120_000  # milliseconds, for a busy machine
MARKUP = "<img src=x onerror=alert(1)>"
OTHER_VERSION = "Show the version from another tab"
FIXED_SHAPE = """
class Dropout:
    def __init__(self, p):
        self.p = p

    def forward(self, x, train):
        return x * (np.random.rand(32, 32) >= self.p) / (1 - self.p) if train else x

def main():
    pass
"""


class Playground:
    def __init__(self, page, site_url):
        self.page, self.requests = page, []
        page.context.on("request", lambda request: self.requests.append(request.url))
        page.goto(site_url + PAGE)
        self.picker = page.get_by_label("Start from")
        self.code = page.get_by_role("textbox", name="Your code")
        self.status = page.get_by_role("status")
        self.output = page.locator(".playground-output")
        self.report = page.locator(".playground-report")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def wait(self):
        expect(self.button("Audit")).to_be_enabled(timeout=PATIENCE)
        return self.status.get_attribute("data-verdict")

    def audit(self, code=None):
        if code is not None:
            self.code.fill(code)
        self.button("Audit").click()
        return self.wait()


@pytest.fixture
def fresh(page, site_url):
    return Playground(page, site_url)


@pytest.fixture(scope="module")
def shared(browser, site_url):
    with browser.new_context() as context:
        yield Playground(context.new_page(), site_url)


def test_python_loads_on_request_with_progress_and_from_this_site_alone(shared, site_url):
    assert not [url for url in shared.requests if "/python/" in url]
    shared.code.press("Control+Enter")
    expect(shared.page.get_by_role("progressbar")).to_be_visible()
    shared.page.wait_for_function("document.querySelector('progress').value > 0", timeout=PATIENCE)
    assert shared.wait() == "pass"
    expect(shared.report).to_contain_text("probability of DROPPING")
    assert any(url.endswith(".wasm") for url in shared.requests)
    assert all(url.startswith(site_url) for url in shared.requests)


def test_a_fault_is_explained_and_links_into_the_book(shared, site_url):
    shared.picker.select_option("scale")
    assert shared.audit() == "fault"
    expect(shared.report).to_contain_text("The mask and the scale disagree")
    assert shared.report.get_by_role("link").first.get_attribute("href").startswith(site_url)


def test_an_exercise_is_marked_and_a_pass_counts_as_progress(shared, site_url):
    task = next(task for task in map(exercises.get, exercises.numbers()) if task.starter)
    shared.picker.select_option(f"exercise-{task.number.replace('.', '-')}")
    expect(shared.code).to_have_value(task.starter)
    assert shared.audit() == "fault"
    with shared.page.context.new_page() as front:
        front.goto(site_url + "exercises/index.html")
        expect(front.locator(".overview-total")).to_contain_text("solved 0 of")
        solution = re.search(r"(?s)```pycon\n(.*)\n>>> exercises", task.solution)[1]
        assert shared.audit(solution) == "pass"
        expect(front.locator(".overview a[data-state=solved]")).to_have_text(task.number)


def test_errors_and_output_are_text(shared):
    shared.picker.select_option("paper")
    assert shared.audit(f"print('{MARKUP}', end='')\nraise ValueError('{MARKUP}')") == "error"
    expect(shared.output).to_have_text(MARKUP)
    expect(shared.report).to_contain_text(f"ValueError: {MARKUP}")
    expect(shared.report).to_contain_text("line 2")
    assert shared.audit(f"def layer(x, rate, training): raise NameError('{MARKUP}')") == "fault"
    expect(shared.report).to_contain_text(MARKUP)
    assert shared.page.locator(".playground img").count() == 0


def test_the_verdict_names_its_layer_is_in_view_and_does_not_outlast_an_edit(shared):
    shared.page.set_viewport_size({"width": 1280, "height": 800})
    shared.picker.select_option("backward")
    shared.code.fill(shared.code.input_value() + "def mine(x, rate, training): return x")
    shared.page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    shared.code.evaluate("code => code.form.requestSubmit()")
    assert shared.wait() == "error"
    expect(shared.button("Audit mine")).to_be_in_viewport(ratio=1)
    shared.button("Audit mine").click()
    assert shared.wait() == "fault"
    expect(shared.status).to_contain_text("mine: FAIL")
    expect(shared.status).to_be_in_viewport(ratio=1)
    expect(shared.report).to_contain_text("the function mine")
    shared.code.press("#")
    expect(shared.status).to_contain_text("Changed since this report")
    assert shared.wait() == ""


def test_a_class_that_needs_a_shape_is_told_which_field_takes_it(shared):
    shared.picker.select_option("seed")
    assert shared.audit(FIXED_SHAPE) == "could not run"
    expect(shared.report).to_contain_text("“Only this input shape”, under “More settings”")
    expect(shared.report).to_contain_text("def wrapped(")
    shared.page.get_by_text("More settings", exact=True).click()
    shared.page.get_by_label("Only this input shape").fill("32, 32")
    shared.page.get_by_label("Only this rate").fill("0.3")
    assert shared.audit() == "pass"
    expect(shared.report).to_contain_text("the class Dropout")


def test_one_audit_leaves_nothing_behind_for_the_next(shared):
    shared.picker.select_option("paper")
    draw, look = "print(np.random.rand())", "print(hasattr(np, 'mine'))"
    shared.audit(f"np.random.seed(0); {draw}; np.random.seed(0)")
    seeded, started = shared.output.text_content(), shared.page.workers
    shared.audit(draw)
    assert shared.output.text_content() != seeded
    assert shared.page.workers == started  # only a changed library is worth a new Python
    shared.audit(f"np.mine = 1; {look}")
    expect(shared.output).to_have_text("True")
    shared.audit(look)
    expect(shared.output).to_have_text("False")


@pytest.mark.parametrize("opened", ["before", "after"])
def test_a_second_tab_loses_none_of_the_first_ones_code(fresh, site_url, opened):
    def new_tab():
        return Playground(fresh.page.context.new_page(), site_url)

    early = new_tab() if opened == "before" else None
    fresh.code.fill("# first")
    second = early or new_tab()
    second.code.fill("# second")
    expect(second.button(OTHER_VERSION)).to_be_visible()
    fresh.page.reload()
    expect(fresh.code).to_have_value("# first")
    later = new_tab()
    for version in "# second", "# first":
        expect(later.code).to_have_value(version)
        later.button(OTHER_VERSION).click()
    expect(later.code).to_have_value("# second")


def test_an_endless_print_can_be_stopped_and_python_starts_again(shared):
    endless = "while True:\n    print('again')"
    shared.picker.select_option("inverted")
    shared.code.fill(endless)
    shared.button("Audit").press("Enter")
    expect(shared.output).to_contain_text("The rest is not shown", timeout=PATIENCE)
    expect(shared.button("Stop")).to_be_focused()
    shared.page.keyboard.press("Enter")
    expect(shared.status).to_contain_text("Stopped")
    expect(shared.code).to_have_value(endless)
    assert len(shared.output.text_content()) < 11_000
    assert shared.audit("def dropout(x, rate, training): return x") == "fault"


def test_edits_outlast_another_layer_and_a_reload_until_discarded(fresh):
    fresh.picker.select_option("spatial")
    original = fresh.code.input_value()
    fresh.code.fill("# mine")
    fresh.picker.select_option("paper")
    expect(fresh.code).to_have_value(re.compile("rate \\* x"))
    fresh.picker.select_option("spatial")
    fresh.page.reload()
    expect(fresh.code).to_have_value("# mine")
    fresh.button("Start again").click()  # Playwright says no to the question
    expect(fresh.code).to_have_value("# mine")
    fresh.page.once("dialog", lambda dialog: dialog.accept())
    fresh.button("Start again").click()
    expect(fresh.code).to_have_value(original)


def test_the_editor_indents_but_never_traps_the_keyboard(fresh):
    keyboard = fresh.page.keyboard
    fresh.code.fill("")
    keyboard.type("if x:\ny")
    keyboard.press("Tab")
    expect(fresh.code).to_have_value("if x:\n    y    ")
    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(fresh.code).not_to_be_focused()
    keyboard.press("Shift+Tab")
    expect(fresh.code).to_be_focused()
    keyboard.press("Tab")
    expect(fresh.code).not_to_be_focused()


def test_a_failed_download_is_reported(fresh):
    fresh.page.context.route("**/python/*.wasm", lambda route: route.fulfill(status=404))
    fresh.audit()
    expect(fresh.report).to_contain_text("Could not download")


def test_the_site_links_to_the_page(site):
    for name in ("index.html", "practice/check-your-layer.html"):
        assert "playground.html" in (site / name).read_text(encoding="utf-8")
    pages = "".join(path.read_text(encoding="utf-8") for path in site.glob("exercises/*.html"))
    tasks = [number for number in exercises.numbers() if exercises.get(number).starter]
    linked = re.findall(r"playground\.html#exercise-(\d+)-(\d+)", pages)
    assert sorted(map(".".join, linked)) == sorted(tasks)


def test_the_plain_book_has_no_trace_of_the_page(html):
    assert not (html / PAGE).exists()
    assert not (html / "_static" / "python").exists()
    for path in html.rglob("*.html"):
        assert "playground.html" not in path.read_text(encoding="utf-8"), path
