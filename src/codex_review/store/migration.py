"""What earlier releases stored, in today's formats. It happens in memory, and the next write stores the result.

0.1.0 wrote cycle format 1. 0.2.0 wrote cycle format 2, ledger format 1 and note format 1. No other module knows them.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from codex_review.errors import ReviewError
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.git.tree import checksum
from codex_review.model import ledger, note, record
from codex_review.model.answers import responses
from codex_review.model.change import ObjectId
from codex_review.model.changeset import Change, Changeset, Entry, StoredChange
from codex_review.model.finding import key_of
from codex_review.secrets.masker import Masker
from codex_review.store import files
from codex_review.store.paths import OBJECTS

Record = dict[str, Any]
_T = TypeVar("_T")

# 0.2.0 kept no more checksums of a finding's lines than this.
_MOST_LINES = 200


def stable_id(*facts: object) -> str:
    """For a cycle that was stored without an id: the same each time that it is read."""
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:8]


def upgraded_cycle(data: bytes, directory: Path) -> record.Cycle:
    with _whole_record():
        cycle = msgspec.json.decode(data)
        if cycle["format"] == 1:
            cycle = _cycle_1_to_2(cycle)
            _add_cited_versions(cycle, directory)
        _add_files(cycle, directory)
        return _converted(_cycle_2_to_3(cycle, directory), record.Cycle)


def upgraded_ledger(data: bytes) -> ledger.Ledger:
    with _whole_record():
        entries = list(msgspec.json.decode(data).get("entries", {}).values())
        steps = sorted((step for entry in entries for step in entry.get("steps", ())), key=lambda step: step["order"])
        reviews = {entry["id"]: _review(entry) for entry in entries if _is_a_cycle(entry)}
        copies: dict[str, list[tuple[Record, Record]]] = {}
        for entry in entries:
            for finding in _findings(entry, steps):
                copies.setdefault(finding["key"], []).append((entry, finding))
        upgraded = {
            "format": ledger.FORMAT,
            "reviews": reviews,
            "approvals": [_approval(step) for step in steps],
            "findings": {key: _one_finding(same) for key, same in copies.items()},
            "is_partial": True,
        }
        return _converted(upgraded, ledger.Ledger)


def upgraded_note(line: bytes) -> note.Shared:
    with _whole_record():
        old = msgspec.json.decode(line)
        approvals = [approval | {"id": approval["at"]} for approval in old["approvals"]]
        new = {"format": note.FORMAT, "approvals": approvals, "files": _changeset(old["files"]).stored}
        return msgspec.convert(old | new, note.Shared)


@contextmanager
def _whole_record() -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not a whole record: {error}") from None


def _converted(fields: Record, shape: type[_T]) -> _T:
    return msgspec.convert(fields, shape, dec_hook=lambda _, changeset: changeset)


def _changeset(versions: dict[str, list[str]], mode: str = "") -> Changeset:
    """`mode` is for versions that are only an id."""
    stored = {}
    for path, sides in versions.items():
        stored[path] = ">".join(f"{mode} {side}".strip() if side else "" for side in sides)
    return Changeset(msgspec.convert(stored, dict[str, StoredChange]))


def _cycle_1_to_2(old: Record) -> Record:
    first_round = [done["order"] for done in old["rounds"][:1]]
    cycle: Record = old | {"id": stable_id(old["started_at"], old["branch"], first_round)}
    scope = old["scope"] or {"start": "", "fork": ""}
    cycle["opened_by"] = old["claude_session"]
    cycle["about"] = old["branch"] if old["task_description"].startswith("Review of the change on ") else ""
    cycle["scope"] = old["scope"] and _scope_1_to_2(scope, old["closed"])
    for done in cycle["rounds"]:
        done["change"] = done["extent"] and done["extent"] | {"point": scope["fork"] or scope["start"]}
    for finding in cycle["findings"]:
        finding["key"] = key_of(finding["id"], cycle["id"])
        if run := finding["ran"]:
            finding["reviewers_run"] = run | {"outcome": "failed" if run["exit_code"] else "passed"}
    cycle["approvals"] = [_step_1_to_2(step, number, cycle) for number, step in enumerate(old["approvals"], 1)]
    others = [done for done in old["rounds"] if done["phase"] != old["counted_phase"]]
    if others and others[-1]["verdict"] != "APPROVED" and old["reviews_completed"]:
        cycle["other_tally"] = dict.fromkeys(("iteration", "reviews_completed"), others[-1]["iteration"])
    cycle["last_request"] = ""
    return cycle


def _scope_1_to_2(old: Record, closed: bool) -> Record:
    scope = {"start": old["start"], "paths": [] if closed else old["paths"]}
    if old["start"] != old["fork"] and not closed:
        scope |= {"base": old["start"], "base_point": old["fork"]}
    return scope


def _step_1_to_2(old: Record, number: int, cycle: Record) -> Record:
    reviewed = cycle["rounds"][old["round"] - 1]
    caveats = []
    for finding in cycle["findings"]:
        is_serious = finding["status"] == "open" and finding["severity"] != "minor"
        if finding["history"][0]["round"] <= old["round"] and (is_serious or finding["status"] == "waived"):
            caveats.append(finding)
    return old | {
        "id": f"{cycle['id']}.{number}",
        "kind": "approved" if reviewed["verdict"] == "APPROVED" else "waived",
        "cycle": cycle["id"],
        "branch": cycle["branch"],
        "task": cycle["task_description"],
        "reviewer": reviewed["reviewer"],
        "change": reviewed["change"],
        "caveats": caveats,
    }


def _add_files(cycle: Record, directory: Path) -> None:
    """0.1.0 named only the trees of an approval, and nothing of the work that a blocker was about."""
    for step in cycle["approvals"]:
        if not step.get("files"):
            step["files"] = _files_in(cycle, step["round"], directory)
    for finding in cycle["findings"]:
        blocked = [done for done in cycle["rounds"] if finding["id"] in done["blockers"]]
        if finding.get("trace") or not blocked:
            continue
        last = blocked[-1]
        finding["order"] = last["order"]
        if not last["change"]:
            finding["trace"] = {"plan": last["subject"]}
            continue
        whole = _ids(_files_in(cycle, last["number"], directory))
        name = _stored_name(finding["file"])
        if name and name not in whole and last["change"]["point"]:  # An earlier task may have broken that file.
            branch = Changeset.of(_compared(last["change"] | {"base": last["change"]["point"]}, directory))
            whole |= _ids(_versions(branch))
        own = {name: whole[name]} if name in whole else whole
        finding["trace"] = {"point": last["change"]["point"], "files": own, "whole": whole}
        if finding["status"] == "fixed":
            fixed = _ids(_files_in(cycle, finding["history"][-1]["round"], directory))
            finding["trace"]["fixed_in_place"] = any(fixed.get(path) != sides for path, sides in own.items())


def _add_cited_versions(cycle: Record, directory: Path) -> None:
    """0.1.0 did not say which version of a file a finding cites. It is that of the round that raised it."""
    for finding in cycle["findings"]:
        number = finding["history"][0]["round"]
        if number and finding["phase"] == "code" and finding["code"]:
            versions = _ids(_files_in(cycle, number, directory))
            _, finding["cited_version"] = versions.get(_stored_name(finding["file"]), ["", ""])


def _files_in(cycle: Record, number: int, directory: Path) -> dict[str, list[str]]:
    """A round's own list of files outlasts its trees, which git drops after a rebase."""
    sent = [done for done in cycle["rounds"][:number] if done["change"] and not done["stored"]][-1]
    listed = files.read_json(
        directory / f"{sent['attempt']}.files.json", dict[str, tuple[Entry | None, Entry | None, str]]
    )
    # A name with a control character is escaped there.
    if listed and not any("\\" in name for name in listed):
        secrets = sent["change"]["new_secrets"]
        changes = [Change(name, old, new) for name, (old, new, _) in listed.items() if name not in secrets]
    else:
        changes = _compared(sent["change"], directory)
    return _versions(Changeset.of(changes))


def _versions(changes: Changeset) -> dict[str, list[str]]:
    return {path: sides.split(">") for path, sides in changes.stored.items()}


def _compared(change: Record, directory: Path) -> list[Change]:
    location = find(directory)
    with suppress(ReviewError):
        if location:
            with private_objects(location, [directory / OBJECTS]) as objects:
                return objects.compare(*msgspec.convert([change["base"], change["tree"]], list[ObjectId]))
    return []


def _ids(versions: dict[str, list[str]]) -> dict[str, list[str]]:
    return {path: [side.partition(" ")[2] for side in sides] for path, sides in versions.items()}


def _stored_name(path: str | None) -> str:
    (name,) = Changeset.of([Change(path or "", None, None)]).stored
    return name


def _cycle_2_to_3(old: Record, directory: Path) -> Record:
    cycle: Record = old | {"format": record.FORMAT, "author_session": old["claude_session"]}
    cycle["approvals"] = [_approval(step) for step in old["approvals"]]
    cycle["findings"] = list(_findings(old, old["approvals"]))
    positions: Counter[str] = Counter()
    for done in cycle["rounds"]:
        positions[done["phase"]] += 1
        done["position"] = max(positions[done["phase"]], done["iteration"])
        if done["change"]:
            # 0.2.0 followed these to their lines in each round.
            for finding in cycle["findings"]:
                if finding.get("blob") and finding["status"] != "withdrawn":
                    finding["located_in"] = done["number"]
        # Only a round of 0.1.0 names no sandbox.
        if not (done.get("sandbox") or done["stored"]):
            _read_answers_again(cycle, done, directory)
    return cycle


def _read_answers_again(cycle: Record, done: Record, directory: Path) -> None:
    """0.1.0 cut the author's answers wrongly."""
    answers = {}
    with suppress(OSError):
        text = (directory / record.request_file(done["attempt"])).read_text(encoding="utf-8", errors="replace")
        answers = responses(text, [finding["id"] for finding in cycle["findings"]])
    for finding in cycle["findings"]:
        before = [event for event in finding["history"] if event["round"] < done["number"]]
        was_open = bool(before) and before[-1]["kind"] not in ("fixed", "withdrawn", "waived")
        if finding["id"] not in answers or not was_open or finding["phase"] != done["phase"]:
            continue
        location = find(directory)
        answer = Masker(location.root if location else None).mask(answers[finding["id"]])
        after = finding["history"][len(before) :]
        after = [event for event in after if (event["round"], event["kind"]) != (done["number"], "answered")]
        if answer not in (event["text"] for event in before):
            before.append({"round": done["number"], "kind": "answered", "text": answer, "at": done["at"]})
        finding["history"] = before + after


def _approval(step: Record) -> Record:
    caveats = [finding["key"] for finding in step["caveats"]]
    return step | {"files": _changeset(step["files"] or {}), "caveats": caveats}


def _is_a_cycle(entry: Record) -> bool:
    """The others held an acceptance, or a waiver that was given outside its cycle."""
    is_acceptance = any(step["kind"] == "accepted" for step in entry.get("steps", ()))
    return not (is_acceptance or entry["id"].startswith("decision "))


def _review(entry: Record) -> Record:
    findings = {finding["id"]: finding["key"] for finding in entry.get("findings", ())}
    return entry | {"author_sessions": entry.get("claude_sessions", []), "findings": findings}


def _findings(cycle: Record, steps: list[Record]) -> Iterator[Record]:
    """Of a cycle, or of its entry in the ledger."""
    keys = {old["id"]: old["key"] for old in cycle.get("findings", ())}
    for old in cycle.get("findings", ()):
        finding = old | {"calibrated": cycle.get("calibrated", True), "repeats_key": keys.get(old["repeats"], "")}
        finding["anchor"] = _anchor(old)
        finding["code_state"] = "changed" if old.get("displaced") else "same"
        finding["history"] = _history(old, cycle["id"])
        own = [event for event in finding["history"] if event["cycle"]]
        sightings = [event for event in own if event["kind"] in ("raised", "upheld", "repeated")]
        fixes = [event for event in own if event["kind"] == "fixed"]
        if trace := old.get("trace"):
            earlier = [step for step in steps if step["branch"] == cycle["branch"] and step["order"] < old["order"]]
            for event in sightings[-1:]:
                event["sighting"] = _sighting(finding, trace) | {"approvals": [step["id"] for step in earlier[-1:]]}
            for event in fixes[-1:]:
                event["fix"] = {
                    "added": trace.get("fix_added", []),
                    "removed": trace.get("fix_removed", []),
                    "in_place": trace.get("fixed_in_place", True),
                }
        yield finding


def _anchor(old: Record) -> Record | None:
    if not (old["code"] or old.get("blob")):
        return None
    trace = old.get("trace") or {}
    is_deleted = trace.get("files", {}).get(_stored_name(old["file"]), ["", "present"])[1] == ""
    anchor = {
        "file": "" if is_deleted or old["phase"] == "plan" else old["file"],
        "line": old["line"] if old["code"] else None,
        "code": old["code"],
        "point": trace.get("point", ""),
    }
    # Once its line was edited, these two show the new text, which only a finding that still stands is about.
    if not old.get("displaced") or (old["excerpt"] and old["status"] in ("open", "waived")):
        anchor |= {"blob": old.get("blob") or old.get("cited_version", ""), "excerpt": old.get("excerpt")}
    return anchor


def _history(old: Record, cycle_id: str) -> list[Record]:
    history = []
    is_waived = False
    for order, event in enumerate(old["history"]):
        kind = "unwaived" if is_waived and event["kind"] == "reopened" else event["kind"]
        is_waived = kind == "waived" or (is_waived and kind != "unwaived")
        history.append(event | {"kind": kind, "order": order, "cycle": cycle_id if event["round"] else ""})
    return history


def _sighting(finding: Record, trace: Record) -> Record:
    if "plan" in trace:
        return {"plan": trace["plan"]}
    files = _changeset(trace.get("files", {}), "100644")
    whole = _changeset(trace.get("whole", {}), "100644") or files
    sighting = {"point": trace.get("point", ""), "whole": whole, "files": files}
    anchor, lines = finding["anchor"], trace.get("lines", [])
    if not (anchor and anchor["code"] and 0 < len(lines) < _MOST_LINES) or finding.get("displaced"):
        return sighting
    if not any(checksum(line, is_added=True) in lines for line in anchor["code"].encode().splitlines()):
        return sighting | {"files": whole}
    change = files.by_path.get(anchor["file"])
    if change and change.new and change.new.id == anchor["blob"]:
        return sighting | {"anchor": anchor}
    return sighting


def _one_finding(copies: list[tuple[Record, Record]]) -> Record:
    """Each cycle had its own copy, and the one that changed last counted."""
    _, latest = max(reversed(copies), key=lambda copy: (not copy[0].get("once"), copy[1]["order"]))
    history = []
    for entry, finding in copies:
        if _is_a_cycle(entry):
            history += [event for event in finding["history"] if event["cycle"]]
    history.sort(key=lambda event: event["at"])
    decisions = [event for event in latest["history"] if event["kind"] in ("waived", "unwaived")]
    if decisions and decisions[-1] in history:
        history.remove(decisions[-1])
    history += decisions[-1:]
    return latest | {"id": latest["key"], "history": history}
