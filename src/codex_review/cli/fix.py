import click

from codex_review.cli import options
from codex_review.cli.process import open_store
from codex_review.commands import fix as fixing
from codex_review.model import commands
from codex_review.text import one_line
from codex_review.views.proofs import tested_fix
from codex_review.views.wording import quoted


@click.command(
    short_help="Apply a finding's tested fix to the working tree.",
    epilog=options.examples("codex-review fix F2 --dry-run", "codex-review fix F2 F3"),
)
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Print the edits, and change nothing.")
def fix(names: tuple[str, ...], dry_run: bool) -> None:
    """Apply the edits with which the tool saw a finding's proof pass.

    It applies all of them or none, and refuses if that code has changed since. It approves nothing.
    """
    findings = fixing.fix(open_store(), names, dry_run)
    for finding in findings:
        print(f"{'Would apply' if dry_run else 'Applied'} the fix of {finding.id}: {one_line(finding.title, 120)}")
        print(quoted(tested_fix(finding)))
    if dry_run:
        print(f"Next: If you agree, run: {commands.FIX} {' '.join(finding.id for finding in findings)}")
    else:
        print(f"Next: Fix the same defect wherever else it is, and add a test. Then run `{commands.REPRO}`.")
