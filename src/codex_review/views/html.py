"""A report as one self-contained page."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from codex_review.commands.reporting import Report
from codex_review.findings.standing import Standing
from codex_review.text import count, printable
from codex_review.views import diff, layout, proofs, summary, wording
from codex_review.views.prose import inline, prose


def html(report: Report) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printable,
    )
    environment.filters |= {"prose": prose, "inline": inline, "count": count}
    changes = layout.changes(report)
    files = [file for change in changes for file in change.files or ()]
    environment.globals |= {
        "report": report,
        "groups": report.groups(),
        "by_key": {each.finding.key: each for each in report.findings},
        "changes": changes,
        "planned": [(task, plans) for task in report.tasks if (plans := task.plans())],
        "in_diff": {each.name for file in files for each in file.diff.findings},
        "tone": _tone(report),
        "Standing": Standing,
        "diff": diff,
        "layout": layout,
        "proofs": proofs,
        "wording": wording,
        "summary": summary,
    }
    return environment.get_template("report.html").render()


def _printable(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value


def _tone(report: Report) -> str:
    is_reviewed = any(credit.approval.kind != "accepted" for credit in report.credits)
    if report.coverage and report.outcome == "APPROVED" and is_reviewed:
        return "good"
    if report.standing_as(Standing.BLOCKING) or report.outcome == "OUTDATED":
        return "warn"
    return "plain"
