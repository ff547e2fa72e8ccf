"""The findings that `repro` and `fix` act on. Both are about the working tree."""

from collections.abc import Sequence

from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.errors import ReviewError
from codex_review.findings import ids
from codex_review.model.finding import Finding


def named(branch: Branch, names: Sequence[str], command: str) -> list[Finding]:
    """Each once, and under the id by which the user knows it."""
    findings: dict[str, Finding] = {}
    for name in names:
        finding = ids.find(name, branch.name, branch.cycle, branch.ledger, None)
        finding = replace(finding, id=finding.key if "@" in name else name.strip().upper())
        if "@" not in name:
            refuse_other_work(branch, [finding], command)
        findings.setdefault(finding.key, finding)
    return list(findings.values())


def refuse_other_work(branch: Branch, findings: Sequence[Finding], command: str) -> None:
    """After `once --head`, the working tree says nothing about the branch that was reviewed."""
    for finding in findings:
        review = branch.ledger.review_of(finding)
        about = review.about if review else ""
        if about not in ("", branch.name) and not branch.git.is_ancestor(about, "HEAD"):
            raise ReviewError(
                f"{finding.id} is about {about}, and the working tree does not have that work.",
                f"Check it out, then run `{command} {finding.key}`. Name any other finding by its full id.",
            )
