import click

from codex_review.change.request import Text, inline
from codex_review.cli import options
from codex_review.cli.output import print_result, watching
from codex_review.cli.process import FAILS_THRESHOLD, open_store
from codex_review.cli.rounds import OBSERVER, prepared
from codex_review.commands.once import review_once
from codex_review.errors import ReviewError
from codex_review.model.finding import SEVERITIES, Severity
from codex_review.rounds.request import Choice, Request

_MAX_FOCUS = 20_000


@click.command(
    cls=options.TakesText,
    epilog=options.examples(
        "codex-review once",
        'codex-review once --commit HEAD "error handling"',
        "codex-review once --head origin/their-branch",
        "codex-review once --base origin/main --fail-on important",
    ),
)
@click.argument("focus", required=False)
@options.base
@click.option("--commit", metavar="REV", help="Review this one commit.")
@click.option("--head", metavar="REF", help="Review this branch or commit, with no checkout.")
@options.plan_file
@options.path
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    help="Exit 4 on a finding in this work that is at least this severe.",
)
@options.deep
@options.reviewer
@options.model
@options.effort
@options.as_json
def once(
    focus: str | None,
    base: str | None,
    commit: str | None,
    head: str | None,
    plan_files: tuple[str, ...],
    paths: tuple[str, ...],
    fail_on: Severity | None,
    deep: bool,
    reviewers: tuple[str, ...],
    model: str,
    effort: str | None,
    as_json: bool,
) -> int:
    """Review the branch's change right now, with no cycle.

    FOCUS says what to look at above all. The branch's cycle, its gate and `check` are not affected.
    Run again once the branch has moved, it rules on the earlier findings.
    """
    subjects = [base is not None or head is not None, commit is not None, bool(plan_files)]
    if sum(subjects) > 1 or (plan_files and paths):
        raise ReviewError(
            "That names more than one thing to review.",
            "Give --base or --head or both, or else --commit, or --plan-file. --path narrows a change, not a plan.",
        )
    if focus and len(focus) > _MAX_FOCUS:
        raise ReviewError(f"FOCUS is over {_MAX_FOCUS:,} characters.", "Shorten it, or start a cycle with `init`.")
    request = Request(
        phase="plan" if plan_files else "code",
        text=options.one_text(None, plan_files, "plan") if plan_files else Text(),
        choice=Choice(base, paths, commit, head),
        focus=inline(focus).text if focus else "",
        deep=deep,
        reviewers=reviewers,
        model=model,
        effort=effort or "",
    )
    store = open_store(once=True)
    config = prepared(store.paths, request)
    with watching(store.paths):
        result = review_once(store, config, request, OBSERVER)
    fails = fail_on and result.has_finding(fail_on)
    return print_result(result, as_json, FAILS_THRESHOLD if fails else None)
