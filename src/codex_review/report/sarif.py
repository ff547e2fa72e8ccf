"""A cycle's standing findings as SARIF 2.1.0."""

import hashlib
import re
from collections import Counter
from urllib.parse import quote

from codex_review import __version__
from codex_review.model.finding import Finding
from codex_review.report.note import failed_passes
from codex_review.text import printable
from codex_review.workflow.records import Record

_RULES = {
    "critical": ("error", "Must not ship: a wrong result, lost data, a broken access check or a crash."),
    "important": ("warning", "A lesser defect that normal use reaches."),
    "minor": ("note", "Worth knowing, and holds nothing up."),
}


def sarif(record: Record) -> dict[str, object]:
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for name, (level, text) in _RULES.items()
    ]
    seen: Counter[str] = Counter()
    results = []
    for finding in record.cycle.findings:
        # Closed findings are counted too, so that an open one on the same line keeps its number.
        seen[fingerprint := _fingerprint(finding)] += 1
        if finding.status in ("open", "waived"):
            results.append(_result(finding, f"{fingerprint}:{seen[fingerprint]}"))
    lost = [{"message": {"text": _message(line)}} for each in record.cycle.rounds for line in failed_passes(each)]
    invocation = {"executionSuccessful": not lost, "toolExecutionNotifications": lost}
    driver = {"name": "codex-review", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "invocations": [invocation], "results": results}],
    }


def _fingerprint(finding: Finding) -> str:
    """From the file and its code, since ids, line numbers and a model's wording differ between reviews."""
    basis = " ".join((finding.code or finding.title).split())
    return hashlib.sha256(f"{finding.file}\0{basis}".encode()).hexdigest()[:32]


def _result(finding: Finding, fingerprint: str) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.severity,
        "level": _RULES[finding.severity][0],
        "message": {"text": _message(f"{finding.title}\n\n{finding.scenario}\n\nFix: {finding.fix}")},
        "partialFingerprints": {"codexReview/v1": fingerprint},
        "properties": {"id": finding.id, "phase": finding.phase, "preExisting": finding.pre_existing},
    }
    if finding.file and not finding.file.startswith(("/", "../")):
        place: dict[str, object] = {"artifactLocation": {"uri": quote(finding.file), "uriBaseId": "%SRCROOT%"}}
        if finding.line and finding.place != "not found":
            place["region"] = {"startLine": finding.line}
        result["locations"] = [{"physicalLocation": place}]
    if finding.status == "waived":
        result["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": printable(finding.ruling())}
        ]
    return result


def _message(text: str) -> str:
    """In a SARIF message, brackets make links and braces make placeholders."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")
