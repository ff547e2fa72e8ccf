"""A finding's edits, from the reviewer's answer to the working tree."""

import pytest

from testbed.replies import finding, send_back
from tests.project import CHANGED

GUARD = {"file": "app.py", "old": "def mean(prices):", "new": "def mean(prices):\n    prices = prices or [0]"}
TEST = {"file": "tests/app.py", "old": "", "new": "import app\n"}
PROOF = "python3 -c 'import app; app.mean([])'"
EMPTY = finding("Empty mean", file="app.py", line=6, quote="/ len(prices)", proof=PROOF, edits=[GUARD, TEST])
FIXED = CHANGED.replace(GUARD["old"], GUARD["new"])


@pytest.fixture
def sent_back(cycle):
    other = finding("Other", proof="test -e other", edits=[{"file": "other", "old": "", "new": "x"}])
    wrong = finding("Wrong edits", proof="false", edits=[GUARD])
    cycle.result = cycle.code(send_back(EMPTY, other, wrong))
    return cycle


def test_a_tested_fix_is_applied_once_and_approves_nothing(sent_back):
    assert "`codex-review fix ID` applies the tested fix of F1, F2." in sent_back.result.out
    sent_back.write("app.py", f"# A later edit elsewhere.\n{CHANGED}")
    before = sent_back.contents()
    assert "+    prices = prices or [0]" in sent_back.review("fix", "F1", "--dry-run").ok().out
    assert sent_back.contents().keys() == before.keys()
    record = sent_back.record()
    assert sent_back.review("fix", "f1", "F2", "F1").ok().out.splitlines()[-1].startswith("Next: ")
    assert (sent_back.repo / "app.py").read_text() == f"# A later edit elsewhere.\n{FIXED}"
    assert (sent_back.repo / TEST["file"]).read_text() == TEST["new"]
    sent_back.review("repro", "F1", "F2").ok()
    assert (sent_back.record(), sent_back.review("check").code, len(sent_back.model.requests)) == (record, 1, 1)
    assert sent_back.review("fix", "F1").code == 1
    for form in ("md", "html"):
        assert "+    prices = prices or [0]" in sent_back.review("report", "--format", form).ok().out


def test_nothing_is_applied_unless_all_can_be(sent_back):
    def refused(*ids):
        before = (sent_back.repo / "app.py").read_bytes()
        done = sent_back.review("fix", "F2", *ids)
        assert (done.code, (sent_back.repo / "app.py").read_bytes()) == (1, before)
        assert not any((sent_back.repo / name).exists() for name in ("other", "tests"))
        return done.text

    assert "F3 has no tested fix" in refused("F1", "F3")
    assert "There is no finding F9" in refused("F9")
    later = [("/ len(prices)", "/ max(len(prices), 1)"), ("mean(prices):", "mean(prices):  # later")]
    for old, new in (*later, ("mean(prices):", "mean(prices):\n    prices = prices or [1]")):
        sent_back.write("app.py", CHANGED.replace(old, new))
        assert "The code of F1 has changed" in refused("F1")
    sent_back.code(send_back(F1="fixed", F2="open", F3="open"))
    assert "F1 has been ruled fixed" in refused("F1")


def test_edits_that_reach_outside_the_copy_confirm_nothing_and_cost_no_turn(cycle):
    outside = cycle.write(cycle.root / "outside", "old")
    (cycle.repo / "link").symlink_to(outside)
    cycle.write("vendor/x.py", "old")
    cycle.write(".gitignore", "vendor\n")
    names = (str(outside), "link", "vendor/x.py", "../output", "missing.py")
    claims = [finding(name, proof=PROOF, edits=[GUARD, {"file": name, "old": "old", "new": "new"}]) for name in names]
    done = cycle.code(send_back(*claims))
    assert done.out.count("[unconfirmed: ") == done.out.count("Unconfirmed: the edits do not apply") == len(names)
    assert (len(cycle.model.requests), outside.read_text(), (cycle.repo / "vendor/x.py").read_text()) == (
        1,
        "old",
        "old",
    )
    assert "codex-review fix" not in done.out
