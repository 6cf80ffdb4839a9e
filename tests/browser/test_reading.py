"""Getting about the book, above all on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.inspection import SETTLE
from tests.browser.test_figures import FIGURES

CHAPTER = "theory/model.html"
TOP = "element => element.getBoundingClientRect().top"
# Some browsers do not hold the text still while the page above it grows.
NO_ANCHORING = """addEventListener("DOMContentLoaded", () => {
  document.documentElement.style.overflowAnchor = document.body.style.overflowAnchor = "none";
})"""
BLOCK_SESSION_STORAGE = """
Object.defineProperty(window, "sessionStorage", { get() { throw new Error("blocked"); } });"""
STRANDED = """() => [...document.querySelectorAll("article span.math")].flatMap((formula) => {
  const texts = document.createTreeWalker(formula.closest("article"), NodeFilter.SHOW_TEXT);
  texts.currentNode = formula;
  while (texts.nextNode() && formula.contains(texts.currentNode));
  const text = texts.currentNode;
  if (!formula.checkVisibility() || !/^[.,;:?)]/.test(text.data)) return [];
  const sign = new Range();
  sign.setStart(text, 0);
  sign.setEnd(text, 1);
  const isApart = sign.getBoundingClientRect().left < formula.getBoundingClientRect().right - 2;
  return isApart ? [formula.textContent + text.data] : [];
})"""


@pytest.fixture
def phone(browser):
    with browser.new_context(has_touch=True, viewport={"width": 375, "height": 700}) as context:
        yield context.new_page()


def visit(page, html, name, anchor=""):
    page.goto((html / name).as_uri() + anchor)
    page.evaluate(SETTLE)


@pytest.mark.parametrize("script", ["", NO_ANCHORING], ids=["anchoring", "no anchoring"])
def test_a_link_lands_on_its_subject_and_back_keeps_the_place(phone, html, script):
    phone.add_init_script(script)
    visit(phone, html, CHAPTER)
    anchor = phone.locator("h2 .headerlink").nth(-3).get_attribute("href")
    visit(phone, html, "reference/numbers.html")
    visit(phone, html, CHAPTER, anchor)
    assert 50 < phone.locator(anchor).evaluate(TOP) < 150

    phone.locator("article summary").first.tap()
    paragraph = phone.locator("section > p").nth(-8)
    paragraph.evaluate("element => element.scrollIntoView({behavior: 'instant'})")
    place = paragraph.evaluate(TOP)
    visit(phone, html, "reference/numbers.html")
    for come_back in (phone.go_back, phone.reload):
        come_back()
        phone.evaluate(SETTLE)
        assert paragraph.evaluate(TOP) == pytest.approx(place, abs=5)


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_agrees_with_its_controls_after_back_or_a_reload(page, html, name):
    def move_the_controls():
        for slider in page.locator(".widget [type=range]").all():
            slider.fill("2")
        for choice in page.locator(".widget fieldset").all():
            choice.get_by_role("radio").last.check()

    def redraw():
        for control in page.locator(".widget input").all():
            control.dispatch_event("input")
            control.dispatch_event("change")

    def leave_and_go_back():
        page.goto((html / "reference/numbers.html").as_uri())
        page.go_back()

    page.goto((html / name).as_uri())
    for come_back in (leave_and_go_back, page.reload):
        move_the_controls()
        come_back()
        page.evaluate(SETTLE)
        shown = page.locator(".widget").inner_text()
        redraw()
        assert page.locator(".widget").inner_text() == shown


def test_the_contents_close_after_a_tap(phone, html):
    visit(phone, html, CHAPTER)
    phone.locator(".toc-header-icon").tap()
    link = phone.locator(".toc-tree a").nth(3)
    link.tap()
    expect(link).not_to_be_in_viewport()
    expect(phone.locator(link.get_attribute("href"))).to_be_in_viewport()


def test_a_printed_page_has_no_link_to_skip(page, html):
    visit(page, html, "reference/numbers.html")
    expect(page.get_by_text("Skip to content")).to_be_visible()
    page.emulate_media(media="print")
    expect(page.get_by_text("Skip to content")).to_be_hidden()


def test_punctuation_stays_with_its_formula(phone, html):
    visit(phone, html, "theory/penalty.html")
    for width in range(320, 420, 20):
        phone.set_viewport_size({"width": width, "height": 700})
        assert phone.evaluate(STRANDED) == []


def test_a_formula_in_the_line_is_no_stop_for_the_tab_key(page, html):
    visit(page, html, CHAPTER)
    assert page.locator("span.math").count() > 0
    expect(page.locator("span.math[tabindex]")).to_have_count(0)


def test_a_tap_or_a_key_enlarges_a_figure(phone, html):
    visit(phone, html, CHAPTER)
    small, large = phone.locator("figure img").first, phone.locator("dialog img")
    small.tap()
    expect(large).to_have_attribute("alt", small.get_attribute("alt"))
    assert large.bounding_box()["width"] > 2 * small.bounding_box()["width"]
    assert large.bounding_box()["x"] >= 0  # or its left side could not be scrolled to
    phone.get_by_role("button", name="Close").tap()
    expect(large).to_be_hidden()
    phone.keyboard.press("Enter")  # the figure has the focus again
    expect(large).to_be_visible()
    phone.keyboard.press("Escape")
    expect(large).to_be_hidden()


def test_a_link_lands_after_a_reload_with_storage_blocked(phone, html):
    errors = []
    phone.on("pageerror", lambda error: errors.append(error.message))
    phone.add_init_script(BLOCK_SESSION_STORAGE + NO_ANCHORING)
    phone.goto(f"{(html / CHAPTER).as_uri()}#model-max-norm")
    phone.reload()
    phone.evaluate(SETTLE)
    expect(phone.locator(":target")).to_be_in_viewport()
    assert errors == []
