import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from codex_review.report import diff
from testbed.replies import finding, send_back
from tests.project import CHANGED
from tests.views.conftest import MARKUP


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_every_format_tells_the_cycles_story_and_keeps_outside_text_as_text(story):
    markdown = story.review("report").ok().out
    rendered = Page(MarkdownIt("commonmark").enable("table").render(markdown))
    assert re.findall(r"^### (.*)", markdown, re.MULTILINE) == [
        *("Blocking", "Waived by the user", "Non-blocking", "Pre-existing", "Fixed", "Withdrawn", "Rounds")
    ]
    assert not rendered.tags & {"script", "img", "a", "em", "b"}
    assert MARKUP in rendered.text.replace("\u200b", "")
    assert not re.search(r"@user|#1|http://", rendered.text)

    page = Page(story.review("report", "--format", "html").ok().out)
    assert not page.tags & {"script", "img", "link"}
    for text in (MARKUP, "disputed, division gives a float.", "From round 1 to round 2", "4,200"):
        assert text in page.text

    data = story.review("report", "--format", "json").ok().json
    assert (data["task"], data["outcome"], data["blockers"], len(data["rounds"])) == (MARKUP, "OPEN", ["F2"], 4)
    assert [event["kind"] for event in data["findings"][3]["history"]] == ["raised", "answered", "withdrawn"]

    results = story.review("report", "--format", "sarif").ok().json["runs"][0]["results"]
    assert [(each["properties"]["id"], each["level"]) for each in results] == [
        *(("F2", "error"), ("F3", "warning"), ("F5", "note"), ("F6", "error"))
    ]
    assert results[1]["suppressions"][0]["justification"] == MARKUP
    assert r"\[a\](http://x.test) @user fixes #1 {{0}}" in results[1]["message"]["text"]
    assert results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "%3Cb%3E.py"


def test_a_sarif_fingerprint_survives_a_moved_line_and_other_words(repo):
    def result(title, source):
        repo.write("app.py", source)
        repo.model.play(send_back(finding(title, file="app.py", quote="/ len(prices)")))
        repo.review("once").ok()
        return repo.review("report", "--format", "sarif").json["runs"][0]["results"][0]

    first, second = result("Divides by zero", CHANGED), result("Crashes on []", "\n\n" + CHANGED)
    assert first["partialFingerprints"] == second["partialFingerprints"]
    assert [each["locations"][0]["physicalLocation"]["region"]["startLine"] for each in (first, second)] == [6, 8]


def test_a_report_finds_a_cycle_by_branch_or_archive_name_and_refuses_others(cycle):
    cycle.git("switch", "-c", "other")
    cycle.refused("codex-review", "report", says="has had no review")
    assert "Add a mean" in cycle.review("report", "main").ok().out
    cycle.git("switch", "main")
    cycle.review("stop").ok()
    for form in ("md", "html", "json"):
        assert "stopped" in cycle.review("report", cycle.archives()[0].name, "--format", form).ok().out.lower()
    cycle.refused("codex-review", "report", "../..", says="no cycle named")


def test_paths_are_read_from_every_kind_of_diff_header():
    headers = ['"a/q\\"x" "b/q\\"x"', "a/b/ b/y b/b/ b/y", "a/old b/new\nrename from old\nrename to new"]
    files = diff.by_file("".join(f"diff --git {header}\n" for header in headers))
    assert [file.path for file in files] == ['q"x', "b/ b/y", "new"]
