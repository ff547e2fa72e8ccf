import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import findings as listing
from codex_review.views.findings import findings_data, findings_lines


@click.command(
    short_help="List what is still open across cycles.",
    epilog=options.examples("codex-review findings", "codex-review findings --waived --json"),
)
@click.option("--waived", is_flag=True, help="List the waived ones instead.")
@options.as_json
def findings(waived: bool, as_json: bool) -> None:
    """List the open findings of every cycle and single review, gravest first.

    Each has an id such as F1@3fa9c2d0, which `waive` and `repro` take on any branch. One whose code
    is gone is left out.
    """
    rows = listing.findings(open_store(), "waived" if waived else "open")
    if as_json:
        print_json(findings_data(rows))
    else:
        say("\n".join(findings_lines(rows, waived)))
