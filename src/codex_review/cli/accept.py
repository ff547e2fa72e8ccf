import click

from codex_review.cli import options
from codex_review.cli.output import say
from codex_review.cli.process import open_store
from codex_review.commands import accept as acceptance
from codex_review.commands.check import check
from codex_review.text import some
from codex_review.views.coverage import coverage_lines


@click.command(
    short_help="Mark unreviewed changes as accepted by you.",
    epilog=options.examples('codex-review accept --reason "A typo in the README"'),
)
@click.option("--reason", required=True, help="Why it needs no review. `check` and the reports show this.")
def accept(reason: str) -> None:
    """Record that you accept, without a review, what `check` finds uncovered in the working tree.

    It closes no blocker: those are the reviewer's to rule on, or yours to waive.
    """
    store = open_store()
    if accepted := acceptance.accept(store, options.reason_text(reason)):
        say(f"Accepted without review: {some(accepted, limit=25)}")
    else:
        say("Shared notes cover all of it. They now count in this clone.")
    say("\n".join(coverage_lines(check(store))))
