"""A real browser, the built book, and the built site served under a sub-path."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

BUILD = Path(__file__).parents[2] / "docs" / "_build"


def built(variable, default, session):
    folder = Path(os.environ.get(variable, BUILD / default)).resolve()
    if not folder.is_dir():
        pytest.fail(f"{folder} is missing. Run nox -s {session} first.", pytrace=False)
    return folder


@pytest.fixture(scope="session")
def html():
    return built("BOOK_HTML", "html", "docs")


@pytest.fixture(scope="session")
def site():
    return built("BOOK_SITE", "site", "site")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site_url(site, tmp_path_factory):
    root = tmp_path_factory.mktemp("server")
    (root / "any").mkdir()
    (root / "any" / "path").symlink_to(site)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/any/path/"
        server.shutdown()


def chromium():
    lightest = "chromium-headless-shell"  # it opens a tab in a third of the time
    names = (os.environ.get("CHROMIUM", lightest), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.fail("Install Chromium, or set CHROMIUM to its path.", pytrace=False)
    return program


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if firefox := os.environ.get("FIREFOX"):
            no_page_cache = {"browser.sessionhistory.max_total_viewers": 0}  # or go_back hangs
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=firefox, firefox_user_prefs=no_page_cache
            )
        else:
            yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
