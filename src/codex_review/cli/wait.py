import click
from msgspec.structs import replace

from codex_review.cli import options
from codex_review.cli.output import print_result, tell, watching
from codex_review.cli.process import open_store
from codex_review.commands import waiting
from codex_review.commands.check import check
from codex_review.errors import ReviewError
from codex_review.model.action import next_action
from codex_review.views.next_step import for_an_agent


@click.command(
    short_help="Watch the running round, or print the last result.", epilog=options.examples("codex-review wait")
)
@options.as_json
def wait(as_json: bool) -> int:
    """Wait for the branch's round, also one that is just starting, and print its result.

    If none is running, say so and print the last result.
    """
    store = open_store()
    awaited = waiting.wait(store, open_store(once=True), tell, watching)
    result = awaited.result
    if result is None:
        fix = for_an_agent(next_action(store.load_settled()))
        raise ReviewError("No round is running on this branch, and no result stands.", fix)
    if awaited.is_earlier:
        tell("No round is running.")
        tell("This is an earlier result:")
    if result.round and result.action.kind == "finish" and (action := check(store).action):
        notices = [*result.round.notices, "This approval no longer covers the work, or not all of it."]
        result = replace(result, action=action, round=replace(result.round, notices=notices))
    return print_result(result, as_json)
