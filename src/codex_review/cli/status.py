import click

from codex_review.cli import options
from codex_review.cli.output import on_terminal, print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import status as workflow
from codex_review.views import status as view


@click.command(epilog=options.examples("codex-review status", "codex-review status --all"))
@click.option("--all", "every_branch", is_flag=True, help="One row for each branch that has a cycle.")
@options.as_json
def status(every_branch: bool, as_json: bool) -> None:
    """Show where the branch's review stands, and the next step."""
    store = open_store()
    if every_branch:
        rows = workflow.all_branches(store)
        if as_json:
            print_json({"branches": rows})
        else:
            print(view.branch_table(rows))
    elif as_json:
        print_json(view.status_data(workflow.status(store)))
    else:
        say(view.status_text(workflow.status(store), on_terminal()))
