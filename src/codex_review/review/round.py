"""A round from request to record."""

import copy
import hashlib
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from codex_review.errors import NoSession, ReviewError, explain
from codex_review.git.base import current_base
from codex_review.git.snapshot import Camera, read_large_ids, snapshot_of_commit
from codex_review.review import progression, scope
from codex_review.review.attempt import Attempt, session_for
from codex_review.review.change import CodeChange
from codex_review.review.note import file_note
from codex_review.review.plan import Plan
from codex_review.review.request import Text
from codex_review.review.result import Result, escalation, failed, reviewed
from codex_review.review.subject import Subject
from codex_review.reviewers import refuse_inside_sandbox
from codex_review.reviewers.process import orderly_interrupts
from codex_review.store import files
from codex_review.store.archive import open_cycles_elsewhere
from codex_review.store.branch import Store, claude_session
from codex_review.store.config import Config
from codex_review.store.lock import Hold
from codex_review.store.mirror import remove_verdict
from codex_review.store.record import (
    Cycle,
    Extent,
    Failure,
    Names,
    Phase,
    ReviewerName,
    Round,
    Scope,
    Tokens,
    now,
)
from codex_review.text import file_name, printable


class Request(Struct, kw_only=True):
    phase: Phase
    text: Text
    limit: int | None = None
    base: str | None = None
    paths: tuple[str, ...] = ()
    commit: str | None = None
    deep: bool = False
    reviewers: tuple[ReviewerName, ...] = ()

    def as_command(self) -> str:
        """The command that sends this again. A long text that has no file goes on stdin."""
        words = ["codex-review", self.phase]
        short = len(self.text.text) <= 500 and self.text.text.isprintable() and self.text.text[0] != "-"
        if self.text.path or self.phase == "plan" or not short:
            words += [
                "--plan-file" if self.phase == "plan" else "--description-file",
                str(self.text.path or "-"),
            ]
        else:
            words.append(self.text.text)
        words += ["--base", self.base] if self.base else []
        words += [part for path in self.paths for part in ("--path", path)]
        return shlex.join(words + (["--reviewer", self.reviewers[0]] if self.reviewers else []))


def run_round(store: Store, config: Config, request: Request, tell: Callable[[str], None]) -> Result:
    """A round of the branch's cycle. Whatever can be refused is refused before anything is written."""
    store.require_writable()
    _admitted(store, config)
    refuse_inside_sandbox()
    with store.writing(request.phase) as hold:
        return Conductor(store, hold, config, _admitted(store, config), request, tell).run()


def _admitted(store: Store, config: Config) -> Cycle:
    cycle = store.load() or Cycle(max_iterations=config.max_iterations)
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
        move = shlex.join(["codex-state", "move", other.branch])
        fix += f" If this is the task '{other.task_description}', bring its open cycle here: `{move}`."
    return NoSession(f"Branch {store.paths.branch} has no review session.", fix)


class Conductor:
    def __init__(
        self,
        store: Store,
        hold: Hold,
        config: Config,
        cycle: Cycle,
        request: Request,
        tell: Callable[[str], None],
    ) -> None:
        self._store, self._paths, self._hold = store, store.paths, hold
        self._config, self._cycle, self._request, self._tell = config, cycle, request, tell
        self._large_ids = read_large_ids(self._paths.large_ids)
        self._reviewers = request.reviewers or config.reviewers
        if cycle.chosen_reviewer and not request.reviewers and cycle.chosen_reviewer != config.reviewers[0]:
            self._reviewers = (cycle.chosen_reviewer,)
        self._deep = request.deep or config.depth == "deep"

    def run(self) -> Result:
        cycle, request = self._cycle, self._request
        self._name_task()
        self._adopt_request()
        with self._subject() as subject:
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
            self._tell(f"Continuing task: {label} (previous round {previous})")
        elif not cycle.once:
            self._tell(f"Task: {label}")

    def _adopt_request(self) -> None:
        """In memory only, until the round is recorded."""
        cycle, request = self._cycle, self._request
        cycle.max_iterations = request.limit or cycle.max_iterations
        cycle.chosen_reviewer = request.reviewers[0] if request.reviewers else cycle.chosen_reviewer
        cycle.calibrated = self._config.calibrated
        cycle.claude_session = claude_session()
        cycle.left_out |= request.text.left_out(self._paths.location.root)
        if request.phase == "code" and not request.commit:
            cycle.scope = scope.chosen_scope(self._paths, cycle.scope, request.base, request.paths)

    @contextmanager
    def _subject(self) -> Iterator[Subject]:
        cycle, request, paths = self._cycle, self._request, self._paths
        span = cycle.scope or Scope("", "")
        with scope.cycle_objects(paths, writing=True) as objects:
            camera = Camera(objects, span.paths, cycle.left_out, self._large_ids)
            if request.phase == "plan":
                yield Plan(request.text, paths.location.root, camera)
                return
            if request.commit:
                base, name = objects.git.tree(span.start), span.start[:12] or "no commit"
                snapshot = snapshot_of_commit(objects, base, request.commit, span.paths)
            else:
                base, name = current_base(objects.git, paths.branch, span.start, span.fork)
                snapshot = camera.take(base, keep_text=True)
            if not snapshot.changes:
                raise scope.nothing_to_review(objects.git, name, span, snapshot.nested)
            extent = Extent(base=base, base_name=name, start=span.start, head=snapshot.head or "")
            extent.paths, extent.left_out = span.paths, dict(cycle.left_out)
            change = CodeChange(objects, snapshot, extent, None if request.commit else camera)
            try:
                yield change
            finally:
                change.settle()

    def _key(self, subject: Subject) -> str:
        """Names the request. Anything that changes the ledger outside a round clears the stored one."""
        cycle, config = self._cycle, self._config
        parts = (
            (self._request.phase, self._request.text.digest, subject.digest, subject.surroundings()),
            (
                self._reviewers,
                self._deep,
                config.session_id,
                config.model,
                config.claude_model,
                config.effort,
            ),
            (config.fast_mode, config.plan_guide, config.code_guide, config.calibrated, config.yolo),
            cycle.approved_plan.digest if cycle.approved_plan and self._request.phase == "code" else "",
        )
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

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
            before,
            findings=copy.deepcopy(before.findings),
            rounds=[*before.rounds],
            approvals=[*before.approvals],
        )
        attempt = Attempt(self._paths, self._hold, self._config, cycle, pending, subject, self._request.text)
        deep = self._deep and not progression.counters(cycle, pending.phase)[1]
        if self._request.deep and not deep:
            pending.notices.append("Only a phase's first round is deep. This one was an ordinary round.")
        started = time.monotonic()
        try:
            self._save_request(pending)
            files.replace(directory / f"{pending.attempt}.log", "")
            subject.prepare(directory, pending.attempt)
            self._tell(f"Asking {pending.reviewer}: {pending.phase} review {pending.iteration}/{pending.limit}")
            attempt.run(self._reviewers, deep, self._tell)
            pending.seconds, pending.tokens = round(time.monotonic() - started, 2), attempt.tokens
            cycle.last_request = key
            result = self._record(cycle, pending)
        except (ReviewError, OSError) as error:
            before.session_id = cycle.session_id
            return self._record_failure(explain(error), pending, attempt, time.monotonic() - started)
        attempt.done()
        return result

    def _save_request(self, pending: Round) -> None:
        files.replace(self._paths.home / progression.request_file(pending), self._request.text.data)

    def _record(self, cycle: Cycle, done: Round) -> Result:
        done = replace(done, at=now(), order=time.time_ns())
        progression.complete(cycle, done)
        _spend(cycle, done.seconds, done.tokens)
        result = reviewed(cycle, self._paths.home, done)
        file_note(result)
        self._store.save(cycle)
        if self._large_ids:
            with suppress(OSError):
                recent = dict(list(self._large_ids.items())[-5000:])
                files.replace(self._paths.large_ids, msgspec.json.encode(recent))
        return result

    def _record_failure(self, error: ReviewError, pending: Round, attempt: Attempt, seconds: float) -> Result:
        cycle, cause = self._cycle, " ".join([*pending.notices, error.cause, "No iteration was spent."])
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
            self._store.save(cycle)
        return replace(failed(cycle), session=pending.session)


def _spend(cycle: Cycle, seconds: float, tokens: Tokens) -> None:
    cycle.seconds = round(cycle.seconds + seconds, 2)
    cycle.tokens += tokens
