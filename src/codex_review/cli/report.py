import click

from codex_review.cli.options import examples
from codex_review.cli.output import print_json, tell
from codex_review.cli.process import open_store
from codex_review.commands.reporting import any_file, gather


@click.command(
    epilog=examples(
        "codex-review report my-branch | gh pr create --body-file -",
        "codex-review report --format html > /tmp/review.html",
        "codex-review report 20270102T030405Z --format sarif > /tmp/review.sarif",
    )
)
@click.argument("name", metavar="[CYCLE]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "sarif", "json"], case_sensitive=False),
    default="md",
    show_default=True,
)
def report(name: str | None, form: str) -> None:
    """Write a branch's report to standard output.

    CYCLE is a branch, or a name from `history` for that cycle alone. The default is this branch, or its latest
    review if that was by `once`.
    """
    store = open_store()
    gathered = gather(store, name)
    if name is None and gathered.cycle.once:
        tell(f"The branch's latest review is {gathered.name}, by `once`. For its cycle, name the branch.")
    if form == "md":
        from codex_review.views.markdown import markdown

        print(markdown(gathered))
    elif form == "html":
        from codex_review.views.html import html

        print(html(gathered))
    elif form == "sarif":
        from codex_review.views.sarif import sarif

        print_json(sarif(gathered, any_file(store, gathered)))
    else:
        from codex_review.views.cycle_data import cycle_data

        print_json(cycle_data(gathered))
