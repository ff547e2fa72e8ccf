"""A cycle as one self-contained page."""

from itertools import pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from codex_review.change.plan_work import plan_changes
from codex_review.model import verdict
from codex_review.report import diff, note
from codex_review.report import finding as words
from codex_review.report.cycle_data import changed_since
from codex_review.store.reading import read_text
from codex_review.text import clip, count, printable
from codex_review.workflow.records import Record

_DIFF_CHARACTERS = 3_000_000
_DIFF_LINES = 20_000
_PLAN_CHARACTERS = 300_000


def html(record: Record) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    files, is_cut = _diff(record)
    return environment.get_template("report.html").render(
        record=record,
        cycle=record.cycle,
        groups=verdict.by_standing(record.cycle),
        by_id={finding.id: finding for finding in record.cycle.findings},
        code_round=record.cycle.last_round("code"),
        files=files,
        is_cut=is_cut,
        plans=_plans(record),
        note=note,
        words=words,
        changed_since=changed_since(record),
        count=count,
    )


def _diff(record: Record) -> tuple[list[diff.FileDiff], bool]:
    """The last reviewed diff, and whether it is too long to show whole."""
    rounds = [each for each in record.cycle.rounds if each.phase == "code" and not each.stored]
    if not rounds or not (saved := record.directory / f"{rounds[-1].attempt}.diff").is_file():
        return [], False
    with saved.open(encoding="utf-8", errors="replace", newline="") as file:
        lines = file.read(_DIFF_CHARACTERS).split("\n")
        is_cut = bool(file.read(1)) or len(lines) > _DIFF_LINES
    files = diff.by_file("\n".join(lines[:_DIFF_LINES]))
    diff.pin(files, (each for each in record.cycle.findings if each.phase == "code"))
    return files, is_cut


def _plans(record: Record) -> dict[str, object] | None:
    """The latest plan, and each change that led to it."""
    cycle = record.cycle
    versions = [(f"round {each.iteration}", each.request_file) for each in cycle.rounds if each.phase == "plan"]
    if cycle.approved_plan and cycle.approved_plan.edited_by_user and cycle.latest_plan == cycle.approved_plan.file:
        versions.append(("the user's edit", cycle.approved_plan.file))
    texts = [(name, read_text(record.directory / file) or "") for name, file in versions]
    if not texts:
        return None
    changes = [
        (f"From {old_name} to {new_name}", diff.numbered(change.split("\n")))
        for (old_name, old), (new_name, new) in pairwise(texts)
        if (change := plan_changes(old, new))
    ]
    return {"text": clip(texts[-1][1], _PLAN_CHARACTERS), "changes": changes}
