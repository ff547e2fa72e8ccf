import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.cli.process import open_store
from codex_review.commands import share as sharing
from codex_review.text import file_name
from codex_review.views.shared import shared_data, shared_lines


@click.command(
    short_help="Write what covers a commit as a git note, for other clones.",
    epilog=options.examples("codex-review share", "codex-review share my-branch"),
)
@click.argument("revision", metavar="[REV]", default="HEAD")
@options.as_json
def share(revision: str, as_json: bool) -> int:
    """Write the approvals that cover REV, or else HEAD, as a note under refs/notes/codex-review.

    It merges in the remote's notes, pushes nothing, and prints the command that does.
    `check --shared` reads the notes in any clone.
    """
    outcome = sharing.share(open_store(), revision)
    if as_json:
        print_json(shared_data(outcome.found) | {"push": outcome.push, "merge": outcome.merge})
    elif outcome.push:
        say("\n".join(shared_lines(outcome.found)))
        if outcome.merge:
            say("The remote's notes could not be fetched. If it has any, merge them before you push:")
            print(f"  {file_name(outcome.merge)}")
        print(f"The note is written. To publish it:\n  {file_name(outcome.push)}")
    else:
        say("\n".join(["No note was written.", *shared_lines(outcome.found)]))
    return 0 if outcome.push else 1
