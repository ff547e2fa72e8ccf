import click

from codex_review.cli import options
from codex_review.cli.rounds import send
from codex_review.rounds.request import Choice, Request


@click.command(
    cls=options.TakesText,
    epilog=options.examples(
        'codex-review code "Added a token bucket to the API client"',
        "codex-review code --description-file change.md --base HEAD~2 --path services/api",
    ),
)
@click.argument("description", required=False)
@options.description_file
@options.base
@options.path
@options.max_iter
@options.deep
@options.reviewer
@options.model
@options.effort
@options.as_json
def code(
    description: str | None,
    files: tuple[str, ...],
    base: str | None,
    paths: tuple[str, ...],
    limit: int | None,
    deep: bool,
    reviewers: tuple[str, ...],
    model: str,
    effort: str | None,
    as_json: bool,
) -> int:
    """Send the change for a round of review.

    The tool works out the diff, so the description holds none: it is whatever `check` would fail on.
    --base and --path last until an approval, and what they leave out stays uncovered.
    --reviewer lasts for the rest of the cycle.
    """
    text = options.one_text(description, files, "description")
    request = Request(
        phase="code",
        text=text,
        limit=limit,
        choice=Choice(base, paths),
        deep=deep,
        reviewers=reviewers,
        model=model,
        effort=effort or "",
    )
    return send(request, as_json)
