import click

from codex_review.cli.boundary import print_field
from codex_review.cli.options import examples
from codex_review.cli.process import open_store
from codex_review.commands import lifecycle
from codex_review.store import files
from codex_review.store.state import effective_state
from codex_review.text import one_line


@click.group(epilog=examples("codex-state show", "codex-state set phase implementing"))
def state() -> None:
    """Read or change the branch's state. `codex-state` is the same command."""


@state.command(epilog=examples("codex-state show"))
def show() -> None:
    """Print the state as JSON."""
    print(files.as_json(effective_state(open_store())).decode(), end="")


@state.command("dir", epilog=examples('ls "$(codex-state dir)/notes"'))
def directory() -> None:
    """Print the branch's directory, creating it if need be."""
    store = open_store()
    if store.distrust or not store.paths.directory.is_dir():
        store.require_writable()
        store.claim()
    print(store.paths.directory)


@state.command(epilog=examples("codex-state get phase", "codex-state get verdict"))
@click.argument("field")
def get(field: str) -> None:
    """Print one field of the state, or `verdict`."""
    print_field(field)


@state.command(
    "set", context_settings={"ignore_unknown_options": True}, epilog=examples("codex-state set phase implementing")
)
@click.argument("field")
@click.argument("value")
def set_field(field: str, value: str) -> None:
    """Change one field. No field can approve anything."""
    value = lifecycle.set_field(open_store(), field, value)
    print(f"Set {field} = {one_line(value)}")


@state.command(epilog=examples("codex-state reset", "codex-state reset --full"))
@click.option("--full", is_flag=True, help="Archive the cycle, and leave the branch with no state.")
def reset(full: bool) -> None:
    """Restart the counters, clear the verdict and reopen the cycle."""
    store = open_store()
    if full and (archived := lifecycle.reset_fully(store)):
        print(f"Cycle archived: {archived}")
    elif not full and lifecycle.reset(store):
        print("The cycle is open again, with its counters at 0. Its findings still stand.")
    else:
        print("This branch has no cycle, so there is nothing to reset.")


@state.command(epilog=examples("git switch -c feature && codex-state move main"))
@click.argument("branch")
def move(branch: str) -> None:
    """Bring another branch's open cycle to this one."""
    cycle = lifecycle.move(open_store(), branch)
    print(one_line(f"Moved the cycle from {branch} to {cycle.branch}. Task: {cycle.task_description}", 1000))
