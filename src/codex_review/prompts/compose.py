"""Which parts go into a round's messages, given what a session already knows."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from codex_review.model.finding import Finding, Phase
from codex_review.model.proof import ProjectCheck
from codex_review.prompts import listing, prompt
from codex_review.prompts.rules import Rules
from codex_review.text import clip


class Document(Struct, frozen=True):
    """A text, and where the reviewer can read it if it is too long to send."""

    text: str
    path: Path


class Brief(Struct, frozen=True, kw_only=True):
    """All that a round tells the reviewer, apart from the work itself."""

    phase: Phase
    # Among the rounds of its phase.
    position: int
    label: str
    task: Document
    guide: str
    calibrated: bool
    rules: Rules
    # The cycle's directory.
    directory: Path
    check: ProjectCheck | None = None
    description: Document | None = None
    plan: Document | None = None
    plan_edited_by_user: bool = False
    # A cycle of the shell plugin has a plan and notes, but no numbered findings.
    inherited_plan: Path | None = None
    inherited_note: Document | None = None
    # Waivers and pre-existing findings of earlier tasks, in the files of this change.
    remembered: list[Finding] = []


class Audience(Struct, frozen=True, kw_only=True):
    """What a session has, and what it lacks."""

    has_instructions: bool
    has_task: bool = False
    has_plan: bool = False
    has_rules: Sequence[str] = ()
    # What it can do and where. Empty if it has been told.
    abilities: str = ""


def task_section(task: Document, budget: int = prompt.CONTEXT_BYTES) -> str:
    return f"## The task\n\n{prompt.material('task', task.text, task.path, budget)}"


def unstated_task(focus: str) -> str:
    """For a review that has no cycle."""
    infer = "Where the intent is not stated, infer it from the work and its commits."
    if not focus:
        return infer
    return prompt.join("The user says this about the work, and what to look at above all:", focus, infer)


def round_messages(
    brief: Brief, audience: Audience, parts: Sequence[str], findings: Sequence[Finding], candidates: str
) -> list[str]:
    heading = f"# {brief.phase.capitalize()} review, round {brief.position}"
    before = [*_opening(brief, audience, heading), listing.remembered(brief.remembered), _description(brief)]
    after = [
        listing.checked(brief.check),
        _inherited_note(brief),
        listing.findings_so_far(findings, brief.phase),
        candidates,
    ]
    return _messages(before, parts, after)


def pass_messages(brief: Brief, audience: Audience, parts: Sequence[str], focus: str) -> list[str]:
    """A pass gets neither the author's description nor the earlier findings."""
    heading = f"# {brief.phase.capitalize()} review"
    return _messages(
        [*_opening(brief, audience, heading), prompt.template("pass", focus=focus)],
        parts,
        [listing.checked(brief.check)],
    )


def _messages(before: list[str], parts: Sequence[str], after: list[str]) -> list[str]:
    if len(parts) == 1:
        return [prompt.join(*before, parts[0], *after)]
    more = (
        "More of the change follows in the next message. Answer now with the findings in this part, "
        "and leave `rulings` empty."
    )
    last = (
        "That was the last part. The findings that you gave for earlier parts stand, so do not repeat them. "
        "Also check how the parts fit together, and write `summary` for the whole change."
    )
    middle = [prompt.join(part, more) for part in parts[1:-1]]
    return [prompt.join(*before, parts[0], more), *middle, prompt.join(parts[-1], last, *after)]


def _opening(brief: Brief, audience: Audience, heading: str) -> list[str]:
    sections = []
    if not audience.has_instructions:
        sections.append(prompt.template("instructions"))
    sections.append(heading)
    if not audience.has_task:
        sections.append(task_section(brief.task))
    elif brief.label:
        sections.append(f"Task: {brief.label}")
    sections += [audience.abilities, brief.rules.section(audience.has_rules, brief.directory)]
    if brief.guide:
        sections.append(f"This project's own guide for {brief.phase} reviews:")
        sections.append(clip(brief.guide, prompt.CONTEXT_BYTES))
    if not brief.calibrated:
        sections.append("In this project every finding blocks, a minor one too, unless `pre_existing`.")
    return [*sections, _plan(brief, audience)]


def _plan(brief: Brief, audience: Audience) -> str:
    plan = brief.plan
    if plan is None and brief.inherited_plan:
        return f"## The plan\n\nThe author planned this work in {brief.inherited_plan}"
    if plan is None:
        return ""
    if audience.has_plan:
        return f"## The approved plan\n\nIt is the plan that you last reviewed, and it is saved in {plan.path}"
    heading = "## The approved plan"
    if brief.plan_edited_by_user:
        heading += "\n\nThe user edited it when approving it, and this version counts."
    return f"{heading}\n\n{prompt.material('plan', plan.text, plan.path, prompt.CONTEXT_BYTES)}"


def _description(brief: Brief) -> str:
    if brief.description is None:
        return ""
    shown = prompt.material("description", brief.description.text, brief.description.path, prompt.WORK_BYTES)
    return f"## The author's description\n\nThese are claims to check.\n\n{shown}"


def _inherited_note(brief: Brief) -> str:
    note = brief.inherited_note
    if note is None:
        return ""
    return prompt.template("takeover", note=prompt.material("note", note.text, note.path, prompt.CONTEXT_BYTES))
