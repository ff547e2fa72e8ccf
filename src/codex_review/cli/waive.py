import click

from codex_review.change.request import inline
from codex_review.cli.boundary import open_store
from codex_review.cli.options import examples
from codex_review.cli.output import print_result
from codex_review.errors import ReviewError
from codex_review.text import one_line
from codex_review.workflow import waive as waiver

_MAX_REASON = 2000


@click.command(epilog=examples('codex-review waive F3 --reason "Internal tool; the input is trusted"'))
@click.argument("finding")
@click.option("--reason", required=True, help="Why you accept it. Every later report shows this.")
def waive(finding: str, reason: str) -> None:
    """Record your decision to accept a finding.

    With no blocker left and the work unchanged, the verdict becomes APPROVED, with no model request.
    """
    if not reason.strip() or len(reason) > _MAX_REASON:
        raise ReviewError("The reason is blank or too long.", f"Give one of 1 to {_MAX_REASON:,} characters.")
    waived, outcome = waiver.waive(open_store(), finding, inline(reason).text)
    print(f"Waived {waived.id}: {one_line(waived.title)}")
    if isinstance(outcome, str):
        print(outcome)
    else:
        print_result(outcome, as_json=False)
