"""The HTML report in real Chromium. Screenshots go to build/screenshots."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from testbed.installing import CHECKOUT
from testbed.replies import finding, send_back

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


def open_report(browser, project, width=1100, **options):
    file = project.write(project.root / "report.html", project.review("report", "--format", "html").ok().out)
    page, events = browser.new_page(viewport={"width": width, "height": 800}, **options), []
    for name in ("dialog", "console", "pageerror", "request"):
        page.on(name, lambda event: events.append(event))
    page.goto(file.as_uri())
    assert [event.url for event in events] == [file.as_uri()]
    return page


def test_the_page_is_self_contained_and_fits_light_dark_and_a_phone(browser, story):
    backgrounds = set()
    for scheme, width in (("light", 1100), ("dark", 1100), ("light", 360)):
        page = open_report(browser, story, width, color_scheme=scheme)
        page.screenshot(path=CHECKOUT / f"build/screenshots/{scheme}-{width}.png", full_page=True)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("script, img").count() == 0
        assert page.evaluate("[...document.links].filter(a => !document.querySelector(a.hash)).length") == 0
    assert len(backgrounds) == 2


def test_findings_sit_on_their_lines_and_the_keyboard_reaches_everything(browser, story):
    page = open_report(browser, story)
    assert page.locator(".timeline > li").count() == 4
    line = page.locator(".l:has(+ #at-F2)").text_content()
    assert line == "7    return total(prices) / len(prices)"
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.url.endswith("#at-F2")
    summary = page.locator("#change summary").first
    summary.focus()
    page.keyboard.press("Enter")
    assert not summary.evaluate("element => element.parentElement.open")


def test_a_5000_line_diff_is_whole_and_laid_out_only_where_it_is_seen(browser, cycle):
    cycle.write("long.py", "".join(f"value_{number} = compute({number})\n" for number in range(1, 5001)))
    cycle.code(send_back(finding(file="long.py", line=4990)))
    page = open_report(browser, cycle)
    last, is_drawn = page.locator("#at-F1"), "element => element.checkVisibility({contentVisibilityAuto: true})"
    assert page.locator(".add").count() == 5004
    assert not last.evaluate(is_drawn)
    page.click("#F1 a[href='#at-F1']")
    page.wait_for_timeout(300)
    assert last.evaluate(is_drawn)
    assert 0 <= last.bounding_box()["y"] < 800
