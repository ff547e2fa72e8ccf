"""From format 1 of `cycle.json` to format 2. It happens in memory, and the next save stores the result.

Format 1 names only the trees of an approval. `approvals.backfill` works out their files, which takes git.
"""

import hashlib
from typing import Any

from codex_review.model.finding import key_of

Record = dict[str, Any]


def stable_id(*facts: object) -> str:
    """For a cycle that was stored without an id: the same each time that it is read."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:8]


def from_format_1(old: Record) -> Record:
    first_round = [each["order"] for each in old["rounds"][:1]]
    cycle: Record = old | {"format": 2, "id": stable_id(old["started_at"], old["branch"], first_round)}
    scope = old["scope"] or {"start": "", "fork": ""}
    cycle["opened_by"] = old["claude_session"]
    cycle["about"] = old["branch"] if old["task_description"].startswith("Review of the change on ") else ""
    cycle["scope"] = old["scope"] and _scope(scope, old["closed"])
    cycle["rounds"] = [_round(each, scope["fork"] or scope["start"]) for each in old["rounds"]]
    cycle["findings"] = [_finding(each, cycle["id"]) for each in old["findings"]]
    cycle["approvals"] = [_step(each, number, cycle) for number, each in enumerate(old["approvals"], 1)]
    cycle["other_tally"] = _other_tally(old)
    cycle["last_request"] = ""
    return cycle


def _scope(old: Record, closed: bool) -> Record:
    scope = {"start": old["start"], "paths": [] if closed else old["paths"]}
    if old["start"] != old["fork"] and not closed:
        scope |= {"base": old["start"], "base_point": old["fork"]}
    return scope


def _round(old: Record, point: str) -> Record:
    return old | {"change": old["extent"] and old["extent"] | {"point": point}}


def _finding(old: Record, cycle_id: str) -> Record:
    run = old["ran"] and old["ran"] | {"outcome": "failed" if old["ran"]["exit_code"] else "passed"}
    return old | {"key": key_of(old["id"], cycle_id), "reviewers_run": run}


def _step(old: Record, number: int, cycle: Record) -> Record:
    (reviewed,) = (each for each in cycle["rounds"] if each["number"] == old["round"])
    standing = [each for each in cycle["findings"] if each["history"] and each["history"][0]["round"] <= old["round"]]
    return old | {
        "id": f"{cycle['id']}.{number}",
        "kind": "approved" if reviewed["verdict"] == "APPROVED" else "waived",
        "cycle": cycle["id"],
        "branch": cycle["branch"],
        "task": cycle["task_description"],
        "reviewer": reviewed["reviewer"],
        "change": reviewed["change"],
        "caveats": [each for each in standing if _is_caveat(each)],
    }


def _is_caveat(finding: Record) -> bool:
    return bool(finding["status"] == "waived" or (finding["status"] == "open" and finding["severity"] != "minor"))


def _other_tally(old: Record) -> Record:
    others = [each for each in old["rounds"] if each["phase"] != old["counted_phase"]]
    if not others or others[-1]["verdict"] == "APPROVED" or not old["reviews_completed"]:
        return {}
    return {"iteration": others[-1]["iteration"], "reviews_completed": others[-1]["iteration"]}
