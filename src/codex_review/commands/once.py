"""One round in a cycle of its own, which goes straight to the archive and approves nothing."""

import re

from msgspec.structs import replace

from codex_review.config import Config
from codex_review.git.command import Git
from codex_review.git.target import ref_named
from codex_review.model import transitions
from codex_review.model.record import now
from codex_review.reviewers.programs import refuse_inside_sandbox
from codex_review.rounds.request import Request
from codex_review.rounds.result import Observer, Result, reviewed
from codex_review.rounds.round import run_round
from codex_review.secrets.masker import Masker
from codex_review.store.archive import archive
from codex_review.store.branch import Store
from codex_review.text import clip


def review_once(store: Store, config: Config, request: Request, observer: Observer) -> Result:
    store.require_writable()
    refuse_inside_sandbox()
    root = store.paths.location.root
    about, subject = _subject(Git(root), store.paths.branch, request)
    label = f"Review of {subject}"
    if request.focus:
        label += f": {Masker(root).mask(request.focus)}"
    cycle = transitions.begin_once(clip(" ".join(label.split()), 200), about, now())
    config.session_id = ""  # An attached session belongs to the branch's cycle.
    with store.writing("once") as hold:
        request = replace(request, branch=about or None)
        result = run_round(store, hold, config, cycle, request, observer, on_failure=cycle)
        # A failure is not archived. It stays where `wait` finds it.
        finished = result.round and store.load()
        return reviewed(finished, archive(store.paths, finished)) if finished else result


def _subject(git: Git, branch: str, request: Request) -> tuple[str, str]:
    """The branch that the review is about, if it is about one, and its subject in words."""
    choice = request.choice
    if request.phase == "plan":
        return "", "the plan"
    if choice.commit is not None:
        return "", f"commit {git.named_commit(choice.commit)[:12]}"
    if choice.head is not None:
        commit = git.named_commit(choice.head)
        # However it is spelt, so that the next review of it finds this one.
        branch = re.sub("^refs/(heads|remotes|tags)/", "", ref_named(git, choice.head) or commit)
    return branch, f"the change on {branch}"
