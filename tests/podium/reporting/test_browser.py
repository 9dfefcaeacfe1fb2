import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("PODIUM_REQUIRE_BROWSER"), reason="no chromium on PATH"
)


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "PODIUM_REQUIRE_BROWSER is set, and there is no chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_renders_offline_and_without_errors(browser, page, width):
    tab = browser.new_page(viewport={"width": width, "height": 800})
    complaints, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda complaint: complaints.append(complaint))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(page.as_uri())

    assert complaints == []
    assert requests == [page.as_uri()]
    drawn = tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert len(drawn) > 15
    assert all(drawn)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    assert tab.locator("h2").first.inner_text() == "Verdict"
    assert tab.locator("script").count() == 0
    assert "Folder: <b>stars" in tab.locator("header").inner_text()
