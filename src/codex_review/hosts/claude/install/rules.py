"""The entries that the workflow needs in the user's Claude Code settings."""

from codex_review.hosts.claude.install import plugin
from codex_review.platforms import WINDOWS, rule_path

# The entries for each place in the settings, such as permissions.allow.
Rules = dict[str, list[str]]

# Where one of these is used for a decision of the user's, the `decision` hook asks all the same.
_ALLOWED = ("init", "plan", "code", "once", "wait", "status", "repro", "findings", "check", "report")
# With other arguments, `history` can prune and `doctor` can spend.
_ALLOWED_EXACTLY = ("history", "history --json", "doctor")
_ALLOWED_STATE = ("show", "dir", "get *", "move *", "set phase *")
# `waive` and `accept` are left to the hook: where a rule asks, the dialog drops the hook's account of them.
_ASKED = ("stop", "setup")


def wanted(windows: bool = WINDOWS) -> Rules:
    tools = ["Bash"]
    if windows:
        tools.append("PowerShell")
    allowed = [f"{tool}({command})" for tool in tools for command in _allowed_commands()]
    return {
        "permissions.allow": [*allowed, _reading_the_skill()],
        "permissions.ask": [f"{tool}({command})" for tool in tools for command in _asked_commands()],
        "sandbox.excludedCommands": ["codex-review *", "codex-state *"],
    }


def _allowed_commands() -> list[str]:
    allowed = [f"codex-review {name} *" for name in _ALLOWED]
    allowed += [f"codex-review {words}" for words in _ALLOWED_EXACTLY]
    for program in ("codex-state", "codex-review state"):
        allowed += [f"{program} {words}" for words in _ALLOWED_STATE]
    return allowed


def _asked_commands() -> list[str]:
    programs = ("codex-review", "*/codex-review", "*/codex-review.sh")
    return [f"{program} {name}*" for name in _ASKED for program in programs]


def _reading_the_skill() -> str:
    return f"Read({rule_path(plugin.home() / 'plugin/skills')}/**)"
