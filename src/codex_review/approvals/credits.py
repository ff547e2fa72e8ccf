"""Who gets the credit for covered work, and what they had to say about it."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.findings.ids import as_known_here
from codex_review.findings.locate import located
from codex_review.git.tree import Tree
from codex_review.model.approval import Approval
from codex_review.model.finding import Finding


class Credit(Struct, frozen=True):
    """An approval that some content rests on."""

    approval: Approval
    # It was given on another base than the one that it is replayed on.
    older_base: bool = False
    # Its waivers, and its serious findings that stand without blocking.
    caveats: list[Finding] = []
    # The earlier approvals of other tasks whose work it covers too.
    includes: list[Approval] = []


def credits_of(branch: Branch, approvals: Sequence[Approval], waivers: list[Finding], tree: Tree) -> list[Credit]:
    """`waivers` are on this content. One that was given outside its cycle is no approval's caveat until here."""
    given: list[tuple[Approval, bool]] = []
    base = branch.objects.tree(tree.point) if approvals else ""
    previous = None
    for approval in approvals:
        follows_on = previous and previous.id in approval.parents and approval.change.point == tree.point
        older_base = approval.change.base != base and not follows_on
        given += [(listed, older_base or listed.older_base) for listed in approval.listed] or [(approval, older_base)]
        base = "" if older_base else approval.change.tree
        previous = approval
    named = {key for approval, _ in given for key in approval.caveats}
    credits = []
    for position, (approval, older_base) in enumerate(given, 1):
        keys = list(approval.caveats)
        if position == len(given):
            keys += [finding.key for finding in waivers if finding.key not in named]
        credits.append(Credit(approval, older_base, _caveats(branch, keys, tree), _included(branch, approval)))
    return credits


def _caveats(branch: Branch, keys: list[str], tree: Tree) -> list[Finding]:
    """Each with the latest word on it."""
    known = [branch.ledger.findings[key] for key in keys if key in branch.ledger.findings]
    unsettled = [finding for finding in known if finding.status in ("open", "waived")]
    return located([replace(finding, id=as_known_here(finding, branch.cycle).id) for finding in unsettled], tree)


def _included(branch: Branch, approval: Approval) -> list[Approval]:
    earlier = branch.ledger.in_order(approval.reviewed_again)
    return [other for other in earlier if other.cycle not in ("", approval.cycle)]
