import click

from codex_review.cli import options
from codex_review.cli.output import print_json, say
from codex_review.hosts.doctor import run_checks
from codex_review.text import one_line


@click.command(
    short_help="Check the installation.", epilog=options.examples("codex-review doctor", "codex-review doctor --live")
)
@click.option("--live", is_flag=True, help="Also make one tiny model request, to prove the login.")
@options.as_json
def doctor(live: bool, as_json: bool) -> int:
    """Check everything that a review needs, and name the fix for what is missing."""
    checks = run_checks(live)
    healthy = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": healthy, "checks": checks})
    else:
        for check in checks:
            say(f"{'ok' if check.ok else 'FAIL':5}{check.name}: {one_line(check.detail, 1000)}")
            if check.fix:
                say(f"     Fix: {one_line(check.fix, 1000)}")
    return 0 if healthy else 1
