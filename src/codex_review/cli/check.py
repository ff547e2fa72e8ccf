import os

import click

from codex_review.approvals.coverage import coverage
from codex_review.cli import options
from codex_review.cli.boundary import open_store
from codex_review.cli.output import print_json, say
from codex_review.report.coverage import coverage_data, coverage_lines


@click.command(
    short_help="See whether an approval covers the work.",
    epilog=options.examples("codex-review check", "codex-review check HEAD && git push"),
)
@click.argument("revision", metavar="[REV]", required=False)
@click.option("--pushed", is_flag=True, help="Check the commit that the pre-commit framework is about to push.")
@options.as_json
def check(revision: str | None, pushed: bool, as_json: bool) -> int:
    """Exit 0 only if a code approval covers exactly the working tree, or the commit REV."""
    if pushed:
        revision = revision or os.environ.get("PRE_COMMIT_TO_REF") or os.environ.get("PRE_COMMIT_LOCAL_BRANCH", "HEAD")
    store = open_store()
    found = coverage(store, revision)
    if as_json:
        print_json(coverage_data(found, store.load()))
    else:
        say("\n".join(coverage_lines(found, store.load())))
    return 0 if found.covered else 1
