"""One round, from the request to the record: prepare, run, apply."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.approvals.branch import Branch
from codex_review.approvals.kept import keep_versions
from codex_review.change.code_work import CodeWork
from codex_review.config import Config
from codex_review.errors import ReviewError, explain
from codex_review.model import replacement
from codex_review.model.record import Cycle, now
from codex_review.rounds import result
from codex_review.rounds.apply import apply, apply_failure, apply_stored
from codex_review.rounds.evidence import Examiner
from codex_review.rounds.prepare import prepare
from codex_review.rounds.request import Request, reviewers_for
from codex_review.rounds.result import Observer, Result
from codex_review.rounds.run import run
from codex_review.rounds.runner import Runner
from codex_review.rounds.spec import Failed, Outcome, Spec
from codex_review.sandbox.process import orderly_interrupts
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.store.lock import Hold
from codex_review.store.mirror import remove_verdict
from codex_review.store.paths import OBJECTS
from codex_review.text import as_sentence, unix_lines


def run_round(
    store: Store, hold: Hold, config: Config, cycle: Cycle, request: Request, observer: Observer, on_failure: Cycle
) -> Result:
    """`on_failure` is the record that a failed round leaves, with only the failure added."""
    reviewers = reviewers_for(cycle, config, request)
    with (
        Runner(store.paths, hold, request.applied_to(config, reviewers[0]), reviewers) as runner,
        ledger.open_branch(store, cycle, request.branch, inside=runner.private) as branch,
    ):
        assert branch.cycle
        cycle = branch.cycle
        if refusal := replacement.refusal(cycle, branch.ledger, store.author_session):
            raise refusal
        spec, examiner = prepare(store, config, branch, request, runner.masker)
        pending, is_repeat = spec.pending, _is_repeat(cycle, spec)
        if is_repeat and cycle.rounds[-1].verdict == "APPROVED":
            return _approve_again(store, apply_stored(cycle, spec, now()))
        if pending.iteration > pending.limit:
            return result.escalation(cycle, pending.phase, pending.limit, spec.request.as_command())
        title = f"{pending.phase} review {pending.iteration}/{pending.limit}"
        hold.announce(pending.phase, pending.attempt, f"{title} by {pending.reviewer}")
        remove_verdict(store.claim())
        with orderly_interrupts(), ThreadPoolExecutor(1) as meanwhile:
            if is_repeat:
                files.replace(store.paths.home / pending.request_file, spec.request.text.data)
                return _commit(store, apply_stored(cycle, spec, now()), observer)
            observer.tell(f"Asking {pending.reviewer}: {title}")
            # This is the one step that grows with the repository, so it runs while the reviewer thinks.
            tree = meanwhile.submit(examiner.tree_id)
            outcome = run(spec, runner, examiner.finding, observer.tell)
            if isinstance(outcome, Failed):
                return _record_failure(store, on_failure, spec, outcome)
            try:
                return record(store, branch, spec, examiner, outcome, tree.result(), observer)
            except (ReviewError, OSError) as error:
                done = outcome.done
                unsaved = Failed(explain(error), outcome.session, done.seconds, done.tokens, outcome.replies)
                return _record_failure(store, on_failure, spec, unsaved)


def _is_repeat(cycle: Cycle, spec: Spec) -> bool:
    """The same request as the last, and no blocker has been carried in since."""
    has_same_findings = [each.status for each in spec.findings] == [each.status for each in cycle.findings]
    return bool(cycle.rounds) and spec.key == cycle.last_request and has_same_findings


def _approve_again(store: Store, cycle: Cycle) -> Result:
    ledger.save(store, cycle)
    again = replace(cycle.rounds[-1], stored=True, notices=[])
    return replace(result.reviewed(cycle, store.paths.home), round=again)


def record(
    store: Store, branch: Branch, spec: Spec, examiner: Examiner, outcome: Outcome, tree_id: str, observer: Observer
) -> Result:
    """`tree_id` is that of the reviewed content."""
    assert branch.cycle
    directory = store.paths.home
    files.replace(directory / "last_response.txt", outcome.replies[-1])
    if len(outcome.replies) > 1:
        _keep_replies(directory, spec, outcome.replies)
    outcome, evidence = examiner.evidence(outcome, tree_id)
    cycle = apply(branch.cycle, spec, outcome, evidence, now())
    if isinstance(examiner.work, CodeWork):
        branch.objects.keep(directory / OBJECTS, without=examiner.work.unsafe_blobs)
        approvals = cycle.approvals[-1:] if cycle.closed and not cycle.once else []
        keep_versions(store.paths, branch.blobs, examiner.masker, approvals, cycle.findings)
    recorded = _commit(store, cycle, observer)
    if spec.deep:
        with suppress(OSError):  # The next deep review asks afresh.
            files.remove(store.paths.passes)
    return recorded


def _commit(store: Store, cycle: Cycle, observer: Observer) -> Result:
    """The note comes first, since replacing the record is the commit point."""
    reviewed = result.reviewed(cycle, store.paths.home)
    note = reviewed.note
    assert note
    note.parent.mkdir(exist_ok=True)
    if note.exists():
        older = files.free_stem(note.parent, f"{note.stem}.earlier", ".md")
        files.rename(note, note.with_name(f"{older}.md"))
    files.replace(note, observer.describe(reviewed))
    for finding in cycle.findings:
        if script := reviewed.scripts.get(finding.id):
            script.parent.mkdir(exist_ok=True)
            files.replace(script, f"{unix_lines(finding.proof or '').strip()}\n")
    ledger.save(store, cycle)
    return reviewed


def _record_failure(store: Store, cycle: Cycle, spec: Spec, failed: Failed) -> Result:
    directory = store.paths.home
    cause = f"{as_sentence(failed.error.cause)} No iteration was spent."
    if failed.replies:
        try:
            cause += f" The reply is kept in {_keep_replies(directory, spec, failed.replies)}"
        except OSError:
            cause += "\nThe reply could not be saved either, so here it is:\n" + "\n\n".join(failed.replies)
    cycle = apply_failure(cycle, spec, replace(failed, error=ReviewError(cause, failed.error.fix)), now())
    # The failure may be that nothing can be written.
    with suppress(OSError):
        files.replace(directory / spec.pending.request_file, spec.request.text.data)
        store.save(cycle)
    with suppress(ReviewError, OSError):
        ledger.record_cycle(store, cycle)
    return replace(result.failed(cycle), session=failed.session.id)


def _keep_replies(directory: Path, spec: Spec, replies: list[str]) -> Path:
    path = directory / f"{spec.pending.attempt}.reply.md"
    files.replace(path, "\n\n".join(replies))
    return path
