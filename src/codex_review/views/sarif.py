"""A report's standing findings as SARIF 2.1.0."""

import hashlib
import re
from collections import Counter
from urllib.parse import quote

from codex_review import __version__
from codex_review.commands.reporting import Listed, Report
from codex_review.findings.standing import Standing
from codex_review.model.finding import Finding
from codex_review.text import printable
from codex_review.views.wording import failed_passes, weakness

_RULES = {
    "critical": ("error", "Must not ship: a wrong result, lost data, a broken access check or a crash."),
    "important": ("warning", "A lesser defect that normal use reaches."),
    "minor": ("note", "Worth knowing, and holds nothing up."),
}


def sarif(report: Report, any_file: str) -> dict[str, object]:
    """`any_file` takes the findings that are in no file of the repository: GitHub refuses a result with no location."""
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for name, (level, text) in _RULES.items()
    ]
    seen: Counter[str] = Counter()
    results = []
    # In the order in which they were raised, and with the closed ones, so that two on one line keep their numbers.
    for listed in sorted(report.findings, key=lambda each: (report.tasks.index(each.task), int(each.finding.id[1:]))):
        seen[fingerprint := _fingerprint(listed.finding)] += 1
        if listed.standing not in (Standing.FIXED, Standing.WITHDRAWN):
            results.append(_result(listed, f"{fingerprint}:{seen[fingerprint]}", any_file))
    failures = [line for each in report.cycle.rounds for line in failed_passes(each)]
    if report.cycle.failure:
        failures.append(f"The last attempt at a {report.cycle.failure.phase} round failed.")
    lost = [{"message": {"text": _message(line)}} for line in failures]
    sandboxes = [credit.approval.sandbox for credit in report.credits]
    sandboxes += [done.sandbox for done in report.cycle.rounds[-1:]]
    weaker = [{"message": {"text": f"This was {text}."}} for text in dict.fromkeys(map(weakness, sandboxes)) if text]
    invocation = {"executionSuccessful": not lost, "toolExecutionNotifications": lost + weaker}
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


def _result(listed: Listed, fingerprint: str, any_file: str) -> dict[str, object]:
    finding = listed.present
    text = f"{finding.title}\n\n{finding.scenario}\n\nFix: {finding.fix}"
    if finding.is_demoted:
        text = f"{finding.title}\n\nWhat is left: {finding.said('demoted')[-1]}"
    path, line = finding.file, finding.line
    if not path or not _is_in_a_file(finding, path):
        about = "the plan" if finding.phase == "plan" else "the change as a whole"
        text += f"\n\nThis is about {about}, not about this line."
        path, line = any_file, 1
    elif finding.place == "not found":
        line = 1
    place = {
        "artifactLocation": {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": line or 1},
    }
    result: dict[str, object] = {
        "ruleId": finding.severity,
        "level": _RULES[finding.severity][0],
        "message": {"text": _message(text)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"codexReview/v1": fingerprint},
        "properties": {"id": listed.name, "phase": finding.phase, "preExisting": finding.pre_existing},
    }
    if finding.status == "waived":
        result["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": printable(finding.ruling())}
        ]
    return result


def _is_in_a_file(finding: Finding, path: str) -> bool:
    if re.match(r"/|~/|[A-Za-z]:/|\.\.?(/|$)|\.codex-review/", path):
        return False
    # A file that was there has an anchor, also where the cited line was not found in it.
    return finding.place != "not found" or finding.anchor is not None


def _message(text: str) -> str:
    """In a SARIF message, brackets make links and braces make placeholders."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)).replace("{", "{{").replace("}", "}}")
