import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import share as sharing
from codex_review.text import file_name
from codex_review.views.coverage import coverage_data, coverage_lines


@click.command(
    short_help="Write what covers a commit as a git note, for other clones.",
    epilog=options.examples("codex-review share", "codex-review share my-branch"),
)
@click.argument("revision", metavar="[REV]", default="HEAD")
@options.as_json
def share(revision: str, as_json: bool) -> int:
    """Write the approvals that cover REV, or else HEAD, as a note under refs/notes/codex-review.

    It merges in the remote's notes, pushes nothing, and prints the command that does.
    It also withdraws each shared approval whose work a review has rejected since.
    `check --shared` reads the notes in any clone.
    """
    outcome = sharing.share(open_store(), revision)
    exit_code = 0 if outcome.checked.coverage.covered else 1
    if as_json:
        written = {"withdrawn": outcome.withdrawn, "push": outcome.push, "merge": outcome.merge}
        print_json({"notes": [], "ignored_notes": []} | coverage_data(outcome.checked) | written)
        return exit_code
    if outcome.push is None:
        say("No note was written.")
    say("\n".join(coverage_lines(outcome.checked)))
    for commit in outcome.withdrawn:
        say(f"Withdrew the approval that was shared on {commit[:12]}: a blocker stands on that work.")
    if outcome.merge:
        say("The remote's notes could not be fetched. If it has any, merge them before you push:")
        print(f"  {file_name(outcome.merge)}")
    if outcome.push:
        print(f"The note is written. To publish it:\n  {file_name(outcome.push)}")
    return exit_code
