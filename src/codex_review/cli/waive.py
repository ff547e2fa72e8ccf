import click

from codex_review.cli import options
from codex_review.cli.process import open_store
from codex_review.commands.waive import decide
from codex_review.model import commands
from codex_review.text import inert, one_line
from codex_review.views.next_step import for_an_agent
from codex_review.views.note import standing_after_a_waiver


@click.command(
    epilog=options.examples(
        'codex-review waive F3 --reason "Internal tool; the input is trusted"',
        'codex-review waive F1@3fa9c2d0 --reason "Never: that module is going away"',
        "codex-review waive F3 --undo",
    )
)
@click.argument("finding")
@click.option("--reason", help="Why you accept it. Every later report shows this. Required, except with --undo.")
@click.option("--undo", is_flag=True, help="Take a waiver back, so that the finding stands again.")
def waive(finding: str, reason: str | None, undo: bool) -> None:
    """Record your decision to accept a finding.

    FINDING is an id from the last result, or from `findings`. With no blocker left and the work
    unchanged, the verdict becomes APPROVED, with no model request.
    """
    if reason is None and not undo:
        raise click.MissingParameter(param_hint="'--reason'", param_type="option")
    decided = decide(open_store(), finding, "" if reason is None else options.reason_text(reason), undo)
    print(f"{'Took back the waiver of' if undo else 'Waived'} {decided.finding.id}: {one_line(decided.finding.title)}")
    if result := decided.result:
        print(standing_after_a_waiver(result))
        print(f"Next: {inert(for_an_agent(result.action))}")
        print(f"Status: {result.status}")
    if decided.obstacle:
        print(f"{decided.obstacle}, so it takes another round.")
    if decided.action:
        print(f"Next: {inert(for_an_agent(decided.action))}")
    if decided.branch:
        print(f"Next: `{commands.CHECK}` on {one_line(decided.branch)} says where that work stands now.")
