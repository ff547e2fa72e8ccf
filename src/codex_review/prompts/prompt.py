"""Putting prompts together from the Markdown files in `templates/`."""

import hashlib
import re
from pathlib import Path
from string import Template

from codex_review.model import findings as ledger
from codex_review.model.record import Cycle, Finding, Phase
from codex_review.text import clip

# Codex refuses a prompt over 1,048,576 characters, and a model reviews badly long before that.
WORK_BYTES = 300_000
CONTEXT_BYTES = 100_000
_LEDGER_CHARACTERS = 40_000


def template(name: str, **values: str) -> str:
    source = (Path(__file__).parent / "templates" / f"{name}.md").read_text(encoding="utf-8")
    return Template(source).substitute(values).strip()


def join(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"


def fenced(kind: str, text: str) -> str:
    """Material between markers that it cannot contain, since they derive from it."""
    mark = f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return f"<{mark}>\n{text}\n</{mark}>"


def fits(text: str, budget: int) -> bool:
    return len(text) <= budget and len(text.encode()) <= budget


def material(kind: str, text: str, saved: Path, budget: int) -> str:
    if fits(text, budget):
        return fenced(kind, text)
    return f"The {kind} is too long for this message ({len(text):,} characters). Read all of it in {saved}"


def briefing(abilities: str, task: str, saved: Path, budget: int = CONTEXT_BYTES) -> str:
    return template("briefing", abilities=abilities, task=material("task", task, saved, budget))


def instructions(phase: Phase, guide: str, first: bool) -> str:
    """The phase's checklist is given once for each session. The project's own guide always is."""
    again = f"Rule on the open blockers, then check what has changed in the {phase} for new defects."
    own = f"This project's own guide for {phase} reviews:\n\n{clip(guide, CONTEXT_BYTES)}" if guide else ""
    return join(template(phase) if first else again, own).strip()


def closing(calibrated: bool) -> str:
    which = "Critical and important findings block" if calibrated else "In this project every finding blocks"
    return template("answer", blocking=f"{which}, unless `pre_existing`.")


def focuses(phase: str) -> dict[str, str]:
    found = re.findall(r"^# (\w+): (\S+)\n(.+?)(?=\n\n|\Z)", template("focus"), re.MULTILINE | re.DOTALL)
    return {name: text for group, name, text in found if group == phase}


def findings_so_far(cycle: Cycle, phase: Phase) -> str:
    """Restated in every round, because a reviewer's history can be compacted without notice."""
    blocking = ledger.blockers(cycle, phase)
    others = [f for f in cycle.findings if f.status == "open" and not ledger.blocks(f, cycle.calibrated)]
    settled = [f for f in cycle.findings if f.status != "open" and (f.phase == phase or f.status == "waived")]
    elsewhere = [f for f in ledger.all_blockers(cycle) if f.phase != phase]
    groups = {
        "Open blockers\n\nEach needs a ruling.": [_in_full(f) for f in blocking],
        "Open, and not blocking\n\nDo not report these again. Rule on one only if it is fixed or wrong.": [
            _in_brief(f) for f in others if f.phase == phase
        ],
        "Still open from the other phase\n\nIf this work has the same defect, report it as a new finding.": [
            _in_full(f) for f in elsewhere
        ],
        "Settled\n\nThe user's waiver is final. Raise another again only if its defect has come back.": [
            f"{_in_brief(f)}: {f.status}. {clip(f.last_word(), 200)}" for f in settled
        ],
    }
    lists = [f"## {title}\n\n{within(rows, _LEDGER_CHARACTERS)}" for title, rows in groups.items() if rows]
    return "\n\n".join(lists if blocking else ["## Open blockers\n\nNone, so `rulings` may be empty.", *lists])


def within(rows: list[str], characters: int) -> str:
    """All the rows, with the longest ones cut if they do not fit together."""
    room = max(map(len, rows), default=0)
    while room > 100 and sum(min(len(row), room) for row in rows) > characters:
        room = room * 3 // 4
    return "\n".join(clip(row, room) for row in rows)


def _in_brief(finding: Finding) -> str:
    place = f" ({finding.file}:{finding.line or '?'})" if finding.file else ""
    return f"- {finding.id} [{finding.severity}] {clip(finding.title, 200)}{place}"


def _in_full(finding: Finding) -> str:
    upheld = ledger.upholdings(finding)
    ruling = f"\n  Last ruling: {clip(upheld[-1], 500)}" if upheld else ""
    return f"{_in_brief(finding)}\n  Scenario: {clip(finding.scenario, 1500)}{ruling}"
