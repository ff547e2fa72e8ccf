"""`share`: writing what covers a commit as a note on it. No other command writes a ref."""

import shlex

import msgspec
from msgspec import Struct

from codex_review.approvals.branch import Branch
from codex_review.approvals.coverage import Coverage
from codex_review.approvals.ledger import open_branch
from codex_review.approvals.notes import LARGEST_BYTES
from codex_review.approvals.sharing import shared_of
from codex_review.commands import standing
from codex_review.commands.shared import SharedStanding, examine_shared
from codex_review.commands.standing import Question
from codex_review.errors import ReviewError
from codex_review.git import notes
from codex_review.git.command import Git
from codex_review.git.remotes import push_remote
from codex_review.git.target import branch_named
from codex_review.secrets.local_paths import LocalPaths
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.ledger_file import holding_ledger


class Outcome(Struct, frozen=True):
    found: SharedStanding
    # The command that publishes the note. None where the commit is not covered, so that none was written.
    push: str | None = None
    # Where the remote's notes could not be fetched, the commands that merge them.
    merge: str | None = None


def share(store: Store, revision: str) -> Outcome:
    """The remote's notes are merged in first, so that the push goes through."""
    store.require_writable()
    git = Git(store.paths.location.root)
    question = Question(revision)
    with open_branch(store, store.load(), branch_named(git, revision)) as branch:
        found = SharedStanding(standing.examine(store, branch, question))
        remote = push_remote(git, branch.name)
        with notes.fetched(git, remote) as incoming:
            if found.standing.coverage.uncovered:
                # The work may be built on a teammate's. Whoever reads this note trusts theirs too.
                wider = examine_shared(store, branch, question, [notes.REF, *filter(None, [incoming.ref])])
                if wider.standing.coverage.covered:
                    found = wider
            coverage = found.standing.coverage
            if not (coverage.covered and coverage.commit):
                return Outcome(found)
            line = _line(branch, coverage)
            with holding_ledger(store.paths):
                if incoming.ref:
                    notes.merge(git, incoming.ref)
                notes.add_line(git, coverage.commit, line)
    remote = remote or "origin"
    merge = notes.commands_to_merge(remote) if incoming.has_failed else None
    return Outcome(found, shlex.join(["git", "push", remote, notes.REF]), merge)


def _line(branch: Branch, coverage: Coverage) -> bytes:
    location = branch.objects.location
    masker, local = Masker(location.root), LocalPaths([location.root, location.main_checkout])
    line = msgspec.json.encode(shared_of(branch, coverage, lambda text: local.hide(masker.mask(text))))
    if len(line) >= LARGEST_BYTES:
        raise ReviewError(
            f"The note would have {len(line):,} bytes, and one over {LARGEST_BYTES:,} is not read.",
            "Publish the branch in smaller parts.",
        )
    return line
