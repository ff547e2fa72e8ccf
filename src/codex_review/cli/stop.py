import click

from codex_review.cli.options import examples
from codex_review.cli.process import open_store
from codex_review.commands import lifecycle
from codex_review.model import commands
from codex_review.text import one_line
from codex_review.views.wording import in_brief, round_lines, spending


@click.command(epilog=examples("codex-review stop"))
def stop() -> None:
    """Give up on the cycle, with nothing approved.

    It is archived as STOPPED, and the hooks leave this Claude session alone until the next `init`.
    """
    store = open_store()
    cycle, archived = lifecycle.stop(store)
    if cycle:
        print(f"Task: {one_line(cycle.task_description)}")
        listed = cycle.blockers() + [finding for finding in cycle.findings if finding.status == "waived"]
        lines = round_lines(cycle.rounds)
        if listed:
            lines += ["Open blockers and waivers:", *map(in_brief, listed[:30])]
        print(*lines, f"Spent: {spending(cycle.seconds, cycle.tokens)}", sep="\n")
    if archived is None:
        print("This branch has no cycle to archive.")
    elif cycle and cycle.closed:
        print(f"The cycle was already approved, and is now archived: {archived}")
    else:
        print(f"Archived as STOPPED, which approves nothing: {archived}")
    if lifecycle.driving_session(store, cycle):
        print(f"The review hooks are silent for the Claude session until the next `{commands.INIT}`.")
