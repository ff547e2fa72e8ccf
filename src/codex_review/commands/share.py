"""`share`: writing what covers a commit, and what has been rejected, as notes. No other command writes a ref."""

import shlex

import msgspec
from msgspec import Struct

from codex_review.approvals import ledger, sharing
from codex_review.approvals.notes import LARGEST_BYTES
from codex_review.approvals.withdrawals import given_back, taken_over
from codex_review.commands.check import Checked, Question, check, examine
from codex_review.errors import ReviewError
from codex_review.git import notes
from codex_review.git.command import Git
from codex_review.git.remotes import push_remote
from codex_review.git.target import branch_named
from codex_review.model.note import Line
from codex_review.secrets.local_paths import LocalPaths
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.ledger_file import holding_ledger


class Sharing(Struct, frozen=True):
    checked: Checked
    # The commits whose shared approvals it withdrew.
    withdrawn: list[str] = []
    # The command that publishes the notes. None where none was written.
    push: str | None = None
    # Where the remote's notes could not be fetched, the commands that merge them.
    merge: str | None = None


def share(store: Store, revision: str) -> Sharing:
    """The remote's notes are merged in first, so that the push goes through."""
    store.require_writable()
    location = store.paths.location
    git = Git(location.root)
    masker, local = Masker(location.root), LocalPaths([location.root, location.main_checkout])

    def public(text: str) -> str:
        return local.hide(masker.mask(text))

    name = branch_named(git, revision)
    remote = push_remote(git, name or store.paths.branch)
    with notes.fetched(git, remote) as incoming:
        # The work may be built on a teammate's. Whoever reads this note trusts theirs too.
        question = Question(revision, notes=[notes.REF, *filter(None, [incoming.ref])])
        _take_in_withdrawals(store, question)
        with ledger.open_branch(store, store.load(), name) as branch:
            checked = examine(store, branch, question)
            found = checked.coverage
            assert checked.notes and found.commit
            new = sharing.new_withdrawals(branch, checked.notes, public)
            withdrawn = list(dict.fromkeys(commit for commit, _ in new))
            withdrawals = [withdrawal for _, withdrawal in new]
            lines: list[Line] = list(withdrawals)
            if found.covered:
                lines.append(sharing.shared_of(found, checked.notes.withdrawals + withdrawals, public))
            elif not found.blockers:
                checked = examine(store, branch, Question(revision))
        if not lines:
            return Sharing(checked)
        encoded = [_encoded(line) for line in lines]
        with holding_ledger(store.paths):
            if incoming.ref:
                notes.merge(git, incoming.ref)
            # A withdrawn commit may be gone, and `git notes prune` would then remove its note.
            for line in encoded:
                notes.add_line(git, found.commit, line)
    remote = remote or "origin"
    merge = notes.commands_to_merge(remote) if incoming.has_failed else None
    return Sharing(checked, withdrawn, shlex.join(["git", "push", remote, notes.REF]), merge)


def _take_in_withdrawals(store: Store, question: Question) -> None:
    """Their blockers become this clone's, until a note that the work rests on answers them."""
    found = check(store, question).coverage
    unanswered, answered = found.withdrawn.unanswered, found.withdrawn.answered
    if unanswered or answered:
        ledger.update(store, lambda stored: taken_over(given_back(stored, answered), unanswered, found.branch.name))


def _encoded(line: Line) -> bytes:
    encoded = msgspec.json.encode(line)
    if len(encoded) >= LARGEST_BYTES:
        raise ReviewError(
            f"The note would have {len(encoded):,} bytes, and one over {LARGEST_BYTES:,} is not read.",
            "Publish the branch in smaller parts.",
        )
    return encoded
