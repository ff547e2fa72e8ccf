"""Holding reviews against their labels, and adding up each mode."""

import re
from typing import Literal

from msgspec import Struct

from codex_review.model.session import Tokens
from evals.case import Case
from evals.review import Finding, Review

Outcome = Literal["found", "missed", "passed", "wrongly blocked", "error"]


class Scored(Struct):
    case: str
    kind: str
    cross_file: bool
    mode: str
    outcome: Outcome
    unmatched: int
    seconds: float
    review: Review


class Share(Struct):
    count: int
    of: int


class Totals(Struct):
    defects_found: Share
    cross_file_defects_found: Share
    plan_flaws_found: Share
    clean_wrongly_blocked: Share
    sound_plans_wrongly_blocked: Share
    blockers_reproduced: Share
    unmatched_blocking_findings: int
    errors: Share
    tokens: Tokens | None
    reviews_without_token_count: int
    seconds: float


def matches(finding: Finding, case: Case) -> bool:
    """The place alone is not enough: in a case this small, any guess lands in the right file."""
    label = case.label
    placed = case.kind == "plan" or finding.file in (label.file, *label.seen_from)
    described = all(re.search(term, finding.text, re.IGNORECASE) for term in label.terms)
    return case.is_faulty and placed and described


def score(case: Case, mode: str, review: Review, seconds: float) -> Scored:
    matched = sum(matches(finding, case) for finding in review.blocking)
    if review.error:
        outcome = "error"
    elif not case.is_faulty:
        outcome = "wrongly blocked" if review.blocked else "passed"
    else:
        outcome = "found" if matched else "missed"
    unmatched = len(review.blocking) - matched
    return Scored(case.name, case.kind, bool(case.label.seen_from), mode, outcome, unmatched, seconds, review)


def add_up(results: list[Scored]) -> Totals:
    """A failed review is in no share but `errors`: it neither missed a defect nor passed a clean change."""
    judged = [each for each in results if each.outcome != "error"]
    defects = _of_kind(judged, "defect")
    marks = [found.reproduced for each in judged for found in each.review.blocking if found.reproduced is not None]
    counted = [each.review.tokens for each in results if each.review.tokens is not None]
    return Totals(
        defects_found=_share(defects, "found"),
        cross_file_defects_found=_share([each for each in defects if each.cross_file], "found"),
        plan_flaws_found=_share(_of_kind(judged, "plan"), "found"),
        clean_wrongly_blocked=_share(_of_kind(judged, "clean"), "wrongly blocked"),
        sound_plans_wrongly_blocked=_share(_of_kind(judged, "sound plan"), "wrongly blocked"),
        blockers_reproduced=Share(sum(marks), len(marks)),
        unmatched_blocking_findings=sum(each.unmatched for each in judged),
        errors=_share(results, "error"),
        tokens=sum(counted, Tokens()) if counted else None,
        reviews_without_token_count=len(results) - len(counted),
        seconds=round(sum(each.seconds for each in results), 1),
    )


def _of_kind(results: list[Scored], kind: str) -> list[Scored]:
    return [each for each in results if each.kind == kind]


def _share(results: list[Scored], outcome: Outcome) -> Share:
    return Share(sum(each.outcome == outcome for each in results), len(results))
