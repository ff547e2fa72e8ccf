import os
import shutil
from pathlib import Path

import click

from codex_review.cli import options
from codex_review.config import Config
from codex_review.git.location import find, here
from codex_review.hosts import git_hook as pre_push
from codex_review.hosts import lefthook
from codex_review.hosts.claude.install import plugin, registration, settings
from codex_review.sandbox.programs import find_claude
from codex_review.store.branch import refuse_reviewer
from codex_review.text import file_name


@click.command(
    short_help="Install the Claude Code plugin, or git's pre-push hook.",
    epilog=options.examples("codex-review setup", "codex-review setup --pre-push", "codex-review setup --remove --yes"),
)
@click.option("--pre-push", "only_hook", is_flag=True, help="Only the hook that refuses a push without an approval.")
@click.option("--remove", is_flag=True, help="Undo what setup did.")
@options.yes
def setup(only_hook: bool, remove: bool, yes: bool) -> int:
    """Install the Claude Code plugin and the settings that it needs. Run it again after an upgrade.

    With --pre-push, install this repository's pre-push hook instead, beside any that it has.
    That needs no Claude Code.
    """
    refuse_reviewer()
    if only_hook:
        return _set_up_hook(pre_push.find_hook(here()), remove, yes)
    location = find(Path.cwd()) if remove else None
    hook = pre_push.find_hook(location) if location and pre_push.is_enabled(location) else None
    config = Config()
    config.claude_bin = os.environ.get("CLAUDE_BIN") or config.claude_bin
    # The settings can be cleaned up also after Claude Code itself has been uninstalled.
    claude = "" if remove and not shutil.which(config.claude_bin) else find_claude(config)
    _print_plan(remove)
    if hook:
        print(_hook_plan(hook, remove))
    if not _confirmed(yes):
        return 1
    if remove:
        if hook:
            pre_push.remove(hook)
        if claude:
            registration.unregister(claude)
        settings.remove()
        plugin.delete()
        print("Removed. Each project's .codex-review/ is as it was.")
    else:
        plugin.copy()
        settings.add()
        registration.register(claude)
        print('Done. Restart Claude Code and say "with codex review". `codex-review doctor` checks the rest.')
    return 0


def _print_plan(remove: bool) -> None:
    if remove:
        changes = {"Take out of": settings.to_remove()}
    else:
        changes = {"Add to": settings.to_add(), "Take out of": settings.obsolete()}
    print(f"{'Remove' if remove else 'Install'} the Claude Code plugin in {plugin.home()}")
    for verb, rules in changes.items():
        if rules:
            print(f"{verb} {settings.path()}:")
        for place, entries in rules.items():
            print(f"  {place}", *(f"    {entry}" for entry in entries), sep="\n")


def _set_up_hook(hook: pre_push.Hook, remove: bool, yes: bool) -> int:
    print(_hook_plan(hook, remove))
    if not _confirmed(yes):
        return 1
    if remove:
        pre_push.remove(hook)
        print("Removed. Pushes from this clone are no longer examined.")
        return 0
    pre_push.install(hook, plugin.installed_command("codex-review"))
    if lapse := pre_push.lapse(hook.location):
        raise lapse
    gaps = pre_push.gaps(hook)
    where = ", with the exceptions below" if gaps else ""
    print(f"Done. A push from this clone now needs an approval{where}. `git push --no-verify` skips that.")
    for gap in gaps:
        print(gap)
    return 0


def _hook_plan(hook: pre_push.Hook, remove: bool) -> str:
    setting = f"{pre_push.SETTING} in this clone's git configuration"
    if not remove:
        also = f" and {lefthook.local_file(hook.location.root).name}" if lefthook.is_used(hook.location) else ""
        return f"Run `codex-review pre-push` from {file_name(str(hook.file))}{also}, and set {setting}"
    if hook.is_shared:
        return f"Unset {setting}. Other repositories run {file_name(str(hook.file))} too, so it stays as it is."
    return f"Take `codex-review pre-push` out of {file_name(str(hook.file))}, and unset {setting}"


def _confirmed(yes: bool) -> bool:
    if options.confirmed("Go ahead?", yes):
        return True
    print("Nothing was changed.")
    return False
