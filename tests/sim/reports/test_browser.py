"""Pages in a real browser: CHROMIUM names it, or it is on the PATH."""

import os
import re
import shutil

import pytest

from adaline_sim.reports.run_page import run_page
from tests.sim.reports.pages import NAMES, awkward_table, made_up_run
from tests.support import adaline

pytestmark = pytest.mark.long

_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync")
_PAGES = ("letters", "awkward", "quadratic", "large", "sweep")
# A table of a sweep scrolls within its own frame.
_OVERFLOWING = """() => [...document.querySelectorAll('body, body *')]
    .filter(e => e.checkVisibility() && !e.closest('.scrolls'))
    .filter(e => e.getBoundingClientRect().right > innerWidth + 0.5
        || e.getBoundingClientRect().left < -0.5
        || e.clientWidth && e.scrollWidth > e.clientWidth + 1)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "install Chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    table = awkward_table(folder / f"<i>{'long' * 40}.csv")
    commands = {
        "letters": ("run", "letters"),
        "awkward": ("run", table, "--test", table),
        "quadratic": ("run", table, "--quadratic", "--init", "test"),
        "sweep": ("sweep", table, "--jobs", 1, "--epochs", 9, "--target", 4, "--dead-zone", "1,4"),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ADALINE_CACHE", str(folder))
        for name, command in commands.items():
            adaline(*command, "--engine", "python", "--report", folder / f"{name}.html")
    large = run_page(made_up_run(inputs=4096, rows=4096, epochs=2_000_000))
    (folder / "large.html").write_text(large, "utf-8")
    return folder


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (320, "screen"), (700, "print")])
@pytest.mark.parametrize("name", _PAGES)
def test_a_page_fits_draws_its_charts_and_asks_for_nothing(browser, folder, name, width, media):
    address, requests, events = (folder / f"{name}.html").as_uri(), [], []
    # With the page's own policy set aside, a request is seen and not merely blocked.
    with browser.new_context(
        viewport={"width": width, "height": 800}, offline=True, bypass_csp=True
    ) as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda seen: events.append(seen))
        page.emulate_media(media=media)
        page.goto(address)
        for summary in page.locator("summary:visible").all():
            summary.click()
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert events == []
        assert page.evaluate(_OVERFLOWING) == []
        images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.clientWidth])")
        assert len(images) >= 2
        assert all(natural and shown >= 280 for natural, shown in images)


def test_names_show_as_typed_and_the_page_prints(browser, folder):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        complaints = []
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((folder / "awkward.html").as_uri())
        assert set(NAMES) <= set(page.locator("#weights bdi").all_inner_texts())
        assert complaints == []
        page.goto((folder / "letters.html").as_uri())
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) in (1, 2)
