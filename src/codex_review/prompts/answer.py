"""The reviewer's structured answer: its schema, and what makes one usable."""

import json
import re
from collections.abc import Collection
from typing import Any, Literal

import msgspec
from msgspec import Struct

from codex_review.model.finding import Edit, Severity, is_serious

# Where a gateway drops the schema, a model may think aloud first, or put a sentence or a code fence around its answer.
_THINKING = r"(?s)\A(?:(?:\s*<(think|thinking)>.*?</\1>)+|[^{]*?</think>)"
_PROSE_CHARACTERS = 1000


class Ruling(Struct, forbid_unknown_fields=True):
    id: str
    status: Literal["fixed", "withdrawn", "minor", "open"]
    reason: str


class Claim(Struct, forbid_unknown_fields=True, kw_only=True):
    severity: Severity
    pre_existing: bool
    title: str
    file: str | None
    line: int | None
    quote: str | None
    scenario: str
    fix: str
    proof: str | None
    edits: list[Edit] = []
    rule: str | None = None
    repeats: str | None
    caused_by_last_change: bool


# A model writes the fields in this order, so the verdict follows its grounds.
class Answer(Struct, forbid_unknown_fields=True, kw_only=True):
    rulings: list[Ruling]
    findings: list[Claim]
    ran: list[str] = []
    unverified: list[str] = []
    question: str | None = None
    summary: str
    verdict: Literal["APPROVED", "CHANGES_REQUESTED", "CANNOT_REVIEW"]


class CandidateRuling(Struct, forbid_unknown_fields=True):
    id: str
    outcome: Literal["kept", "merged", "refuted"]
    finding: int | None
    reason: str


class MergedAnswer(Answer, forbid_unknown_fields=True, kw_only=True):
    candidates: list[CandidateRuling]


class Unusable(Exception):
    """What is wrong with an answer, in words for the reviewer."""


class Expected(Struct, frozen=True):
    blockers: Collection[str] = ()
    candidates: Collection[str] = ()
    calibrated: bool = True
    # Blockers whose proof still fails.
    failing: Collection[str] = ()
    # The answer is to one part of a large change, and a later part brings the rulings.
    partial: bool = False
    # An earlier part's answer has sent the work back, which may be why this one requests changes.
    is_sent_back: bool = False

    @property
    def shape(self) -> type[Answer]:
        if self.candidates:
            return MergedAnswer
        return Answer

    def schema(self) -> dict[str, Any]:
        (root,), definitions = msgspec.json.schema_components([self.shape], ref_template="{name}")
        strict: dict[str, Any] = _strict(root, definitions)
        return strict

    def read(self, text: str | None) -> Answer:
        if not text or not text.strip():
            raise Unusable("there was no final message.")
        try:
            document, prose = _split(text)
            answer = msgspec.json.decode(document, type=self.shape)
            json.loads(document, object_pairs_hook=_without_repeats)
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise Unusable(f"it does not follow the schema ({error}).") from None
        _check_prose(prose, answer)
        for ruling in answer.rulings:
            # Only a blocker can be demoted, and not where minor findings block too.
            if ruling.status == "minor" and not (self.calibrated and ruling.id in self.blockers):
                ruling.status = "open"
        if answer.verdict != "CANNOT_REVIEW":
            self._check_rulings(answer)
            if isinstance(answer, MergedAnswer):
                self._check_candidates(answer)
        return answer

    def sends_back(self, answer: Answer) -> bool:
        raises = any(self._is_serious(claim) and not claim.pre_existing for claim in answer.findings)
        return raises or any(ruling.status == "open" and ruling.id in self.blockers for ruling in answer.rulings)

    def _is_serious(self, claim: Claim) -> bool:
        return is_serious(claim.severity, self.calibrated)

    def _check_rulings(self, answer: Answer) -> None:
        ruled = {ruling.id for ruling in answer.rulings}
        skipped = [each for each in self.blockers if each not in ruled]
        if skipped and not self.partial:
            raise Unusable(f"it has no ruling on {', '.join(skipped)}.")
        for ruling in answer.rulings:
            if ruling.status == "minor" and not ruling.reason.strip():
                raise Unusable(f"it rules {ruling.id} minor, and does not say what is left of it.")
            if ruling.status == "fixed" and ruling.id in self.failing and not ruling.reason.strip():
                raise Unusable(f"it rules {ruling.id} fixed and gives no reason, although its proof still fails.")
        has_grounds = self.is_sent_back or self.sends_back(answer) or any(map(self._is_serious, answer.findings))
        if answer.verdict == "CHANGES_REQUESTED" and not has_grounds:
            problem = "it requests changes but names no critical, important or still-open finding."
            raise Unusable(f"{problem} Its summary is: {answer.summary}")

    def _check_candidates(self, answer: MergedAnswer) -> None:
        if sorted(each.id for each in answer.candidates) != sorted(self.candidates):
            raise Unusable(f"`candidates` must account once for each of {', '.join(self.candidates)}.")
        for each in answer.candidates:
            if not each.reason.strip():
                raise Unusable(f"{each.id} is {each.outcome} without a reason.")
            if each.outcome != "refuted" and not 1 <= (each.finding or 0) <= len(answer.findings):
                raise Unusable(f"{each.id} is {each.outcome}, but `finding` is no position in `findings`.")


def _split(text: str) -> tuple[str, str]:
    """The first JSON object, and the prose around it."""
    text = re.sub(_THINKING, "", text)
    found = re.search(r'\{\s*"', text)
    if found is None:
        return text, ""
    _, end = json.JSONDecoder().raw_decode(text, found.start())
    return text[found.start() : end], f"{text[: found.start()]}\n{text[end:]}"


def _check_prose(prose: str, answer: Answer) -> None:
    """Nobody reads the prose, so it must not hold a judgement of its own."""
    verdicts = set(re.findall(r"APPROVED|CHANGES.REQUESTED|CANNOT.REVIEW", prose))
    if re.search(r"(?i)(?:not|n't|un|dis)[ -]?(?:be )?approv|\bI reject", prose):
        verdicts.add("CHANGES_REQUESTED")
    if "<think" in prose:
        raise Unusable("it ends in the middle of its thinking.")
    if len(prose) > _PROSE_CHARACTERS or verdicts - {answer.verdict} or re.search(r'\{\s*"', prose):
        raise Unusable("part of it is outside the JSON object.")


def _without_repeats(pairs: list[tuple[str, object]]) -> None:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")


def _strict(node: Any, definitions: dict[str, Any]) -> Any:
    """The schema as OpenAI's strict mode wants it: no references or defaults, typed enums, every field required."""
    if isinstance(node, list):
        return [_strict(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        return _strict({k: v for k, v in definitions[node["$ref"]].items() if k != "title"}, definitions)
    strict = {key: _strict(value, definitions) for key, value in node.items() if key != "default"}
    if "enum" in node:
        strict["type"] = "string"
    if "properties" in node:
        strict["required"] = list(node["properties"])
    return strict
