"""Before ExitPlanMode: only a plan that the reviewer approved goes to the user."""

from pathlib import Path

from codex_review.hosts.claude.hooks.event import Event, Reply, denial
from codex_review.model import commands, transitions
from codex_review.model.gate import Ruling, judge
from codex_review.model.record import Cycle
from codex_review.store import lock
from codex_review.store.branch import Store
from codex_review.store.reading import read_text, read_verdict, read_word
from codex_review.text import digest_of, inert, one_line


def handle(event: Event) -> Reply | None:
    store = Store(event.paths)
    cycle = store.load()
    if not _is_in_use(cycle, event.session) and not event.auto_review:
        return _deny_a_rejected_plan(event, store, cycle)
    if notice := _replacement_notice(event, cycle):
        return denial(notice)
    holder = None if store.distrust else lock.running(event.paths)
    if holder and holder.phase:
        return denial(f"A review round is still running.\nRun: {commands.WAIT}")
    ruling = _judge(event, store, cycle)
    if ruling.remove_verdict or ruling.adopt:
        with store.writing("hook gate"):
            cycle = store.load()
            ruling = _judge(event, store, cycle)
            _record(ruling, store, cycle, event.session)
    if not ruling.denial:
        return None
    return _denial(ruling.denial, event, store, cycle)


def _is_in_use(cycle: Cycle | None, session: str) -> bool:
    if cycle is None:
        return False
    return not cycle.closed or (bool(session) and cycle.author_session == session)


def _replacement_notice(event: Event, cycle: Cycle | None) -> str:
    if cycle is None or cycle.author_session == event.session:  # The usual case does without the ledger.
        return ""
    from codex_review.hosts.claude.hooks.cycles import replacement_notice

    return replacement_notice(event, cycle)


def _deny_a_rejected_plan(event: Event, store: Store, cycle: Cycle | None) -> Reply | None:
    """Leaving the branch or archiving the cycle does not answer the reviewer."""
    from codex_review.findings.plans import rejecting_cycle
    from codex_review.store.ledger_file import read_ledger

    review = rejecting_cycle(read_ledger(event.paths), event.session, digest_of(event.text("tool_input", "plan")))
    if not review:
        return None
    reason = f"The reviewer requested changes to the plan for the task '{one_line(review.task)}'. Address them."
    if review.ending or review.branch == event.paths.branch:
        return _denial(reason, event, store, cycle)
    reason += f" Its cycle is on the branch {review.branch}."
    return _denial(reason, event, store, cycle, opening=commands.move(review.branch))


def _judge(event: Event, store: Store, cycle: Cycle | None) -> Ruling:
    directory = event.paths.directory
    word = None if store.distrust else read_verdict(directory)
    phase = read_word(directory / "verdict.phase")
    plan: str | None = event.text("tool_input", "plan")
    if not plan and cycle and cycle.verdict and cycle.verdict.plan_path:
        plan = read_text(Path(cycle.verdict.plan_path))
    return judge(cycle, word, phase, event.session, digest_of(plan) if plan else None)


def _record(ruling: Ruling, store: Store, cycle: Cycle | None, session: str) -> None:
    from codex_review.approvals import ledger
    from codex_review.store.mirror import remove_verdict

    if ruling.remove_verdict:
        remove_verdict(store.paths.directory)
    if cycle and ruling.remove_verdict:
        ledger.save(store, transitions.remove_verdict(cycle))
    if cycle and ruling.adopt:
        ledger.save(store, transitions.hand_to(cycle, session))


def _denial(reason: str, event: Event, store: Store, cycle: Cycle | None, opening: str = commands.INIT) -> Reply:
    """`opening` is the command that gives the branch an open cycle, if it has none."""
    lines = [reason]
    if store.distrust:
        lines.append(str(store.distrust))
    lines.append(f"Run in {event.paths.location.root}, with the Bash timeout at 600000 and dangerouslyDisableSandbox:")
    if cycle is None or cycle.closed:
        lines.append(f"  {opening}")
    lines.append(f"  {commands.send('plan', _plan_path(event, cycle))}")
    if cycle and not cycle.closed:
        lines.append(f"The open cycle is for '{cycle.task_description}'. If this plan is other work, `init` first.")
    lines.append("The codex-review skill says how. Call ExitPlanMode again once the plan is APPROVED.")
    return denial(inert("\n".join(lines)))


def _plan_path(event: Event, cycle: Cycle | None) -> str:
    if path := event.text("tool_input", "planFilePath"):
        return path
    last = cycle and cycle.last_round("plan")
    return last.plan_path if last else ""
