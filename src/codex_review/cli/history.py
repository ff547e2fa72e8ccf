import re
import time
from datetime import datetime

import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say, tell
from codex_review.cli.process import open_store
from codex_review.commands import history as past
from codex_review.errors import ReviewError
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.text import count
from codex_review.views.history import history_table, totals_line

_UNITS = {"h": 3600, "d": 86_400, "w": 7 * 86_400}


@click.command(
    epilog=options.examples(
        "codex-review history", "codex-review history --since 7d", "codex-review history --prune --older-than 90d"
    )
)
@click.option("--limit", type=click.IntRange(0), default=20, metavar="N", help="Show N cycles (20), or all with 0.")
@click.option("--since", metavar="WHEN", help="Only cycles that ended since then: an age such as 7d, or a date.")
@click.option("--prune", is_flag=True, help="Delete old archived cycles, after asking.")
@click.option("--older-than", metavar="AGE", help="With --prune: an age such as 12h, 90d or 4w.")
@options.yes
@options.as_json
def history(limit: int, since: str | None, prune: bool, older_than: str | None, yes: bool, as_json: bool) -> None:
    """List past cycles, newest first, with totals."""
    store = open_store()
    if prune or older_than is not None:
        if since is not None:
            raise ReviewError("--since does not choose what is pruned.", "Give only --prune and --older-than.")
        _prune(store, _age_to_prune(prune, older_than), yes, as_json)
        return
    rows = past.past_cycles(store, None if since is None else _moment(since))
    shown, totals = rows[: limit or None], past.totals_of(rows)
    if as_json:
        print_json({"cycles": shown, "total": len(rows), "totals": totals})
    elif not rows:
        print("There are no past cycles." if since is None else "No cycle has ended since then.")
    else:
        print(history_table(shown))
        if len(rows) > len(shown):
            print(f"{len(rows) - len(shown):,} older ones are not shown. `--limit 0` shows all.")
        say(totals_line(totals))


def _age(text: str) -> int | None:
    """In seconds."""
    age = re.fullmatch(r"([0-9]{1,4})([hdw])", text.lower())
    return int(age[1]) * _UNITS[age[2]] if age else None


def _moment(text: str) -> float:
    """A date or a time with no zone is local."""
    if (age := _age(text)) is not None:
        return time.time() - age
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise ReviewError(
            "--since needs an age with its unit (h, d or w), or a date.",
            "For example: --since 7d, or --since 2026-03-01",
        ) from None


def _age_to_prune(prune: bool, older_than: str | None) -> int:
    age = _age(older_than or "")
    if not prune or age is None:
        raise ReviewError(
            "--older-than needs an age with its unit: h, d or w." if prune else "--older-than goes with --prune.",
            "For example: codex-review history --prune --older-than 90d",
        )
    return age


def _prune(store: Store, seconds: int, yes: bool, as_json: bool) -> None:
    store.require_writable()
    doomed = past.older_than(store, seconds)
    if doomed:
        tell(f"This deletes {count(len(doomed), 'archived cycle')}. Their approvals and open findings are kept.")
        click.echo(history_table(doomed), err=True)
        doomed = doomed if options.confirmed("Delete them?", yes) else []
    for row in doomed:
        files.remove(store.paths.archived(row.cycle))
    if as_json:
        print_json({"deleted": [row.cycle for row in doomed]})
    else:
        print(f"Deleted {count(len(doomed), 'cycle')}.")
