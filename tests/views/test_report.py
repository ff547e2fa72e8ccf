"""`report` through the installed command."""

import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from testbed.replies import approve, finding, http_error, send_back
from tests.project import APP, CHANGED, PLAN
from tests.stored.restore import restore
from tests.views.conftest import MARKUP

MEAN = CHANGED.removeprefix(APP)
AT_DIVISION = {"file": "app.py", "line": 6, "quote": "/ len(prices)"}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.raw = source, set(), ""
        self.feed(re.sub(r"(?s)<style>.*?</style>", "", source))
        self.text = " ".join(self.raw.replace("\u200b", "").split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.raw += data

    def part(self, tag, anchor):
        return Page(re.search(rf'(?s)<{tag}[^>]* id="{anchor}".*?</{tag}>', self.source)[0])

    @property
    def badge(self):
        return re.search(r'class="badge (\w+)">([^<]*)', self.source).groups()


def page(project, *args):
    return Page(project.review("report", *args, "--format", "html").ok().out)


def markdown(project, *args):
    return Page(MarkdownIt("commonmark").render(project.review("report", *args).ok().out))


def results(project):
    return project.review("report", "--format", "sarif").ok().json["runs"][0]["results"]


def location(result):
    place = result["locations"][0]["physicalLocation"]
    return place["artifactLocation"]["uri"], place["region"]["startLine"]


def test_every_format_tells_the_cycles_story_and_keeps_outside_text_as_text(story):
    rendered = markdown(story)
    assert re.findall(r"<h3>([^<:]*)", rendered.source) == [
        *("Blocking", "Waived by the user", "Non-blocking", "Pre-existing", "Fixed", "Withdrawn", "Task")
    ]
    assert not rendered.tags & {"script", "img", "a", "em", "b"}
    assert MARKUP in rendered.text
    assert "The author answered: disputed, division gives a float." in rendered.text
    assert not re.search(r"@user|#1|http://", Page(re.sub(r"(?s)<pre>.*?</pre>", "", rendered.source)).raw)

    shown = page(story)
    assert not shown.tags & {"script", "img", "link"}
    for text in (MARKUP, "disputed, division gives a float.", "Changes: Plan 1 → Plan 2", "4,200"):
        assert text in shown.text

    data = story.review("report", "--format", "json").ok().json
    assert (data["task"], data["outcome"], data["blockers"], len(data["rounds"])) == (MARKUP, "OPEN", ["F2"], 4)
    assert [event["kind"] for event in data["findings"][3]["history"]] == ["raised", "answered", "withdrawn"]

    found = results(story)
    assert [(each["properties"]["id"], each["level"]) for each in found] == [
        *(("F2", "error"), ("F3", "warning"), ("F5", "note"), ("F6", "error"))
    ]
    assert found[1]["suppressions"][0]["justification"] == MARKUP
    assert r"\[a\](http://x.test) @user fixes #1 {{0}}" in found[1]["message"]["text"]
    assert location(found[1]) == ("%3Cb%3E.py", 1)


def test_a_report_tells_the_whole_branch_even_after_git_clean(repo):
    repo.git("switch", "-c", "mean")
    repo.init("Add a mean.\n\nIt takes any list.", "--task-label", "The mean")
    repo.write("app.py", CHANGED)
    repo.code(send_back(finding("Divides by zero", **AT_DIVISION)))
    repo.review("waive", "F1", "--reason", "Never empty").ok()
    repo.commit()
    repo.init("The comment")
    repo.write("app.py", "# Prices\n" + CHANGED)
    repo.approve_code()
    repo.write("notes.txt", "A note\n")
    repo.review("accept", "--reason", "Only prose").ok()
    repo.commit()
    repo.git("switch", "main")
    repo.write("other.py", "")
    repo.commit()
    repo.git("rebase", "main", "mean")
    told = [
        *(f"Commit {repo.git('rev-parse', 'HEAD')[:12]}: 2 files, +6 -0 lines against main", "The comment"),
        *("The mean", "Approved by the user's waiver", "Divides by zero", "Never empty", "app.py:7"),
        *("Accepted without review: notes.txt. Reason: Only prose", "on an older base"),
        f"codex ({repo.record()['rounds'][0]['model']})",
    ]
    for shown in (markdown(repo), page(repo)):
        assert [text for text in (*told, "It takes any list.") if text not in shown.text] == []
    assert page(repo).part("section", "rounds").text.count("Code Approved by the user's waiver") == 1
    repo.git("clean", "-fdx")
    for shown in (markdown(repo), page(repo)):
        assert [text for text in told if text not in shown.text] == []
        assert "approved, with 1 waiver, in part without review" in shown.text.lower()
    assert [location(each) for each in results(repo)] == [("app.py", 7)]


@pytest.mark.stress
def test_a_task_that_a_later_review_covered_again_is_still_told(repo):
    repo.git("switch", "-c", "mean")
    repo.init("The mean")
    repo.write("app.py", CHANGED)
    repo.approve_code()
    repo.commit()
    repo.init("The comment")
    repo.write("app.py", "# Prices\n" + CHANGED)
    repo.approve_code("--base", "main")
    assert "The mean; The comment" in markdown(repo).text
    repo.commit()
    repo.git("branch", "--force", "main")
    repo.init("Published work is left out")
    repo.write("app.py", "# Costs\n" + CHANGED)
    repo.approve_code()
    assert "The mean" not in markdown(repo).text


@pytest.mark.slow
def test_a_waiver_from_a_dropped_task_is_told_while_its_code_is_there(cycle):
    cycle.code(send_back(finding("Divides by zero", **AT_DIVISION)))
    cycle.init("Start again")
    assert "OPEN, with 1 blocker" in markdown(cycle).text
    cycle.review("waive", "F1", "--reason", "Never empty").ok()
    cycle.approve_code()
    assert re.search("APPROVED, with 1 waiver.*Never empty", markdown(cycle).text)
    cycle.write("app.py", APP + "# No mean\n")
    assert "Never empty" not in markdown(cycle).text


@pytest.mark.slow
def test_the_headline_is_never_greener_than_check(repo):
    repo.git("switch", "-c", "mean")
    repo.init()
    repo.write("app.py", CHANGED)
    repo.code(http_error(500))
    assert "no round has given a verdict" in page(repo).text
    repo.plan(approve())
    repo.init()
    assert page(repo, repo.archives()[0].name).badge == ("plain", "Unfinished")
    repo.approve_code()
    assert page(repo).badge == ("good", "Approved")
    assert "plus uncommitted changes" in markdown(repo).text
    repo.write("late.py", "x\n")
    repo.commit()
    repo.git("switch", "main")
    repo.refused("codex-review", "report", says="has had no review")
    repo.refused("codex-review", "report", "../..", says="no cycle named")
    assert page(repo, "mean").badge == ("warn", "Outdated")
    assert "added: late.py" in markdown(repo, "mean").text
    repo.git("branch", "-D", "mean")
    assert page(repo, "mean").badge == ("plain", "Past review, passed at the time")


def test_the_approved_plan_is_marked_and_no_two_rounds_share_a_name(cycle):
    cycle.plan(send_back(finding()))
    cycle.review("waive", "F1", "--reason", "A prototype").ok()
    cycle.state("reset").ok()
    cycle.plan(send_back(finding("Worse")), text=PLAN.replace("mean", "median"))
    shown = page(cycle)
    plans = shown.part("section", "plan")
    assert "Plan 1 The approved plan What Add mean() to app.py. Plan 2 Not approved What Add median()" in plans.text
    assert re.findall("<mark>(.*?)</mark>", plans.source) == ["mean", "median"]
    assert re.search("Plan 1 Changes.*Plan Approved by the user's waiver.*Plan 2 Changes", shown.text)


@pytest.mark.slow
def test_a_fixed_finding_links_to_the_rounds_diffs_and_one_outside_the_diff_shows_its_code(cycle):
    cycle.write("app.py", APP + "\n" * 9)
    cycle.commit()
    cycle.init()
    cycle.write("app.py", APP + "\n" * 9 + MEAN)
    outside = finding("Elsewhere", "minor", file="app.py", line=2)
    cycle.code(send_back(finding(**AT_DIVISION), outside, finding("In no file")))
    cycle.write("app.py", APP + "\n" * 9 + MEAN.replace("len(prices)", "(len(prices) or 1)"))
    cycle.code(approve(F1="fixed", F3="fixed"), text="Now `or 1`.\n\n- F1: fixed:\n  - with `or 1`").ok()
    shown = page(cycle)
    for name in ("F1", "F3"):
        links = re.findall(r'href="#(task-1-diff-\d)"', shown.part("article", name).source)
        assert [shown.part("h3", link).text for link in links] == ["Code 1, before a fix", "Code 2"]
    assert re.search(r"/ len\(prices\).*Code 2.*/ \(len\(prices\) or 1\)", shown.part("section", "change").text)
    assert "<li>with <code>or 1</code></li>" in shown.part("article", "F1").source
    assert re.search(r"outside the changed lines.*def total\(prices\):", shown.part("section", "change").text)
    assert "Now or 1." in shown.part("section", "rounds").text


def test_every_sarif_result_is_in_a_file_and_its_fingerprint_survives_a_move(repo):
    def once(source, *findings):
        repo.write("app.py", source)
        repo.model.play(send_back(*findings))
        repo.review("once").ok()
        return results(repo)

    nowhere = [finding(str(file), "minor", file=file, line=3) for file in (None, "/etc/hosts", "../x", ".", "gone.py")]
    first, *others = once(CHANGED, finding("Divides by zero", **AT_DIVISION), *nowhere)
    assert [location(each) for each in others] == [("app.py", 1)] * 5
    repo.git("switch", "-c", "other")
    (second,) = once("\n\n" + CHANGED, finding("Crashes on []", **AT_DIVISION))
    assert first["partialFingerprints"] == second["partialFingerprints"]
    assert [location(first), location(second)] == [("app.py", 6), ("app.py", 8)]


@pytest.mark.stress
def test_markdown_fits_a_pull_request_by_dropping_the_least_important(cycle):
    minor = [finding(f"Nit {number}", "minor", scenario="_é" * 600) for number in range(60)]
    cycle.code(send_back(*minor, finding("Loses data", scenario="Every time")))
    text = cycle.review("report").ok().out
    assert len(text.encode()) < 56_000
    for kept in ("Loses data", "Every time", "Nit 59", "left out to fit"):
        assert kept in text


@pytest.mark.parametrize(
    ("name", "told"),
    [("open_blockers", "When the reviewer ran it: failed"), ("approved_two_tasks", "Task 2"), ("waiver", "waiver")],
)
def test_records_of_format_1_still_show(empty, name, told):
    restore(empty, name)
    assert told in page(empty).text
    assert told in markdown(empty).text


def test_the_answers_of_format_1_are_read_again(empty):
    restore(empty, "open_blockers")
    (empty.dir / "codex-code-2.request.md").write_text("- F1: disputed\n  - by the cap\n- F2: no, as F1 shows")
    assert "The author answered in Code 2 disputed by the cap The reviewer" in page(empty).part("article", "F1").text
