import click

from codex_review.cli import options
from codex_review.cli.output import say
from codex_review.cli.process import open_store
from codex_review.commands import accept as acceptance
from codex_review.commands import standing
from codex_review.model.step import real_path
from codex_review.text import some
from codex_review.views.coverage import coverage_lines


@click.command(
    short_help="Take what no review covers on yourself.",
    epilog=options.examples('codex-review accept --reason "A typo in the README"'),
)
@click.option("--reason", required=True, help="Why it needs no review. `check` and the reports show this.")
def accept(reason: str) -> None:
    """Record that you accept, without a review, what `check` finds uncovered in the working tree.

    It closes no blocker: those are the reviewer's to rule on, or yours to waive.
    """
    store = open_store()
    step = acceptance.accept(store, options.reason_text(reason))
    say(f"Accepted without review: {some([real_path(path) for path in step.files or ()], limit=25)}")
    say("\n".join(coverage_lines(standing.check(store))))
