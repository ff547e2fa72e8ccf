"""What a `waive` or an `accept` is about, in words for the user's dialog."""

import re

from codex_review.approvals.branch import Branch
from codex_review.approvals.ledger import open_branch
from codex_review.commands import accept, waive
from codex_review.errors import ReviewError
from codex_review.git.location import find
from codex_review.hosts.claude.hooks.calls import REVIEWS, Call
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from codex_review.text import one_line, some
from codex_review.views.wording import as_a_secret, in_brief

_MOST_FILES = 12
_KINDS = {"added": "Added", "modified": "Changed", "deleted": "Deleted"}
_ALONE = "To see it first, say no and have the command run by itself."
_UNKNOWN = f"What that is depends on the rest of the command line. {_ALONE}"


def describe(call: Call) -> str:
    heading = "Accept, without a review, all that no approval covers"
    if call.name == "waive":
        heading = "Take back the waiver of this finding" if "--undo" in call.args else "Waive this finding"
    try:
        lines = _subject(call)
    except ReviewError as error:
        lines = [_UNKNOWN if call.earlier else one_line(error.cause)]
    return "\n".join([f"{heading}:", *lines])


def _subject(call: Call) -> list[str]:
    location = find(call.directory)
    if location is None:
        return ["This directory is not in a repository."]
    store = Store(Paths(location, call.branch))
    with open_branch(store, store.load()) as branch:
        if call.name == "waive":
            return _finding(call, store, branch)
        lines = _uncovered(store, branch)
    if call.earlier:
        lines.append(f"And whatever the commands before it on this line change. {_ALONE}")
    return lines


def _finding(call: Call, store: Store, branch: Branch) -> list[str]:
    reasons = call.values("--reason")
    names = [word for word in call.args if not word.startswith("-") and word not in reasons]
    name = next(iter(names or reasons), "")
    is_spelt_out = re.fullmatch(r"[\w@]+", name.strip())
    if not is_spelt_out or set(call.earlier) & set(REVIEWS):
        return [_UNKNOWN]
    finding = waive.to_decide(store, branch, name, undo="--undo" in call.args)
    lines = [in_brief(finding).removeprefix("- ")]
    if finding.scenario:
        lines.append(f"Scenario: {one_line(finding.scenario, 400)}")
    return lines


def _uncovered(store: Store, branch: Branch) -> list[str]:
    found = accept.to_accept(store, branch)
    groups: dict[str, list[str]] = {}
    for change in found.uncovered:
        groups.setdefault(_KINDS[change.kind], []).append(change.path)
    lines = [f"{kind}: {some(paths, limit=_MOST_FILES)}" for kind, paths in sorted(groups.items())]
    lines += [f"And publish {as_a_secret(secret)}" for secret in found.secrets[:_MOST_FILES]]
    for approval in found.match.approvals:
        if approval.note:
            lines.append(f"And trust the shared note on {approval.note[:12]} for the work that it covers.")
    return lines
