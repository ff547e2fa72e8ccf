"""The reviewer's structured answer: its schema, and what makes one usable."""

import json
from collections.abc import Collection
from typing import Any, Literal

import msgspec
from msgspec import Struct

from codex_review.model.record import Severity

# OpenAI's strict mode wants every property required and no others, so these structs have no defaults.


class Ruling(Struct, forbid_unknown_fields=True):
    id: str
    status: Literal["fixed", "withdrawn", "open"]
    reason: str


class Claim(Struct, forbid_unknown_fields=True):
    severity: Severity
    pre_existing: bool
    title: str
    file: str | None
    line: int | None
    quote: str | None
    scenario: str
    fix: str
    proof: str | None
    repeats: str | None
    caused_by_last_change: bool


class Answer(Struct, forbid_unknown_fields=True):
    rulings: list[Ruling]
    findings: list[Claim]
    summary: str
    verdict: Literal["APPROVED", "CHANGES_REQUESTED", "CANNOT_REVIEW"]


class Disposal(Struct, forbid_unknown_fields=True):
    id: str
    outcome: Literal["kept", "merged", "refuted"]
    finding: int | None
    reason: str


class MergedAnswer(Answer, forbid_unknown_fields=True):
    candidates: list[Disposal]


class Unusable(Exception):
    """What is wrong with an answer, in words for the reviewer."""


class Expected(Struct, frozen=True):
    blockers: Collection[str] = ()
    candidates: Collection[str] = ()
    calibrated: bool = True

    @property
    def shape(self) -> type[Answer]:
        return MergedAnswer if self.candidates else Answer

    def schema(self) -> dict[str, Any]:
        (root,), definitions = msgspec.json.schema_components([self.shape], ref_template="{name}")
        strict: dict[str, Any] = _strict(root, definitions)
        return strict

    def read(self, text: str | None) -> Answer:
        if not text or not text.strip():
            raise Unusable("there was no final message.")
        try:
            answer = msgspec.json.decode(text, type=self.shape)
            json.loads(text, object_pairs_hook=_without_repeats)
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise Unusable(f"it does not follow the schema ({error}).") from None
        if answer.verdict != "CANNOT_REVIEW":
            self._check_rulings(answer)
            if isinstance(answer, MergedAnswer):
                self._check_candidates(answer)
        return answer

    def _check_rulings(self, answer: Answer) -> None:
        ruled = {ruling.id for ruling in answer.rulings}
        if skipped := [each for each in self.blockers if each not in ruled]:
            raise Unusable(f"it has no ruling on {', '.join(skipped)}.")
        serious = any(claim.severity != "minor" or not self.calibrated for claim in answer.findings)
        upheld = any(ruling.status == "open" and ruling.id in self.blockers for ruling in answer.rulings)
        if answer.verdict == "CHANGES_REQUESTED" and not (serious or upheld):
            raise Unusable("it requests changes but names no critical, important or still-open finding.")

    def _check_candidates(self, answer: MergedAnswer) -> None:
        if sorted(each.id for each in answer.candidates) != sorted(self.candidates):
            raise Unusable(f"`candidates` must account once for each of {', '.join(self.candidates)}.")
        for each in answer.candidates:
            if not each.reason.strip():
                raise Unusable(f"{each.id} is {each.outcome} without a reason.")
            if each.outcome != "refuted" and not 1 <= (each.finding or 0) <= len(answer.findings):
                raise Unusable(f"{each.id} is {each.outcome}, but `finding` is no position in `findings`.")


def _without_repeats(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")


def _strict(node: Any, definitions: dict[str, Any]) -> Any:
    """Inline the references and give each enum a type."""
    if isinstance(node, list):
        return [_strict(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _strict({k: v for k, v in definitions[node["$ref"]].items() if k != "title"}, definitions)
    typed = {"type": "string"} if "enum" in node else {}
    return typed | {key: _strict(value, definitions) for key, value in node.items()}
