import os
import shutil

import click

from codex_review.cli import options
from codex_review.config import Config
from codex_review.install import plugin, registration, settings
from codex_review.reviewers.claude.installation import find_claude
from codex_review.store.branch import refuse_reviewer


@click.command(epilog=options.examples("codex-review setup", "codex-review setup --remove --yes"))
@click.option("--remove", is_flag=True, help="Undo what setup did.")
@options.yes
def setup(remove: bool, yes: bool) -> int:
    """Install the Claude Code plugin and the settings that it needs. Run it again after an upgrade."""
    refuse_reviewer()
    config = Config()
    config.claude_bin = os.environ.get("CLAUDE_BIN") or config.claude_bin
    # The settings can be cleaned up also after Claude Code itself has been uninstalled.
    claude = "" if remove and not shutil.which(config.claude_bin) else find_claude(config)
    rules = settings.to_remove() if remove else settings.to_add()
    print(f"{'Remove' if remove else 'Install'} the Claude Code plugin in {plugin.home()}")
    if rules:
        print(f"{'Take out of' if remove else 'Add to'} {settings.path()}:")
        for place, entries in rules.items():
            print(f"  {place}", *(f"    {entry}" for entry in entries), sep="\n")
    if not options.confirmed("Go ahead?", yes):
        print("Nothing was changed.")
        return 1
    if remove:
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
