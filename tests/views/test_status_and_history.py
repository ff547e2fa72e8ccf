import json

import pytest

from testbed.replies import approve, finding, send_back
from testbed.terminal import Terminal


@pytest.mark.slow
def test_status_follows_the_cycle_and_the_tree(cycle):
    cycle.code(send_back(finding("Divides by zero"), finding("Name", "minor")))
    text = cycle.review("status").ok().out
    for part in ("Task: Add a mean", "code (open), round 1/5", "F1 [critical]", "F2 [minor]", "1,050 tokens"):
        assert part in text
    assert "Code approval: none" in text
    assert "Next: Check F1" in text
    cycle.code(approve(F1="fixed"))
    assert "covers the working tree" in cycle.review("status").out
    cycle.write("late.py", "x")
    data = cycle.review("status", "--json").json
    assert (data["covered"], data["differences"], data["cycle"]["state"]) == (False, ["added: late.py"], "closed")
    assert "codex-state reset" in data["next"]
    cycle.git("switch", "-c", "feat/b")
    assert "no cycle" in cycle.review("status").out
    cycle.state("set", "phase", "plan").ok()
    rows = [line.split()[:3] for line in cycle.review("status", "--all").out.splitlines()[1:]]
    assert rows == [["feat/b", "open", "plan"], ["main", "closed", "code"]]


def test_history_counts_what_became_of_the_findings(cycle):
    cycle.code(send_back(*map(finding, "abcd")))
    cycle.review("waive", "F4", "--reason", "Fine").ok()
    cycle.code(approve(F1="fixed", F2="fixed", F3="withdrawn"))
    for name in ("main", None):
        (row,) = cycle.review("history", "--json").json["cycles"]
        assert row["cycle"] == (name or cycle.archives()[0].name)
        assert [row[key] for key in ("outcome", "code_rounds", "fixed", "withdrawn", "waived")] == [
            "APPROVED",
            2,
            2,
            1,
            1,
        ]
        cycle.state("reset", "--full").ok()
    assert "2,100" in cycle.review("history").out


def test_pruning_says_what_it_will_delete_and_asks_first(repo):
    for task in ("Ancient", "Recent"):
        repo.state("set", "task_description", task).ok()
        repo.state("reset", "--full").ok()
    ancient, recent = repo.archives()
    summary = json.loads((ancient / "summary.json").read_bytes()) | {"archived_at": "2020-01-01T00:00:00Z"}
    (ancient / "summary.json").write_text(json.dumps(summary))
    prune = ("codex-review", "history", "--prune", "--older-than", "90d")
    assert "Recent" not in repo.refused(*prune, says=["Ancient", "--yes"]).text
    repo.refused(*prune[:-1], "soon", says="90d")
    for key, left in (("n\n", [ancient, recent]), ("y\n", [recent])):
        assert Terminal(repo, *prune).type(key).finish() == 0
        assert repo.archives() == left


def test_history_has_the_model_and_totals_of_all_that_ended_since_a_time(cycle):
    cycle.configure("CODEX_MODEL=some-model")
    for task in ("Second", "Third"):
        cycle.model.play(approve())
        cycle.review("once", task).ok()
    ancient = cycle.archives()[0] / "summary.json"
    ancient.write_text(json.dumps(json.loads(ancient.read_bytes()) | {"archived_at": "2020-01-02T12:00:00Z"}))
    data = cycle.review("history", "--limit", "1", "--json").json
    assert ([row["model"] for row in data["cycles"]], data["totals"]["code_rounds"]) == (["some-model"], 2)
    for since, total in (("7d", "1 cycle"), ("2020-01-02", "2 cycles"), ("2020-01-02T13:00Z", "1 cycle")):
        printed = cycle.review("history", "--since", since).ok().out
        assert ("some-model" in printed, f"Total: {total} " in printed) == (True, True)
    cycle.refused("codex-review", "history", "--since", "soon", says="7d")
