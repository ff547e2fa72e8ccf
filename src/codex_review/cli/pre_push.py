import os
import sys

import click

from codex_review.cli import options
from codex_review.cli.output import say
from codex_review.cli.process import open_store
from codex_review.commands.pre_push import examine_push, parse_updates
from codex_review.errors import ReviewError
from codex_review.model import commands
from codex_review.views.push import push_lines


@click.command(
    "pre-push",
    short_help="Git's pre-push hook: refuse a push that approvals do not cover.",
    epilog=options.examples("codex-review setup --pre-push", 'codex-review pre-push "$@"'),
)
@click.argument("remote", default="")
@click.argument("url", default="")
def pre_push(remote: str, url: str) -> int:
    """Exit 0 only if approvals cover every ref of a push.

    Git calls it, with the refs on standard input. A deletion passes, and so do notes, and a tag or
    branch that adds no commit to the remote.
    """
    if sys.stdin is None or sys.stdin.isatty():
        raise ReviewError("This command reads a push from git.", f"Install it with `{commands.SETUP} --pre-push`.")
    updates = parse_updates(os.fsdecode(sys.stdin.buffer.read()))
    examined = examine_push(open_store(), remote, url, updates)
    if lines := push_lines(examined):
        say("\n".join(lines))
    return 0 if all(each.passes for each in examined) else 1
