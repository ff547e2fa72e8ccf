"""Before ExitPlanMode: only a plan that the reviewer approved goes to the user."""

from pathlib import Path

from codex_review.hooks.dispatch import Event, Reply, denial
from codex_review.model import commands, transitions
from codex_review.model.gate import Ruling, judge
from codex_review.model.record import Cycle
from codex_review.store import lock
from codex_review.store.branch import Store
from codex_review.store.reading import read_text, read_verdict, read_word
from codex_review.text import digest_of, inert


def handle(event: Event) -> Reply | None:
    store = Store(event.paths)
    cycle = store.load()
    is_ours = cycle and (not cycle.closed or (event.session and cycle.claude_session == event.session))
    if not is_ours and not event.is_automatic():
        return None
    if not store.distrust and (holder := lock.running(event.paths)) and holder.phase:
        return denial(f"A review round is still running.\nRun: {commands.WAIT}")
    ruling = _judge(event, store, cycle)
    if ruling.remove_verdict or ruling.adopt:
        with store.writing("hook gate"):
            cycle = store.load()
            ruling = _judge(event, store, cycle)
            _record(ruling, store, cycle, event.session)
    return denial(inert(f"{ruling.denial}\n{_commands(event, store, cycle)}")) if ruling.denial else None


def _judge(event: Event, store: Store, cycle: Cycle | None) -> Ruling:
    directory = event.paths.directory
    word = None if store.distrust else read_verdict(directory)
    reviewed_file = cycle.verdict.plan_path if cycle and cycle.verdict else ""
    plan = event.text("tool_input", "plan") or (reviewed_file and read_text(Path(reviewed_file)))
    phase = read_word(directory / "verdict.phase") if word else ""
    return judge(cycle, word, phase, event.session, digest_of(plan) if plan else None)


def _record(ruling: Ruling, store: Store, cycle: Cycle | None, session: str) -> None:
    from codex_review.store.mirror import remove_verdict

    if ruling.remove_verdict:
        remove_verdict(store.paths.directory)
    if cycle and (ruling.remove_verdict or ruling.adopt):
        store.save(transitions.hand_to(cycle, session) if ruling.adopt else transitions.remove_verdict(cycle))


def _commands(event: Event, store: Store, cycle: Cycle | None) -> str:
    last = cycle.last_round("plan") if cycle else None
    review = commands.send("plan", event.text("tool_input", "planFilePath") or (last.plan_path if last else ""))
    lines = [str(store.distrust)] if store.distrust else []
    lines.append(f"Run in {event.paths.location.root}, with the Bash timeout at 600000 and dangerouslyDisableSandbox:")
    if cycle is None or cycle.closed:
        lines.append(f"  {commands.INIT}")
    lines.append(f"  {review}")
    if cycle and not cycle.closed:
        lines.append(f"The open cycle is for '{cycle.task_description}'. If this plan is other work, `init` first.")
    return "\n".join([*lines, "The codex-review skill says how. Call ExitPlanMode again once the plan is APPROVED."])
