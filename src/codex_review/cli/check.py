import os

import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import standing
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
    question = standing.Question(revision, base, exact)
    if shared:
        return _check_shared(question, as_json)
    found = standing.check(open_store(), question)
    if as_json:
        print_json(coverage_data(found))
    else:
        say("\n".join(coverage_lines(found)))
    return 0 if found.coverage.covered else 1


def _check_shared(question: standing.Question, as_json: bool) -> int:
    from codex_review.commands.shared import check_shared
    from codex_review.views.shared import shared_data, shared_lines

    found = check_shared(open_store(), question)
    if as_json:
        print_json(shared_data(found))
    else:
        say("\n".join(shared_lines(found)))
    return 0 if found.standing.coverage.covered else 1
