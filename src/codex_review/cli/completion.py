import click
from click.shell_completion import get_completion_class

from codex_review.cli.main import cli, load
from codex_review.cli.options import examples


@click.command(
    epilog=examples(
        "codex-review completion bash >> ~/.bashrc",
        "codex-review completion zsh >> ~/.zshrc",
        "codex-review completion fish > ~/.config/fish/conf.d/codex-review.fish",
    )
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the shell code that completes both commands."""
    completer = get_completion_class(shell)
    assert completer
    for program, command in (("codex-review", cli), ("codex-state", load("state"))):
        print(completer(command, {}, program, f"_{program.upper().replace('-', '_')}_COMPLETE").source())
