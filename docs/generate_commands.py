"""Writes commands.md from `--help`. With --print it goes to stdout instead."""

import sys
from pathlib import Path

import click

from codex_review.cli.main import COMMANDS, cli, load


def section(name, command):
    context = click.Context(command, info_name=name, terminal_width=100, help_option_names=["-h", "--help"])
    return f"## {name}\n\n```\n{command.get_help(context)}\n```\n"


commands = {"codex-review": cli} | {f"codex-review {name}": load(name) for name in COMMANDS}
commands |= {f"codex-state {name}": command for name, command in load("state").commands.items()}
heading = "# Command reference\n\n`make docs` generates this page from `--help`.\n"
page = "\n".join([heading, *(section(name, command) for name, command in commands.items())])
if "--print" in sys.argv:
    print(page, end="")
else:
    Path(__file__).with_name("commands.md").write_text(page, encoding="utf-8")
