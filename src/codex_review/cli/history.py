import re

import click

from codex_review.cli import options
from codex_review.cli.output import print_json, tell
from codex_review.cli.process import open_store
from codex_review.errors import ReviewError
from codex_review.report.history import history_table
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.text import count
from codex_review.workflow import history as past

_UNITS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}


@click.command(epilog=options.examples("codex-review history", "codex-review history --prune --older-than 90d"))
@click.option("--limit", type=click.IntRange(0), default=20, metavar="N", help="Show N cycles (20), or all with 0.")
@click.option("--prune", is_flag=True, help="Delete old archived cycles, after asking.")
@click.option("--older-than", metavar="AGE", help="With --prune: an age such as 12h, 90d or 4w.")
@options.yes
@options.as_json
def history(limit: int, prune: bool, older_than: str | None, yes: bool, as_json: bool) -> None:
    """List past cycles, newest first."""
    store = open_store()
    if prune or older_than is not None:
        _prune(store, _age(prune, older_than), yes, as_json)
        return
    rows, total = past.past_cycles(store, limit)
    if as_json:
        print_json({"cycles": rows, "total": total})
    else:
        print(history_table(rows) if rows else "There are no past cycles.")
        if total > len(rows):
            print(f"{total - len(rows):,} older ones are not shown. `--limit 0` shows all.")


def _age(prune: bool, older_than: str | None) -> int:
    age = re.fullmatch(r"([0-9]{1,4})([hdw])", (older_than or "").lower())
    if not (prune and age):
        raise ReviewError(
            "--older-than needs an age with its unit: h, d or w." if prune else "--older-than goes with --prune.",
            "For example: codex-review history --prune --older-than 90d",
        )
    return int(age[1]) * _UNITS[age[2]]


def _prune(store: Store, seconds: int, yes: bool, as_json: bool) -> None:
    store.require_writable()
    doomed = past.older_than(store, seconds)
    if doomed:
        tell(f"This deletes {count(len(doomed), 'archived cycle')}. Their approvals and open findings are kept.")
        click.echo(history_table(doomed), err=True)
        doomed = doomed if options.confirmed("Delete them?", yes) else []
    for row in doomed:
        files.remove_tree(store.paths.archived(row.cycle))
    if as_json:
        print_json({"deleted": [row.cycle for row in doomed]})
    else:
        print(f"Deleted {count(len(doomed), 'cycle')}.")
