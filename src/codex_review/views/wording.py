"""How a finding, an approval and a round are put into words. All of it is plain text, which every view shares."""

from pathlib import Path

from codex_review.approvals.credits import Credit
from codex_review.approvals.secret_files import SecretFile
from codex_review.findings.standing import Standing
from codex_review.model.approval import Approval
from codex_review.model.change import Names, ReviewedChange
from codex_review.model.finding import Event, Finding
from codex_review.model.record import Round
from codex_review.model.sandbox import WITHOUT_A_LAB
from codex_review.model.session import Tokens
from codex_review.text import clip, count, file_name, inert, one_line, some
from codex_review.views.proofs import (
    check_outcome,
    doubts,
    is_fixed_over_its_proof,
    last_line,
    latest_run,
    proof_mark,
    rerun_mark,
    tested_fix,
)

STANDINGS = {
    Standing.BLOCKING: "Blocking",
    Standing.WAIVED: "Waived by the user",
    Standing.NON_BLOCKING: "Non-blocking",
    Standing.PRE_EXISTING: "Pre-existing",
    Standing.FIXED: "Fixed",
    Standing.WITHDRAWN: "Withdrawn",
}
EVENTS = {
    "raised": "Raised",
    "carried": "Taken over from an earlier review",
    "answered": "The author answered",
    "upheld": "The reviewer upheld it",
    "repeated": "The reviewer raised it again",
    "demoted": "The reviewer ruled the rest minor",
    "fixed": "The reviewer ruled it fixed",
    "withdrawn": "The reviewer withdrew it",
    "waived": "The user waived it",
    "unwaived": "The user took back the waiver",
    "reopened": "Reopened",
}
KINDS = {"approved": "Approved", "waived": "Approved by the user's waiver", "accepted": "Accepted without review"}

_CODE_STATES = {"changed": "its code has changed", "gone": "its code is gone"}
_MOST_LISTED = 12


# A finding.


def place(finding: Finding) -> str:
    if not finding.file:
        return ""
    name = clip(file_name(finding.file), 300)
    return f"{name}:{finding.line}" if finding.line else name


def marks(finding: Finding, in_a_report: bool = False) -> list[str]:
    repeats = f"repeats {finding.repeats}"
    if finding.repeats_waived:
        repeats += ", which the user waived"
    is_unsettled = finding.status in ("open", "waived")
    known = {
        "place not found": finding.place == "not found",
        "line corrected": finding.place == "corrected" and not in_a_report,
        _CODE_STATES.get(finding.code_state, ""): is_unsettled and bool(finding.code or finding.code_state == "gone"),
        proof_mark(finding): not finding.is_demoted,
        rerun_mark(finding): not finding.is_demoted,
        f"was {finding.raised_as}": finding.is_demoted,
        f"not pre-existing: {finding.not_pre_existing}": bool(finding.not_pre_existing),
        "raised late on unchanged code": finding.late,
        "from an earlier review": finding.is_carried,
        repeats: bool(finding.repeats),
        "waived by the user": finding.status == "waived" and not in_a_report,
    }
    return [mark for mark, applies in known.items() if mark and applies]


def details(finding: Finding) -> dict[str, str]:
    """All of it, for the note."""
    run = latest_run(finding)
    proof = {"Proof": finding.proof or "", "Output": run.output if run else "", "Tested fix": tested_fix(finding)}
    return _described(finding, proof)


def essentials(finding: Finding, script: Path | None) -> dict[str, str]:
    """What it takes to act on it. `script` is where its proof is saved."""
    run = latest_run(finding)
    parts = _described(finding, {"Output": last_line(run) if run else "", "Proof": str(script or "")})
    if finding.severity == "minor" and not finding.can_block:
        return {label: text for label, text in parts.items() if label in ("Waived", "What is left", "Fix")}
    return parts


def _described(finding: Finding, proof: dict[str, str]) -> dict[str, str]:
    parts = {"Waived": finding.ruling() if finding.status == "waived" else ""}
    if finding.is_demoted:
        parts["What is left"] = finding.said("demoted")[-1]
    else:
        upheld = finding.said("upheld")
        parts |= {"Scenario": finding.scenario, "Rule": finding.rule or "", "Fix": finding.fix, **proof}
        parts["Unconfirmed"] = doubts(finding)
        parts["Upheld"] = upheld[-1] if upheld and finding.status == "open" else ""
    return {label: text.strip() for label, text in parts.items() if text.strip()}


def titled(finding: Finding, limit: int = 120) -> str:
    title = one_line(finding.title, limit)
    return f"{title} ({place(finding)})" if finding.file else title


def named(finding: Finding, limit: int = 120) -> str:
    return f"{one_line(finding.id)} [{finding.severity}] {titled(finding, limit)}"


def with_its_proof(finding: Finding) -> str:
    """For a line that names several. Our own marks come before the title, which could imitate them."""
    tags = filter(None, [finding.severity, rerun_mark(finding) or proof_mark(finding)])
    return f"{finding.id} [{', '.join(tags)}] “{one_line(finding.title, 100)}”"


def as_a_blocker(finding: Finding) -> str:
    return f"open blocker: {finding.id} {titled(finding)} [{finding.raised_as}]"


def as_a_caveat(finding: Finding) -> str:
    if finding.status == "waived":
        return f"Waived: {named(finding)}: {one_line(finding.ruling())}"
    if finding.pre_existing:
        return f"Pre-existing: {named(finding)}"
    if finding.phase == "plan":
        return f"Open on the plan: {named(finding)}"
    if finding.can_block:
        return f"Open: {named(finding)}"
    return f"Demoted: {named(finding)}, {'a repeat of a waived finding' if finding.repeats_waived else 'raised late'}"


def in_brief(finding: Finding) -> str:
    tags = "".join(f" [{mark}]" for mark in marks(finding))
    return f"- {named(finding, 300)}{tags}"


def with_details(finding: Finding, parts: dict[str, str], limit: int = 1_000_000) -> str:
    rows = [f"  {label}: {_indented(text, limit)}" for label, text in parts.items()]
    return "\n".join([in_brief(finding), *rows])


def as_settled(finding: Finding, limit: int = 100_000) -> str:
    line = f"{finding.id} is ruled {finding.status}"
    if not is_fixed_over_its_proof(finding):
        return f"{line}: {one_line(finding.ruling(), limit)}"
    assert finding.rerun
    output = one_line(finding.rerun.output[-limit:], limit)
    how = "has never passed" if finding.is_unconfirmed else "still fails"
    line += f", but its proof {how}. Reason: {one_line(finding.ruling(), limit)}"
    return f"{line} Output: {output}" if output else line


def event_text(event: Event) -> str:
    """Some events only repeat the finding's title or its key."""
    return "" if event.kind in ("raised", "carried") else event.text


def decided(event: Event) -> str:
    return "waived" if event.kind == "waived" else "took back the waiver of"


# An approval.


def as_a_secret(secret: SecretFile) -> str:
    where = f", in commit {secret.commit[:12]}" if secret.commit else ""
    since = "" if secret.is_present else ", though changed or removed since"
    return f"a new file of secrets: {file_name(secret.path)}{where}{since}"


def weakness(sandbox: str) -> str:
    """What a review in this sandbox had to do without, if anything."""
    if sandbox not in WITHOUT_A_LAB:
        return ""
    return f"a weaker review: the reviewer could run no test or proof ({sandbox})"


def has_a_weaker_review(credits: list[Credit]) -> bool:
    return any(weakness(credit.approval.sandbox) for credit in credits)


def origin(credit: Credit) -> str:
    """Who gave it, for what, and when."""
    approval = credit.approval
    by = reviewer(approval.reviewer, approval.model)
    if approval.kind == "accepted":
        line = f"Accepted without review by the user at {approval.at} ({_accepted(approval)})"
    elif approval.kind == "waived":
        line = f"By the user's waiver, after a review by {by}, for {subject(approval)} at {approval.at}"
    else:
        line = f"By {by}, for {subject(approval)} at {approval.at}"
    line = ", ".join([line, *_qualifiers(credit)])
    return f"{line}: {one_line(approval.reason)}" if approval.reason else line


def subject(approval: Approval) -> str:
    """What it was given for. The task whose cycle reviewed a resolution gets no credit for another task's files."""
    if approval.kind == "accepted":
        return "an acceptance"
    task = f"the task '{one_line(approval.task)}'"
    conflicts = approval.change.conflicts
    if not conflicts:
        return task
    resolution = f"the resolution of a conflict in {some(conflicts)}"
    return resolution if len(conflicts) == approval.change.files else f"{resolution}, and more work on {task}"


def approval_title(approval: Approval) -> str:
    if approval.change.conflicts and not approval.reason:
        words = subject(approval)
        return words[0].upper() + words[1:]
    return approval.reason or approval.task


def approval_facts(credit: Credit) -> list[str]:
    approval = credit.approval
    if approval.kind == "accepted":
        facts = [files_of(approval), "by the user"]
    else:
        facts = [size(approval.change), f"reviewed by {reviewer(approval.reviewer, approval.model)}"]
    return [*facts, moment(approval.at), *_qualifiers(credit)]


def files_of(approval: Approval) -> str:
    paths = [*approval.files.by_path, *(approval.change.credentials.first if approval.kind == "accepted" else ())]
    return some(list(dict.fromkeys(paths))) or count(approval.change.files, "file")


def size(change: ReviewedChange) -> str:
    line = f"{count(change.files, 'file')}, +{change.added:,} -{change.removed:,} lines"
    line += f", base {one_line(change.base_name)}"
    if change.paths:
        line += f", only {some(change.paths)}"
    if change.parts > 1:
        line += f", sent in {change.parts} parts"
    return line


def scope_lines(change: ReviewedChange) -> list[str]:
    return [f"Scope: {size(change)}", *limits(change)]


def limits(change: ReviewedChange) -> list[str]:
    """What a review of this change does not vouch for."""
    return _listed(
        {
            "Listed only": change.listed_only,
            "Not shown; left to the reviewer": change.not_shown,
            "Not UTF-8, so shown garbled (set working-tree-encoding in .gitattributes, or save as UTF-8)": (
                change.undecodable
            ),
            "Masked for the reviewer": change.masked,
            "A credential is about to be committed, or already is": change.credentials,
            "Not reviewed (work inside another repository)": change.nested,
            "Edited while the round ran, and not reviewed": change.edited_meanwhile,
        }
    )


# A round.


def round_name(done: Round) -> str:
    return f"{done.phase.capitalize()} {done.position}"


def round_verdict(done: Round, is_single: bool) -> str:
    if done.verdict != "APPROVED":
        return "Changes requested"
    return "No blocker" if is_single else "Approved"


def reviewer(name: str, model: str) -> str:
    return f"{name} ({one_line(model, 80)})" if model else name


def reviewer_line(done: Round) -> str:
    if done.stored:
        return f"Reviewer: {done.reviewer} (the stored answer to an identical request)"
    known = [one_line(done.model, 80), spending(done.seconds, done.tokens)]
    line = f"Reviewer: {done.reviewer} ({', '.join(filter(None, known))})"
    if weaker := weakness(done.sandbox):
        return f"{line}; {weaker}"
    return f"{line}; sandbox: {done.sandbox}" if done.sandbox else line


def rule_lines(done: Round) -> list[str]:
    return _listed({"Project rules": done.rules, "Project rules left out": done.rules_left_out})


def check_lines(done: Round) -> list[str]:
    return [f"Check: {check_outcome(done.check)}"] if done.check else []


def ran_lines(done: Round, most: int = 1000, limit: int = 100_000) -> list[str]:
    """In the reviewer's words."""
    return [f"Ran: {one_line(line, limit)}" for line in done.ran[:most]]


def remarks(done: Round, most: int = _MOST_LISTED, limit: int = 300) -> list[str]:
    """What the reviewer could not verify, and what it asks."""
    lines = [f"Not verified: {one_line(each, limit)}" for each in done.unverified[:most]]
    if done.question:
        lines.append(f"Question for the user: {one_line(done.question, max(limit, 1000))}")
    return lines


def pass_lines(done: Round) -> list[str]:
    if not done.passes:
        return []
    ran = [f"{p.name} by {p.reviewer}{' (reused)' if p.reused else ''}" for p in done.passes if not p.failure]
    outcomes = [each.outcome for each in done.candidates]
    tally = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in ("kept", "merged", "refuted"))
    return [f"Passes: {', '.join(ran)}. Candidates: {tally}", *failed_passes(done)]


def failed_passes(done: Round) -> list[str]:
    return [f"Pass failed: {p.name} by {p.reviewer}. {one_line(p.failure)}" for p in done.passes if p.failure]


def candidates(done: Round) -> list[str]:
    return [
        f"{each.id} ({each.source}, {each.severity}) {one_line(each.title)}: {each.outcome}"
        f"{f' as {each.finding}' if each.finding else ''}. {one_line(each.reason, 1000)}"
        for each in done.candidates
    ]


def round_lines(rounds: list[Round]) -> list[str]:
    lines = []
    for done in rounds[-20:]:
        blockers = f" ({', '.join(done.blockers[:10])})" if done.blockers else ""
        summary = one_line(done.summary, 120)
        lines.append(f"{done.phase.capitalize()} round {done.position}: {done.verdict}{blockers}. {summary}")
    return lines


def spending(seconds: float, tokens: Tokens) -> str:
    return f"{duration(seconds)}, {tokens.spent:,} tokens"


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{seconds:.1f} s"


def moment(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC"


def quoted(text: str) -> str:
    """No line of outside text can pass for one of ours."""
    return "\n".join(f"> {line}" for line in inert(text).strip().split("\n"))


def _accepted(acceptance: Approval) -> str:
    change = acceptance.change
    parts = [count(change.files, "file")] if change.files or not change.credentials.total else []
    if change.credentials.total:
        parts.append(f"secrets in {some(change.credentials.first, change.credentials.total)}")
    return "; ".join(parts)


def _listed(lists: dict[str, Names]) -> list[str]:
    return [f"{title}: {some(names.first, names.total)}" for title, names in lists.items() if names.total]


def _qualifiers(credit: Credit) -> list[str]:
    qualifiers = ["on an older base"] if credit.older_base else []
    if weaker := weakness(credit.approval.sandbox):
        qualifiers.append(f"in {weaker}")
    if check := credit.approval.check:
        qualifiers.append(f"with the check {check_outcome(check)}")
    tasks = dict.fromkeys(f"'{one_line(approval.task, 80)}'" for approval in credit.includes)
    if tasks:
        qualifiers.append(f"with the earlier work of {some(list(tasks))}")
    return qualifiers


def _indented(text: str, limit: int) -> str:
    return inert(clip(text, limit)).replace("\n", "\n  > ")
