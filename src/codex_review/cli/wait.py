import time

import click

from codex_review.approvals.coverage import coverage
from codex_review.cli import options
from codex_review.cli.boundary import open_store
from codex_review.cli.output import print_result, tell, watching
from codex_review.errors import ReviewError
from codex_review.report.coverage import remedy
from codex_review.report.history import last_archived
from codex_review.report.next_step import next_step
from codex_review.store import lock
from codex_review.store.branch import Store
from codex_review.workflow.result import Result, failed, latest, of_once, reviewed


@click.command(
    short_help="Watch the running round, or print the last result.", epilog=options.examples("codex-review wait")
)
@options.as_json
def wait(as_json: bool) -> int:
    """Wait for the branch's running round and print its result, or else print the last one."""
    store = open_store()
    if not store.distrust and not _sit_out(store) and _sit_out(single := open_store(once=True)):
        return print_result(_result_of_once(single), as_json)
    cycle = store.load_settled()
    result = cycle and latest(cycle, store.paths.directory)
    if not result:
        fix = next_step(cycle) if cycle else 'Start a cycle with `codex-review init "TASK"`.'
        raise ReviewError("No round is running on this branch, and no result stands.", fix)
    if result.round and cycle and cycle.closed and not coverage(store).covered:
        result.round.notices.append("The work has changed since, and this approval no longer covers it.")
        result.next = result.for_a_person = remedy(cycle)
    return print_result(result, as_json)


def _sit_out(store: Store) -> bool:
    """Whether there was anything to wait for."""
    holder = lock.running(store.paths)
    if holder is None:
        return False
    tell(f"Waiting for `codex-review {holder.command}` (pid {holder.pid})")
    try:
        with watching(store.paths):
            while lock.running(store.paths):
                time.sleep(0.05)
    except KeyboardInterrupt:
        raise ReviewError("Stopped waiting. The round goes on.", "For its result, run: codex-review wait") from None
    return True


def _result_of_once(single: Store) -> Result:
    if (unfinished := single.load_settled()) and unfinished.failure:
        return failed(unfinished)
    record = None if lock.last_holder(single.paths) else last_archived(single, single.paths.branch)
    if record is None or not record.cycle.once:
        raise ReviewError("The review ended without a result.", "Run `codex-review once` again.")
    return of_once(reviewed(record.cycle, record.directory, record.cycle.rounds[-1]), record.directory)
