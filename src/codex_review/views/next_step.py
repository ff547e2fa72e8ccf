"""The next action in words: for an agent, and for a person at a terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import gettempdir

from codex_review.model import commands
from codex_review.model.action import Action, Kind
from codex_review.model.finding import Finding
from codex_review.text import one_line, some

NO_LIMIT = 999
_MOST_IDS = 10

_FOR_AN_AGENT: dict[Kind, str] = {
    "start": f"Run `{commands.ONCE}` for one review now, or `{commands.INIT}` to start a cycle.",
    "send first": f"Send a plan with `{commands.send('plan')}`, or finished code with `{commands.CODE}`.",
    "send": "No verdict stands. When the {phase} is ready, run: {send}",
    "implement": f"Implement the plan, then run: {commands.CODE}",
    "answer": "Check {ids} against the code, then fix or dispute each by id under 'Addressed concerns'.{repro} "
    "Then run: {send}",
    "ask about upheld": "{ids}: upheld twice, so ask the user. If they accept the risk: `{waive_for_them}`. "
    "Otherwise fix it and run: {send}",
    "ask about limit": f"That was the last round allowed, so ask the user: one more, no limit (--max-iter {NO_LIMIT}), "
    f"or `{commands.STOP}`? For one more, answer them and run: {{send}} --max-iter {{one_more}}",
    "ask about churn": "Two rounds in a row block only on defects that fixes brought in, so ask the user whether to "
    "change the approach. To go on, fix them and run: {send}",
    "escalate": "Summarise the rounds for the user, and ask which to run{piped}:\n"
    "  one more round: {detail} --max-iter {one_more}\n"
    "  no limit: {detail} --max-iter {no_limit}\n"
    f"  give up, with nothing approved: {commands.STOP}",
    "put plan to user": "{leftovers}Leave the plan file as it is and put it to the user (ExitPlanMode in plan mode). "
    f"Once they have approved it, run: {commands.IMPLEMENT}",
    "finish": f"{{leftovers}}The cycle is closed. Change nothing more; `{commands.CHECK}` confirms it.",
    "finish part": f"{{leftovers}}Only what is in the scope is approved. `{commands.CHECK}` says what is left.",
    "fix and look again": "Check {ids} against the {phase}, and fix what is right.{repro} "
    "Then run the same command again. `{report}` prints this review as Markdown.",
    "fix and commit": "Check {ids} against the code. This review is of a commit, so the next one sees a fix only once "
    "it is committed there. `{report}` prints this review as Markdown.",
    "read report": "Nothing blocks. `{report}` prints this review as Markdown.",
    "review": "To have it reviewed, run {first}{send}{options}",
    "review edits": "The approval does not cover the edits made during the round. Run {first}{send}",
    "commit": "The approved work is in the working tree, not in the commit. Commit all of it: {detail}",
    "remove secret": "Keep the secrets out of every commit: a later one that deletes them is not enough. {detail}"
    f"If the user wants them published, they can accept that: {commands.ACCEPT}",
    "ask to accept": "The user's settings keep that from every reviewer, and a tracked rule counts until its removal "
    f"is merged. Ask them to check the work themselves and accept it: {commands.ACCEPT}",
    "check out": f"Check out {{quoted}} and run `{commands.CHECK}` there. It names the next command.",
    "settle nested": "Commit that work in its own repository, or have git ignore it. "
    f"Then run `{commands.CHECK}` again.",
    "nothing to check": "There is no new work to review. "
    f"To ask about earlier commits, run `{commands.CHECK} --base REF`.",
    "withdrawn": "A later review rejected this work, and its shared approval was withdrawn. Bring in the fix, or run "
    f"`{commands.SHARE}`, which takes the blocker over so that a round can rule on it.",
    "wait": f"A round is running ({{detail}}). To watch it: {commands.WAIT}",
    "fix error": "{detail}",
}

# Each command is on a line of its own, so that wrapping leaves it whole.
_ANSWER = (
    "Fix each blocker, or say in the {text} why it is wrong, naming its id.{repro_line} Then:\n  {send}\n"
    "To accept one as it is:\n  {waive}"
)
_FOR_A_PERSON: dict[Kind, str] = {
    "answer": _ANSWER,
    "ask about upheld": _ANSWER,
    "ask about churn": _ANSWER,
    "ask about limit": _ANSWER.replace("{send}", "{send} --max-iter {one_more}"),
    "put plan to user": f"If you approve the plan too:\n  {commands.IMPLEMENT}",
    "finish": f"Commit the work. To confirm the approval:\n  {commands.CHECK}",
    "fix and look again": "Fix {ids}, then run the same command again. For a page to read or share:\n  {page}",
    "read report": "For a page to read or share:\n  {page}",
}

_FIRST = {"": "", "init": f"`{commands.INIT}`, then: ", "reset": f"`{commands.RESET}`, then: "}


def for_an_agent(action: Action) -> str:
    words = _FOR_AN_AGENT[action.kind].format_map(_values(action))
    if action.question:
        return f"First put the reviewer's question to the user: “{one_line(action.question, 600)}” {words}"
    return words


def for_a_person(action: Action) -> str:
    words = _FOR_A_PERSON.get(action.kind, _FOR_AN_AGENT[action.kind]).format_map(_values(action))
    return f"Answer the reviewer's question above. {words}" if action.question else words


def after_repro(findings: Sequence[Finding], in_a_cycle: bool) -> str:
    """`findings` have this run as their `rerun`."""
    failing = [finding for finding in findings if finding.still_fails]
    if confirmed := [finding.id for finding in failing if not finding.is_unconfirmed]:
        return f"Fix {some(confirmed)}, then run `{commands.REPRO}` again. If you disagree, say why in the next round."
    review = f"answer each finding by id, and run: {commands.CODE}" if in_a_cycle else "have it reviewed again."
    shown = [each for each in findings if each.rerun and each.rerun.outcome == "passed" and not each.proof_says_nothing]
    if unknown := [finding.id for finding in findings if finding not in shown]:
        return f"No proof settles {some(unknown)}, so check the code by reading. Then {review}"
    return f"Only the reviewer closes a finding, so {review}"


def _values(action: Action) -> dict[str, object]:
    first_id = action.findings[0] if action.findings else "ID"
    ids = ", ".join(action.findings[:_MOST_IDS])
    if len(action.findings) > _MOST_IDS:
        ids += " and the rest"
    report = commands.report(action.detail)
    values: dict[str, object] = {
        "phase": action.phase,
        "text": "plan" if action.phase == "plan" else "description",
        "send": commands.send(action.phase, action.plan_path),
        "first": _FIRST[action.first],
        "ids": ids,
        "waive": commands.waive(first_id),
        "waive_for_them": commands.waive(first_id, "THEIR REASON"),
        "one_more": action.spent + 1,
        "no_limit": max(NO_LIMIT, action.spent + 1),
        "detail": action.detail,
        "quoted": shlex.quote(action.detail),
        "options": f" {action.detail}".rstrip(),
        "report": report,
        "page": f"{report} --format html > {Path(gettempdir(), 'review.html')}",
    }
    values |= dict.fromkeys(("piped", "leftovers", "repro", "repro_line"), "")
    if "-file -" in action.detail:
        values["piped"] = " (with the same text on stdin)"
    if action.findings:
        values["leftovers"] = f"Show the user {ids}, fix none unasked, and ask: now, a separate task, or never? "
    if action.has_proofs:
        values["repro"] = f" `{commands.REPRO}` runs the proofs, and costs no round."
        values["repro_line"] = f" To run the proofs on your fix:\n  {commands.REPRO}\n"
    if action.fixable:
        # Each was tested alone, and two may edit one line.
        only, *others = action.fixable
        command = f"{commands.FIX} {'ID' if others else only}"
        fix = f"the tested fix of {some(action.fixable, limit=_MOST_IDS)}" if others else "the tested fix"
        values["repro"] = f" Where you agree, `{command}` applies {fix}.{values['repro']}"
        values["repro_line"] = f" To apply {fix}:\n  {command}\n{str(values['repro_line']).lstrip()}"
    return values
