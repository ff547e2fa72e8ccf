import click

from codex_review.cli.boundary import open_store
from codex_review.cli.options import examples
from codex_review.model import findings as ledger
from codex_review.report.note import in_brief, spending
from codex_review.text import one_line
from codex_review.workflow import lifecycle
from codex_review.workflow.result import round_lines


@click.command(epilog=examples("codex-review stop"))
def stop() -> None:
    """Give up on the cycle, with nothing approved.

    It is archived as STOPPED, and the hooks leave this Claude session alone until the next `init`.
    """
    cycle, archived = lifecycle.stop(open_store())
    if cycle:
        print(f"Task: {one_line(cycle.task_description)}")
        standing = [*ledger.all_blockers(cycle), *ledger.waived(cycle)]
        lines = [*round_lines(cycle.rounds), *(["Open blockers and waivers:"] if standing else [])]
        print("\n".join([*lines, *map(in_brief, standing[:30]), f"Spent: {spending(cycle.seconds, cycle.tokens)}"]))
    if archived is None:
        print("This branch has no cycle to archive.")
    elif cycle and cycle.closed:
        print(f"The cycle was already approved, and is now archived: {archived}")
    else:
        print(f"Archived as STOPPED, which approves nothing: {archived}")
    if lifecycle.driving_session(cycle):
        print("The review hooks are silent for the Claude session until the next `codex-review init`.")
