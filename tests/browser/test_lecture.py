"""The slides, as a downloaded file with no network, and the archive of the figures."""

import io
import re
import shutil
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser.inspection import DOCS, watch

SLIDES = (DOCS / "exercises/lecture.md").read_text(encoding="utf-8").count("{slide}")
# What is wrong with the slide on show. The window is the slide's own size.
MISFITS = """async () => {
  const slide = Reveal.getCurrentSlide().querySelector(".slide");
  await Promise.all([...slide.querySelectorAll("img")].map((image) => image.decode()));
  const faults = [];
  for (const element of slide.querySelectorAll("*")) {
    const { left, top, right, bottom, height } = element.getBoundingClientRect();
    const outside = left < 40 || top < 20 || right > 1240 || bottom > 710;
    const spills = element.matches("pre, p, math") && element.scrollWidth > element.clientWidth + 8;
    if (height && (outside || spills)) faults.push("overflows");
    if (element.matches("img") && height < 380) faults.push("small figure");
    const isText = element.matches("p:not(.book-figure-credit), pre");
    if (isText && parseFloat(getComputedStyle(element).fontSize) < 30) faults.push("small type");
  }
  if (/\\\\[a-z(]|\\?\\?/.test(slide.parentNode.textContent)) faults.push("unrendered");
  return [...new Set(faults)];
}"""


@pytest.fixture(scope="module")
def deck(browser, html, tmp_path_factory):
    """The file alone in a folder. Any request for another file is a fault."""
    address = tmp_path_factory.mktemp("download") / "slides.html"
    shutil.copyfile(html / "exercises/dropout-slides.html", address)
    with browser.new_context(viewport={"width": 1280, "height": 720}, offline=True) as context:
        page = context.new_page()
        faults = watch(page, address.as_uri())
        page.goto(address.as_uri())
        page.wait_for_function("Reveal.isReady()")
        yield page
        assert faults == []


def test_every_slide_fits_and_has_notes(deck):
    deck.keyboard.press("Home")
    faults = {}
    for number in range(SLIDES):
        assert deck.evaluate("Reveal.getIndices().h") == number
        assert len(deck.evaluate("Reveal.getSlideNotes()")) > 100
        if found := deck.evaluate(MISFITS):
            faults[number + 1] = found
        deck.keyboard.press("ArrowRight")
    assert faults == {} and deck.evaluate("Reveal.isLastSlide()")


@pytest.mark.parametrize(
    ("extra", "fault"),
    [
        ("<p>" + "A line<br>" * 15, "overflows"),
        ("<p>" + "wide" * 30, "overflows"),
        ("<p>" + "A line<br>" * 4, "small figure"),
        ('<p style="font-size: 20px">Small', "small type"),
        (r"<p>\frac", "unrendered"),
    ],
)
def test_a_planted_misfit_is_found(deck, extra, fault):
    deck.evaluate("Reveal.slide(1)")
    slide = deck.locator(".present .slide")
    slide.evaluate("(slide, extra) => slide.insertAdjacentHTML('beforeend', extra)", extra)
    found = deck.evaluate(MISFITS)
    slide.evaluate("(slide) => slide.lastElementChild.remove()")
    assert fault in found


def test_the_speaker_sees_the_answer_and_the_room_does_not(deck):
    deck.evaluate("Reveal.slide(Reveal.getSlides().findIndex((s) => s.querySelector('.question')))")
    expect(deck.locator(".present").get_by_text("Answer.")).to_be_hidden()
    with deck.expect_popup() as popup:
        deck.keyboard.press("s")
    notes = popup.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text("Answer.", timeout=30_000)
    expect(notes.locator("math").first).to_be_visible()
    popup.value.close()


def test_it_prints_a_page_for_each_slide_and_one_for_its_notes(page, html):
    page.goto((html / "exercises/lecture.html").as_uri())
    page.get_by_role("link", name="with their notes").click()
    expect(page.locator(".pdf-page")).to_have_count(SLIDES, timeout=30_000)
    pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert len(pages) == 2 * SLIDES
    assert "What to remember" in pages[-2].extract_text()


def test_the_archive_has_every_figure_and_the_right_licences(html):
    pages = (path.read_text(encoding="utf-8") for path in html.rglob("*.html"))
    count = sum(text.count('class="caption-number">Figure ') for text in pages)
    with ZipFile(html / "exercises/dropout-figures.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".svg")]
        text = archive.read("README.txt").decode()
    assert len(names) == count
    assert all(re.fullmatch(r"figure-\d\d-[a-z0-9-]+\.svg", name) for name in names)
    licences = dict(re.findall(r"(?ms)^figure-\d+-(\S+)$.*?Licence: (\w+)", text))
    assert licences["monte-carlo-votes"] == licences["training-digits"] == "MNIST"
    assert licences["mask-independence"] == licences["overfitting-curves"] == "MIT"
