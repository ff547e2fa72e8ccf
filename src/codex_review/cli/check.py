import os

import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import check as checking
from codex_review.git.notes import REF
from codex_review.views.coverage import coverage_data, coverage_lines


@click.command(
    short_help="See whether approvals cover the branch.",
    epilog=options.examples("codex-review check", "codex-review check HEAD && git push", "codex-review check --exact"),
)
@click.argument("revision", metavar="[REV]", required=False)
@click.option("--base", metavar="REF", help="Ask only about the work since this commit or branch.")
@click.option("--exact", is_flag=True, help="Refuse an approval that was given on an older base.")
@click.option("--shared", is_flag=True, help="Also trust the notes that `share` wrote, in any clone.")
@click.option("--pushed", is_flag=True, help="Check the commit that the pre-commit framework is about to push.")
@options.as_json
def check(revision: str | None, base: str | None, exact: bool, shared: bool, pushed: bool, as_json: bool) -> int:
    """Exit 0 only if approvals cover all that the branch adds, in the working tree or in the commit REV."""
    if pushed:
        revision = revision or os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    found = checking.check(open_store(), checking.Question(revision, base, exact, notes=[REF] if shared else []))
    if as_json:
        print_json(coverage_data(found))
    else:
        say("\n".join(coverage_lines(found)))
    return 0 if found.coverage.covered else 1
