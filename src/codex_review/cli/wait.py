import time

import click

from codex_review.cli import options
from codex_review.cli.boundary import open_store
from codex_review.cli.output import print_result, tell, watching
from codex_review.errors import ReviewError
from codex_review.review.result import FIRST_STEP, latest
from codex_review.store import lock


@click.command(epilog=options.examples("codex-review wait"))
@options.as_json
def wait(as_json: bool) -> int:
    """Wait for the branch's running round and print its result, or else print the last one."""
    store = open_store()
    if not store.distrust and (holder := lock.running(store.paths)):
        tell(f"Waiting for `codex-review {holder.command}` (pid {holder.pid})")
        with watching(store.paths):
            while lock.running(store.paths):
                time.sleep(0.05)
    cycle = store.load_settled()
    result = cycle and latest(cycle, store.paths.directory)
    if not result:
        fix = FIRST_STEP if cycle else 'Start a cycle with `codex-review init "TASK"`.'
        raise ReviewError("No round is running on this branch, and none has a result to show.", fix)
    return print_result(result, as_json)
