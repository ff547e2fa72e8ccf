import click

from codex_review.cli import options
from codex_review.cli.rounds import send
from codex_review.errors import ReviewError
from codex_review.rounds.request import Request


@click.command(
    cls=options.TakesText,
    options_metavar="--plan-file FILE [OPTIONS]",
    epilog=options.examples("codex-review plan --plan-file plan.md", "codex-review plan --plan-file plan.md --deep"),
)
@click.argument("inline", nargs=-1, metavar="")
@options.plan_file
@options.description_file
@options.max_iter
@options.deep
@options.reviewer
@options.model
@options.effort
@options.as_json
def plan(
    inline: tuple[str, ...],
    plan_files: tuple[str, ...],
    files: tuple[str, ...],
    limit: int | None,
    deep: bool,
    reviewers: tuple[str, ...],
    model: str,
    effort: str | None,
    as_json: bool,
) -> int:
    """Send the plan for a round of review."""
    if inline:
        raise ReviewError("A plan is not taken from the command line.", "Save it, and give it with --plan-file FILE.")
    text = options.one_text(None, plan_files + files, "plan")
    request = Request(
        phase="plan", text=text, limit=limit, deep=deep, reviewers=reviewers, model=model, effort=effort or ""
    )
    return send(request, as_json)
