"""The command groups. Each command's module is imported only when it is called."""

from importlib import import_module

import click

from codex_review import __version__
from codex_review.cli.options import examples
from codex_review.errors import ReviewError

COMMANDS = (
    *("once", "init", "plan", "code", "wait", "status", "repro", "fix", "check", "waive", "accept", "stop"),
    *("findings", "report", "history", "share", "pre-push", "state", "setup", "doctor", "completion"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load(cmd_name) if cmd_name in COMMANDS else None


def load(name: str) -> click.Command:
    module = name.replace("-", "_")
    command: click.Command = getattr(import_module(f"codex_review.cli.{module}"), module)
    return command


@click.group(
    cls=_Commands,
    epilog=examples(
        "codex-review once",
        'codex-review init "Add rate limiting"',
        "codex-review plan --plan-file plan.md",
        'codex-review code "Added a token bucket to the API client"',
    ),
)
@click.version_option(__version__, message="codex-review %(version)s")
def cli() -> None:
    """Codex reviews the plan, then the code, round after round, until it approves or you decide.

    Exit codes: 0 a verdict (approved or not), 1 an error, 2 the round limit is reached,
    3 there is no session, 4 `once --fail-on` found something or a proof of `repro` still fails.
    """


def parse_and_run(program: str, args: list[str]) -> int | None:
    command = cli if program == "codex-review" else load("state")
    if args[:1] == ["--"]:  # It would slip past the rules that make Claude Code ask the user.
        raise ReviewError("The command's name must come first.", "Leave out the `--`.")
    try:
        code: int | None = command.main(
            args, prog_name=program, standalone_mode=False, help_option_names=["-h", "--help"], max_content_width=100
        )
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 1
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else program
        raise ReviewError(error.format_message(), f"See `{path} --help`.") from None
    except click.Abort:
        raise KeyboardInterrupt from None
    return code
