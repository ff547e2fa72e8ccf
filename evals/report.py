"""A run's results, as a table or as JSON."""

import msgspec
from msgspec import Struct

from codex_review.text import one_line
from evals.scoring import Scored, Share, Totals

LABELS = "The cases are model-written and model-labelled."


class Report(Struct, kw_only=True):
    labels: str = LABELS
    # None stands for Codex's own default.
    model: str | None
    effort: str | None
    planned: int
    modes: dict[str, Totals]
    reviews: list[Scored]


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def as_text(report: Report) -> str:
    columns = {mode: _cells(totals) for mode, totals in report.modes.items()}
    titles = next(iter(columns.values()))
    rows = [("", *columns), *((title, *(cells[title] for cells in columns.values())) for title in titles)]
    table = [f"{title:<32}" + "".join(f"{cell:>12}" for cell in cells) for title, *cells in rows]
    ran = f"Ran {len(report.reviews)} of {report.planned} reviews, with {settings(report.model, report.effort)}."
    return "\n".join([*table, "", ran, report.labels])


def settings(model: str | None, effort: str | None) -> str:
    default = "Codex's default"
    return f"{model or default + ' model'} at {effort or default} effort"


def progress(result: Scored) -> str:
    said = f"{result.case}, {result.mode}: {result.outcome} ({result.seconds:.0f} s)"
    return f"{said}. {one_line(result.review.error, 500)}" if result.review.error else said


def _cells(totals: Totals) -> dict[str, str]:
    def tokens(kind: str) -> str:
        return "n/a" if totals.tokens is None else f"{getattr(totals.tokens, kind):,}"

    return {
        "Defects found": _share(totals.defects_found),
        "  seen only from another file": _share(totals.cross_file_defects_found),
        "Plan flaws found": _share(totals.plan_flaws_found),
        "Clean changes wrongly blocked": _share(totals.clean_wrongly_blocked),
        "Sound plans wrongly blocked": _share(totals.sound_plans_wrongly_blocked),
        "Code blockers reproduced": _share(totals.blockers_reproduced),
        "Unmatched blocking findings": str(totals.unmatched_blocking_findings),
        "Errors": _share(totals.errors),
        "Input tokens": tokens("input"),
        "  cached": tokens("cached"),
        "Output tokens": tokens("output"),
        "Reviews without a token count": str(totals.reviews_without_token_count),
        "Seconds": f"{totals.seconds:,.0f}",
    }


def _share(share: Share) -> str:
    return f"{share.count}/{share.of}" if share.of else "n/a"
