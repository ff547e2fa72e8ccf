"""A report as Markdown for a pull request."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from codex_review.commands.reporting import Listed, Report
from codex_review.commands.tasks import Task
from codex_review.findings.standing import Standing
from codex_review.text import clip, count, inert, one_line
from codex_review.views import proofs, summary, wording

# GitHub takes 65,536 characters in a description, and the author needs some.
_ROOM_BYTES = 55_000
_EVENTS_SHOWN = 6
# The `@` in a finding's key is none of them.
_TRIGGERS = re.compile(
    r"(?i)((?!(?<=\d)@[0-9a-f]{8}(?![\w.\\-]))@(?=[\w\\])|[#!](?=\d)|:(?=//|[a-z+][\w\\+-]*:)|\bwww(?=\.)|\bGH(?=-\d))"
)


class _Rank(IntEnum):
    """What is dropped last comes first."""

    HEAD = 0
    BLOCKER = 1
    LIMIT = 2
    APPROVAL = 3
    WAIVER = 4
    TASK = 5
    OPEN = 6
    BLOCKER_DETAIL = 7
    SETTLED = 8
    DISPUTE = 9
    DETAIL = 10
    ROUND = 11
    PROOF = 12
    CANDIDATE = 13


_RANKS = {
    Standing.BLOCKING: _Rank.BLOCKER,
    Standing.WAIVED: _Rank.WAIVER,
    Standing.FIXED: _Rank.SETTLED,
    Standing.WITHDRAWN: _Rank.SETTLED,
}


class _Piece(NamedTuple):
    rank: _Rank
    # It is written before the first piece that has it.
    heading: str
    text: str


def markdown(report: Report) -> str:
    pieces = [*_head(report), *_approvals(report)]
    for standing in Standing:
        for listed in report.standing_as(standing):
            pieces += _finding(listed)
    for number, task in enumerate(report.tasks, 1):
        pieces += _task(task, f"Task {number}" if len(report.tasks) > 1 else "Task")
    kept = _fitting(pieces)
    lines, heading = [], ""
    for piece in kept:
        if piece.heading != heading:
            heading = piece.heading
            lines += ["", heading]
        lines.append(piece.text)
    if dropped := len(pieces) - len(kept):
        lines += ["", f"{count(dropped, 'item')} left out to fit. `codex-review report --format html` has everything."]
    return "\n".join(lines)


def _fitting(pieces: list[_Piece]) -> list[_Piece]:
    """A detail never outranks what it belongs to, so it is never kept without it."""
    room, kept, headings = _ROOM_BYTES, set(), {""}
    for position, piece in sorted(enumerate(pieces), key=lambda pair: pair[1].rank):
        room -= len(piece.text.encode()) + 1
        if piece.heading not in headings:
            room -= len(piece.heading.encode()) + 2
        if room < 0:
            break
        kept.add(position)
        headings.add(piece.heading)
    return [piece for position, piece in enumerate(pieces) if position in kept]


def _head(report: Report) -> Iterator[_Piece]:
    lines = [f"## Review: {summary.headline(report)}", "", f"**{_text(summary.title(report))}**", ""]
    lines.append(" ".join(f"{_text(each)}." for each in (summary.content(report), summary.effort(report)) if each))
    tally = [f"{len(group)} {wording.STANDINGS[standing].lower()}" for standing, group in report.groups().items()]
    if tally:
        lines[-1] += f" Findings: {', '.join(tally)}."
    caution, reasons = summary.caution(report)
    if caution:
        lines += ["", f"> **{caution}**", *(f"> - {_text(each)}" for each in reasons)]
    yield _Piece(_Rank.HEAD, "", "\n".join(lines))
    for line in summary.limits(report):
        yield _Piece(_Rank.LIMIT, "### Limits\n", f"- {_text(line, 1500)}")


def _approvals(report: Report) -> Iterator[_Piece]:
    for credit in report.credits:
        approval = credit.approval
        line = f"- **{wording.KINDS[approval.kind]}:** {_text(wording.approval_title(approval))}"
        line += f"<br>{_text(' · '.join(wording.approval_facts(credit)), 1500)}"
        if credit.caveats:
            line += "<br>Stands with " + ", ".join(f"{_name(each.id)} ({each.status})" for each in credit.caveats[:20])
        yield _Piece(_Rank.APPROVAL, "### Approvals\n", line)


def _finding(listed: Listed) -> Iterator[_Piece]:
    finding, heading = listed.finding, f"### {wording.STANDINGS[listed.standing]}\n"
    rank = _RANKS.get(listed.standing, _Rank.OPEN)
    facts = "".join(f" · {_text(each)}" for each in (wording.place(listed.present), *summary.marks(listed)) if each)
    line = f"- {_name(listed.name)} {finding.severity}: **{_text(finding.title, 300)}**{facts}"
    if finding.status == "waived":
        line += f"\n  - Reason: {_text(finding.ruling())}"
    yield _Piece(rank, heading, line)
    detail = _Rank.BLOCKER_DETAIL if rank == _Rank.BLOCKER else _Rank.DETAIL
    parts = {"Scenario": finding.scenario, "Rule": finding.rule}
    if finding.status == "open":
        parts["Fix"] = finding.fix
    for label, text in parts.items():
        if text:
            yield _Piece(detail, heading, f"  - {label}: {_lines(text, 1200)}")
    events = [each for each in finding.history if wording.event_text(each)]
    if events and events[-1].kind == "waived":
        events.pop()
    for event in events[-_EVENTS_SHOWN:]:
        yield _Piece(_Rank.DISPUTE, heading, f"  - {wording.EVENTS[event.kind]}: {_lines(event.text, 1200)}")
    if finding.proof:
        blocks = ["<details><summary>Proof</summary>", _fenced(finding.proof, 3000)]
        for label, run in proofs.runs(finding):
            blocks.append(_text(label))
            if run.output.strip():
                blocks.append(_fenced(run.output, 1000))
        if fix := proofs.tested_fix(finding):
            blocks += ["The tested fix:", _fenced(fix, 3000)]
        text = "\n\n".join([*blocks, "</details>"]).replace("\n", "\n    ")
        yield _Piece(_Rank.PROOF, heading, f"  - {text}")


def _task(task: Task, name: str) -> Iterator[_Piece]:
    cycle = task.cycle
    heading = f"### {name}: {_text(cycle.task_description, 200)}\n"
    text = task.text().strip()
    if task.directory is None:
        yield _Piece(_Rank.TASK, heading, "Its text and its rounds are no longer stored.")
    elif text and text != cycle.task_description:
        yield _Piece(_Rank.TASK, heading, f"> {_lines(text, 3000)}\n")
    else:
        yield _Piece(_Rank.TASK, heading, f"Started {wording.moment(cycle.started_at)}.\n")
    for stage in task.stages:
        done = stage.round
        verdict = wording.round_verdict(done, cycle.once)
        if done.blockers:
            verdict += f" ({_text(', '.join(done.blockers))})"
        yield _Piece(
            _Rank.ROUND, heading, f"- **{wording.round_name(stage.round)}:** {verdict}. {_text(done.summary, 1000)}"
        )
        for line in (*wording.pass_lines(done), *wording.candidates(done)):
            yield _Piece(_Rank.CANDIDATE, heading, f"  - {_text(line)}")
        for each in stage.decisions:
            yield _Piece(_Rank.ROUND, heading, f"- The user {wording.decided(each.event)} {each.finding.id}.")
        if stage.approved_by_waiver:
            yield _Piece(_Rank.ROUND, heading, f"- **The {done.phase} is approved by the user's waiver.**")
    if cycle.failure:
        yield _Piece(
            _Rank.TASK, heading, f"- The last attempt at a {cycle.failure.phase} round failed, with no verdict."
        )


def _name(name: str) -> str:
    """A key has an `@` in it, and must be fit to copy into a command."""
    return f"`{name}`" if re.fullmatch(r"[\w@]+", name) else _text(name)


def _fenced(text: str, limit: int) -> str:
    """A forge leaves a code block as it is."""
    text = inert(clip(text.strip("\n"), limit))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _lines(text: str, limit: int) -> str:
    return "<br>".join(_text(line, limit) for line in clip(text, limit).split("\n") if line.strip())


def _text(text: str, limit: int = 600) -> str:
    """No markup, and nothing that a forge would turn into a link, a mention, an emoji or a closed issue."""
    escaped = re.sub(r"[\\`*_\[\]<>|~&!$#]", r"\\\g<0>", one_line(text, limit))
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", _TRIGGERS.sub("\\1\u200b", escaped))
