"""The calls of this tool in a command line that Claude runs, however they are spelt."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from codex_review.git.location import find
from codex_review.hosts.claude.hooks import shell
from codex_review.hosts.claude.hooks.event import Event
from codex_review.store.paths import Paths

# The two commands, their forwarding scripts, `python -m codex_review` and `uvx codex-review@latest`.
_PROGRAM = re.compile(r"(?i)(?:.*[/\\])?codex[-_](review|state)(?:\.sh|\.exe|\.cmd|@[\w.]+)?")
_COMMAND = re.compile(r"[a-z$]|--\Z")
_SHELL = re.compile(r"(?i)(?:.*[/\\])?((?:ba|da|z|k)?sh|eval|pwsh|powershell)(?:\.exe)?")
_KEYWORDS = ("{", "!", "if", "then", "else", "elif", "while", "until", "do")
# Any other program may be one that starts its arguments, as `env`, `timeout` and `uv run` do.
_TAKE_ONLY_TEXT = ("echo", "printf", "grep", "rg", "git", "write-host", "write-output")
_CHANGE_DIRECTORY = ("cd", "pushd", "set-location", "push-location")
_NEW_BRANCH = ("-c", "-C", "-b", "-B", "--create", "--force-create")

REVIEWS = ("init", "plan", "code", "once")


class Call(NamedTuple):
    # Such as "code" or "state reset".
    name: str
    args: list[str]
    directory: Path
    # The branch that the line has switched to before it, if any.
    branch: str | None
    # The variables that the line has set before it.
    variables: dict[str, str]
    # What the line runs before it, and may change things: this tool's calls by their names, and other programs.
    earlier: tuple[str, ...]

    def values(self, option: str) -> list[str]:
        """Each value that is given for an option."""
        values = []
        for position, word in enumerate(self.args):
            if word == "--":
                break
            if word == option:
                values += self.args[position + 1 : position + 2] or [shell.UNKNOWN]
            elif word.startswith(f"{option}="):
                values.append(word.partition("=")[2])
        return values

    def paths(self) -> Paths | None:
        location = find(self.directory)
        return Paths(location, self.branch) if location else None


def calls_of(event: Event) -> list[Call]:
    line = event.text("tool_input", "command")
    if event.text("tool_name") == "PowerShell":
        line = shell.from_powershell(line)
    return calls_in(line, event.directory)


def calls_in(line: str, directory: Path) -> list[Call]:
    calls = []
    branch = None
    variables: dict[str, str] = {}
    earlier: list[str] = []
    for words in _with_inner_shells(line):
        program = words[0].lower()
        if program in _CHANGE_DIRECTORY:
            directory = _entered(directory, words[-1])
            continue
        if program == "git":
            branch = _switched_to(words[1:]) or branch
        elif program not in _TAKE_ONLY_TEXT:
            position = _position_of_the_tool(words)
            variables = variables | dict(word.split("=", 1) for word in words[:position] if "=" in word)
            if position < len(words):
                calls.append(Call(*_name_and_args(words[position:]), directory, branch, variables, tuple(earlier)))
                program = calls[-1].name
        earlier.append(program)
    return calls


def _with_inner_shells(line: str) -> Iterator[list[str]]:
    """Each command's words. One that starts a shell is followed by the commands that it gives to it."""
    for command in shell.commands_in(line):
        words = command.words
        while words and words[0] in _KEYWORDS:
            words = words[1:]
        if not words:
            continue
        yield words
        position = _position_of_the_tool(words)
        starts_a_shell = any(map(_SHELL.fullmatch, words[:position]))
        if starts_a_shell and position == len(words) and words[0].lower() not in _TAKE_ONLY_TEXT:
            for script in (*words, *command.input):
                if len(script.split()) > 1 and script != line:
                    yield from _with_inner_shells(script)


def _position_of_the_tool(words: list[str]) -> int:
    """The number of words where it is not among them. A folder or a package of that name has no command after it."""
    for position, (word, following) in enumerate(pairwise(words)):
        is_a_command = _COMMAND.match(following) and not _PROGRAM.fullmatch(following)
        if is_a_command and _PROGRAM.fullmatch(word) and not shell.ASSIGNMENT.match(word):
            return position
    return len(words)


def _name_and_args(words: list[str]) -> tuple[str, list[str]]:
    program = _PROGRAM.fullmatch(words[0])
    assert program
    args = words[1:]
    if program[1].lower() == "state":
        args = ["state", *args]
    if args[:2] == ["state", "--"]:
        del args[1]
    length = 2 if args[:1] == ["state"] else 1
    return " ".join(args[:length]), args[length:]


def _entered(directory: Path, name: str) -> Path:
    """Where the name is the output of a command, it is nearly always the root of the same repository."""
    target = directory / os.path.expandvars(os.path.expanduser(name))
    return target if os.path.isdir(target) else directory


def _switched_to(args: list[str]) -> str | None:
    """The argument of `git checkout` may be a file, so that counts only where it makes a branch."""
    if args[:1] not in (["switch"], ["checkout"]):
        return None
    names = [word for word in args[1:] if not word.startswith("-") and "$" not in word]
    if names and (args[0] == "switch" or set(args) & set(_NEW_BRANCH)):
        return names[0]
    return None
