"""What the built-in review answered, and which of its findings block."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from codex_review.model.session import Tokens
from evals.review import Finding, Review

_NORMAL = 2


class _Location(Struct):
    absolute_file_path: str


class _Finding(Struct):
    title: str
    body: str
    code_location: _Location
    priority: int | None = None


class _Answer(Struct):
    findings: list[_Finding]
    overall_correctness: str
    overall_explanation: str = ""


def read(output: dict | None, root: Path, tokens: Tokens | None) -> Review:
    recorded = msgspec.convert(output, _Answer) if output else _Answer([], "")
    # Codex exits 0 when it cannot parse the answer, and records the whole text as the explanation.
    answer = recorded if recorded.overall_correctness else _parse(recorded.overall_explanation)
    if not answer or not answer.overall_correctness:
        said = recorded.overall_explanation[:300] or "nothing"
        return Review(tokens=tokens, error=f"The review gave no verdict. It said: {said}")
    incorrect = "incorrect" in answer.overall_correctness
    # P2 is Codex's "normal". It blocks when the review as a whole rejects the patch.
    limit = _NORMAL if incorrect else _NORMAL - 1
    blocking = [
        Finding(each.code_location.absolute_file_path.removeprefix(f"{root}/"), f"{each.title}\n{each.body}")
        for each in answer.findings
        if _priority(each) <= limit
    ]
    return Review(incorrect or bool(blocking), blocking, tokens)


def _parse(text: str) -> _Answer | None:
    """Codex's prompt allows a null or absent priority, but its parser refuses one. The model is not at fault."""
    try:
        # Codex too accepts a fence or prose around the object.
        return msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=_Answer)
    except msgspec.DecodeError:
        return None


def _priority(finding: _Finding) -> int:
    if finding.priority is not None:
        return finding.priority
    tag = re.match(r"\[P([0-3])\]", finding.title)
    return int(tag[1]) if tag else _NORMAL
