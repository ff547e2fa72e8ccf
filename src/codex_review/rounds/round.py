"""A round from request to record."""

import copy
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from codex_review.change.subject import Subject
from codex_review.config import Config
from codex_review.errors import NoSession, ReviewError, explain
from codex_review.model import transitions as progression
from codex_review.model.change import Names
from codex_review.model.record import Cycle, Failure, Round, now
from codex_review.model.session import Tokens
from codex_review.report.next_step import move_command
from codex_review.report.note import failed_passes, file_note
from codex_review.reviewers import refuse_inside_sandbox
from codex_review.reviewers.process import orderly_interrupts
from codex_review.rounds.attempt import Attempt, save_request, session_for
from codex_review.rounds.prepare import Request, open_subject, preflight
from codex_review.store import files
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store, claude_session
from codex_review.store.large_files import read_large_ids, save_large_ids
from codex_review.store.lock import Hold
from codex_review.store.mirror import remove_verdict
from codex_review.text import digest_of, file_name, printable
from codex_review.workflow.result import Result, escalation, failed, reviewed


def run_round(store: Store, config: Config, request: Request, tell: Callable[[str], None]) -> Result:
    """A round of the branch's cycle. Whatever can be refused is refused before anything is written."""
    store.require_writable()
    return conduct(store, config, lambda: _admitted(store, config), request, tell)


def conduct(
    store: Store,
    config: Config,
    load: Callable[[], Cycle],
    request: Request,
    tell: Callable[[str], None],
    finish: Callable[[Result], Result] = lambda result: result,
) -> Result:
    """`load` runs again under the lock, and `finish` runs before the lock is released."""
    cycle, large_ids = load(), read_large_ids(store.paths)
    refuse_inside_sandbox()
    preflight(store.paths, cycle, request, large_ids)
    with store.writing("once" if cycle.once else request.phase) as hold:
        return finish(_Conductor(store, hold, config, load(), request, tell, large_ids).run())


def _admitted(store: Store, config: Config) -> Cycle:
    cycle = store.load_or_blank()
    if cycle.closed:
        raise ReviewError(
            f"The cycle for the task '{cycle.task_description}' is closed: its code was approved.",
            'For a new task run `codex-review init "TASK"`. For more work on this one run `codex-state reset`.',
        )
    if not (config.session_id or cycle.session_id or "claude" in cycle.sessions):
        raise no_session(store)
    return cycle


def no_session(store: Store) -> NoSession:
    fix = (
        'Ask the user: start a new session with `codex-review init "TASK"`, or attach a live Codex session '
        "by setting CODEX_SESSION_ID in .codex-review/config.env?"
    )
    for other in open_cycles_elsewhere(store.paths)[:3]:
        fix += f" If this is the task '{other.task_description}', bring its open cycle here: `{move_command(other)}`."
    return NoSession(f"Branch {store.paths.branch} has no review session.", fix)


class _Conductor:
    def __init__(
        self,
        store: Store,
        hold: Hold,
        config: Config,
        cycle: Cycle,
        request: Request,
        tell: Callable[[str], None],
        large_ids: dict[str, str],
    ) -> None:
        self._store, self._paths, self._hold = store, store.paths, hold
        self._config, self._cycle, self._request, self._tell = config, cycle, request, tell
        self._large_ids = large_ids
        self._reviewers = request.reviewers or config.reviewers
        if cycle.chosen_reviewer and not request.reviewers and cycle.chosen_reviewer != config.reviewers[0]:
            self._reviewers = (cycle.chosen_reviewer,)
        self._chosen_before = cycle.chosen_reviewer
        self._deep = request.deep or config.depth == "deep"

    def run(self) -> Result:
        cycle, request = self._cycle, self._request
        self._name_task()
        # In memory only, until the round is recorded.
        cycle.max_iterations = request.limit or cycle.max_iterations
        cycle.chosen_reviewer = request.reviewers[0] if request.reviewers else cycle.chosen_reviewer
        cycle.calibrated, cycle.claude_session = self._config.calibrated, claude_session()
        with open_subject(self._paths, cycle, request, self._large_ids) as subject:
            key = self._key(subject)
            last = cycle.rounds[-1] if cycle.rounds and key == cycle.last_request else None
            if last and last.verdict == "APPROVED":
                return self._approve_again(last)
            if progression.at_limit(cycle, request.phase):
                return escalation(cycle, request.phase, request.as_command())
            pending = self._begin(subject)
            with orderly_interrupts():
                return self._repeat(last, pending) if last else self._ask(subject, pending, key)

    def _name_task(self) -> None:
        cycle = self._cycle
        label = cycle.task_description or "(no label)"
        if cycle.rounds or cycle.reviews_completed:
            previous = cycle.rounds[-1].at if cycle.rounds else cycle.last_review_timestamp
            self._tell(f"Continuing task: {label} (previous round {previous or 'unknown'})")
        elif not cycle.once:
            self._tell(f"Task: {label}")

    def _key(self, subject: Subject) -> str:
        """Names the request. Anything that changes the ledger outside a round clears the stored one."""
        cycle, config = self._cycle, self._config
        parts = (
            (self._request.phase, self._request.text.digest, subject.digest, subject.cache_key()),
            (self._reviewers, self._deep, config.session_id, config.model, config.claude_model, config.effort),
            (config.fast_mode, config.plan_guide, config.code_guide, config.calibrated, config.yolo),
            cycle.approved_plan.digest if cycle.approved_plan and self._request.phase == "code" else "",
        )
        return digest_of(ascii(parts))

    def _begin(self, subject: Subject) -> Round:
        cycle, phase, directory = self._cycle, self._request.phase, self._store.claim()
        iteration = progression.counters(cycle, phase)[0] + 1
        stem = f"codex-{phase}-{iteration}"
        # The shell plugin's attempts may have left only a log.
        attempt = files.free_stem(directory, stem, ".request.md", ".log")
        pending = Round(
            number=len(cycle.rounds) + 1,
            phase=phase,
            iteration=iteration,
            limit=cycle.max_iterations,
            attempt=attempt,
            subject=subject.digest,
            plan_path=self._plan_path(),
            reviewer=self._reviewers[0],
            session=session_for(cycle, self._config, self._reviewers[0]).id,
        )
        self._hold.announce(phase, attempt, f"{phase} review {iteration}/{pending.limit} by {pending.reviewer}")
        remove_verdict(directory)
        return pending

    def _plan_path(self) -> str:
        path = self._request.text.path
        return file_name(str(path)) if path and self._request.phase == "plan" else ""

    def _approve_again(self, last: Round) -> Result:
        last.plan_path = self._plan_path()
        progression.conclude(self._cycle, last)
        self._cycle.phase = last.phase
        self._store.save(self._cycle)
        return reviewed(self._cycle, self._paths.directory, replace(last, stored=True, notices=[]))

    def _repeat(self, last: Round, pending: Round) -> Result:
        self._save_request(pending)
        pending.stored, pending.summary, pending.unread = True, last.summary, last.unread
        pending.extent = last.extent and replace(last.extent, edited_meanwhile=Names())
        return self._record(self._cycle, pending)

    def _ask(self, subject: Subject, pending: Round, key: str) -> Result:
        before, directory = self._cycle, self._paths.home
        # Everything that an answer changes is changed in a copy, so that a failure leaves no trace of it.
        cycle = replace(
            before, findings=copy.deepcopy(before.findings), rounds=[*before.rounds], approvals=[*before.approvals]
        )
        attempt = Attempt(self._paths, self._hold, self._config, cycle, pending, subject, self._request)
        deep = self._deep and progression.may_be_deep(cycle, pending.phase, subject.digest)
        if self._request.deep and not deep:
            pending.notices.append("Only a phase's first round is deep. This one was an ordinary round.")
        started = time.monotonic()
        try:
            if not deep or pending.phase == "plan":  # Passes must not come across the description.
                self._save_request(pending)
            files.replace(directory / f"{pending.attempt}.log", "")
            subject.prepare(directory, pending.attempt)
            self._tell(f"Asking {pending.reviewer}: {pending.phase} review {pending.iteration}/{pending.limit}")
            attempt.run(self._reviewers, deep, self._tell)
            pending.seconds, pending.tokens = round(time.monotonic() - started, 2), attempt.tokens
            cycle.last_request = "" if any(each.failure for each in pending.passes) else key
            result = self._record(cycle, pending)
        except (ReviewError, OSError) as error:
            before.session_id, before.chosen_reviewer = cycle.session_id, self._chosen_before
            return self._record_failure(explain(error), pending, attempt, time.monotonic() - started)
        attempt.done()
        return result

    def _save_request(self, pending: Round) -> None:
        save_request(self._paths.home, pending, self._request.text)

    def _record(self, cycle: Cycle, done: Round) -> Result:
        done = replace(done, at=now(), order=time.time_ns())
        progression.complete(cycle, done)
        _spend(cycle, done.seconds, done.tokens)
        result = reviewed(cycle, self._paths.home, done)
        file_note(result)
        self._store.save(cycle)
        save_large_ids(self._paths, self._large_ids)
        return result

    def _record_failure(self, error: ReviewError, pending: Round, attempt: Attempt, seconds: float) -> Result:
        cycle, cause = self._cycle, " ".join([*pending.notices, error.cause, "No iteration was spent."])
        if any(not each.failure for each in pending.passes):
            cause += "".join(f"\n{line}." for line in failed_passes(pending)) + "\nA retry reuses the finished passes."
        if attempt.reply:
            kept = self._paths.home / f"{pending.attempt}.reply.md"
            try:
                files.replace(kept, attempt.reply)
                cause += f" The reply is kept in {kept}"
            except OSError:
                cause += f"\nThe reply could not be saved either, so here it is:\n{attempt.reply}"
        cycle.fail(pending.attempt, Failure(pending.phase, printable(cause), printable(error.fix)))
        _spend(cycle, seconds, attempt.tokens)
        with suppress(OSError):  # The failure may be that nothing can be written.
            self._save_request(pending)
            self._store.save(cycle)
        return replace(failed(cycle), session=pending.session)


def _spend(cycle: Cycle, seconds: float, tokens: Tokens) -> None:
    cycle.seconds = round(cycle.seconds + seconds, 2)
    cycle.tokens += tokens
