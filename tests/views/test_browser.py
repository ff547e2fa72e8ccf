"""The HTML report in real Chromium. Screenshots go to build/screenshots."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from testbed.installing import CHECKOUT
from testbed.replies import finding, send_back

pytestmark = pytest.mark.browser

# The name of the element's file, if the reader can see both, with nothing over them.
IN_VIEW = """async id => {
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    const target = document.getElementById(id), name = target.closest(".file").querySelector(".path");
    const isSeen = element => {
        const box = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(box.x + 20, box.y + 8));
    };
    return isSeen(target) && isSeen(name) ? name.textContent : null;
}"""


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-quic"]
        )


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
        assert (
            page.evaluate("[...document.links].filter(a => a.hash && !document.getElementById(a.hash.slice(1))).length")
            == 0
        )
    assert len(backgrounds) == 2


def test_findings_sit_on_their_lines_and_the_keyboard_reaches_everything(browser, story):
    page = open_report(browser, story)
    assert page.locator(".timeline > li").count() == 5
    line = page.locator(".l:has(+ #at-F2)").text_content()
    assert line == "7    return total(prices) / len(prices)"
    page.keyboard.press("Tab")
    for anchor in ("#findings", "#at-F2"):
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.wait_for_url(f"**/*{anchor}", timeout=5000)
    summary = page.locator("#change summary").first
    summary.focus()
    page.keyboard.press("Enter")
    assert not summary.evaluate("element => element.parentElement.open")


def test_every_link_of_a_long_change_lands_on_its_file_at_both_widths(browser, cycle):
    for number in range(40):
        lines = (f"value_{line} = compute({line}, {'argument, ' * (line % 9)})\n" for line in range(1, 521))
        cycle.write(f"module_{number:02}.py", "".join(lines))
    places = [(f"module_{number:02}.py", 13 * number) for number in range(39, 0, -4)]
    answer = send_back(*(finding(name, file=name, line=line) for name, line in places))
    # The change is sent in several parts, and each gets a reply.
    cycle.code(*[answer] * 10).ok()
    for width in (1100, 360):
        page = open_report(browser, cycle, width)
        assert page.evaluate("document.documentElement.scrollHeight") < 30_000
        assert page.locator("p.fold").count() == 2
        for number, (name, line) in enumerate(places, 1):
            page.click(f"#F{number} a[href='#at-F{number}']")
            assert page.evaluate(IN_VIEW, f"at-F{number}") == name
            above = page.evaluate(
                "id => document.getElementById(id).previousElementSibling.textContent", f"at-F{number}"
            )
            assert above.startswith(f"{line}value_{line} ")
        for number in (1, 21, 40):
            page.click(f".files a[href='#file-{number + 1}']")
            assert page.evaluate(IN_VIEW, f"file-{number + 1}") == f"module_{number - 1:02}.py"
