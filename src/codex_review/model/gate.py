"""The rules for leaving plan mode. No input or output here."""

from msgspec import Struct

from codex_review.model.record import Cycle


class Ruling(Struct):
    """`denial` is empty where the plan may go to the user."""

    denial: str = ""
    remove_verdict: bool = False
    adopt: bool = False


def judge(cycle: Cycle | None, word: str | None, phase: str, session: str, plan_digest: str | None) -> Ruling:
    """`word` and `phase` are what `verdict.txt` and `verdict.phase` hold. They must agree with the record."""
    verdict = cycle.verdict if cycle else None
    if word and phase != "plan":
        about = "is about code" if phase == "code" else "names no phase"
        return Ruling(f"The last verdict {about}, so it does not approve this plan.", remove_verdict=True)
    if word and cycle and cycle.author_session not in ("", session):
        return Ruling("The last verdict was given to another Claude session.", remove_verdict=True)
    if cycle is None or cycle.closed or verdict is None or not word or verdict.phase != "plan":
        return Ruling("This plan has not been reviewed.")
    if "CHANGES_REQUESTED" in (word, verdict.status):
        return Ruling("The reviewer requested changes to the plan. Address its blocking findings.")
    if not verdict.subject:
        return Ruling("The last approval does not say which plan it is about.")
    if verdict.subject != plan_digest:
        return Ruling("The plan has changed since it was approved.")
    return Ruling(adopt=not cycle.author_session and bool(session))
