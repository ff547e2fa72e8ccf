"""The simple commands in a command line, as far as they can be known without running it.

shlex knows neither here-documents nor substitutions, and tree-sitter's grammar ends a here-document
at any line that starts with its delimiter.
"""

import re
import shlex
from typing import NamedTuple

# What stands in a word for the output of a command.
UNKNOWN = "$(...)"

_BLANK = re.compile(r"(?:[ \t\r]|\\\r?\n|#[^\n]*)+")
_REDIRECTION = re.compile(r"(?:\d*|&)(<<<|<<-?|[<>]&|>[>|]?|<)(?!\()[ \t]*")
_SEPARATOR = re.compile(r"[;&|()\n]")
_WORD_END = re.compile(r"[ \t\r\n;&|()]|[<>](?!\()")
_SINGLE_QUOTED = re.compile(r"'([^']*)'?|\$'((?:\\.|[^'\\])*)'?", re.DOTALL)
_ESCAPED = re.compile(r"\\\r?\n|\\(.)")
_ESCAPED_IN_QUOTES = re.compile(r"""\\\n|\\([$`"\\])""")
_SUBSTITUTION = re.compile(r"[$<>]\(")
_SUBSTITUTION_IN_QUOTES = re.compile(r"\$\(")
_BACKTICKS = re.compile(r"`([^`]*)`?")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)


class Command(NamedTuple):
    words: list[str]
    # Its here-documents and here-strings.
    input: list[str]


class _Pending(NamedTuple):
    """A here-document, whose text starts on the next line."""

    command: Command
    delimiter: str
    indented: bool
    expands: bool


def commands_in(line: str) -> list[Command]:
    """In the order in which they run."""
    reader = _Reader(line, [], {})
    reader.read_commands()
    return [command for command in reader.found if command.words]


def from_powershell(line: str) -> str:
    """The line with PowerShell's quoting and assignments spelt as a POSIX shell's."""
    line = re.sub(r"""@(['"])\s*\n.*?\n\1@""", "''", line, flags=re.DOTALL)
    line = re.sub(r"(?i)\$(?:env:)?(\w+)[ \t]*=[ \t]*", r"\1=", line)
    return line.replace("\\", "/").replace("`", "\\")


class _Reader:
    def __init__(self, text: str, found: list[Command], variables: dict[str, str]) -> None:
        self.found = found
        self._text = text
        self._position = 0
        self._variables = variables

    def read_commands(self, is_nested: bool = False) -> None:
        """To the end, or if nested, to the parenthesis that closes the substitution."""
        command = Command([], [])
        pending: list[_Pending] = []
        depth = 0
        while self._position < len(self._text):
            if self._take(_BLANK):
                continue
            if redirection := self._take(_REDIRECTION):
                self._redirect(redirection[1], command, pending)
            elif separator := self._take(_SEPARATOR):
                self._finish(command)
                command = Command([], [])
                depth += {"(": 1, ")": -1}.get(separator[0], 0)
                if is_nested and depth < 0:
                    return
                while separator[0] == "\n" and pending:
                    self._read_here_document(pending.pop(0))
            else:
                command.words.append(self._word())
        self._finish(command)

    def _finish(self, command: Command) -> None:
        self.found.append(command)
        for word in command.words:
            if assignment := ASSIGNMENT.fullmatch(word):
                self._variables[assignment[1]] = assignment[2]

    def _redirect(self, operator: str, command: Command, pending: list[_Pending]) -> None:
        start = self._position
        target = self._word()
        if operator == "<<<":
            command.input.append(target)
        elif operator.startswith("<<"):
            is_unquoted = target == self._text[start : self._position]
            pending.append(_Pending(command, target, operator == "<<-", is_unquoted))

    def _read_here_document(self, pending: _Pending) -> None:
        indent = r"\t*" if pending.indented else ""
        body = self._take(re.compile(rf"(?ms)(.*?)^{indent}{re.escape(pending.delimiter)}\r?(\n|\Z|(?=\)))"))
        if body is None:  # As in `$((1 << 2))`.
            return
        pending.command.input.append(body[1])
        if pending.expands:
            self._reader_of(body[1])._expanded(until=None)

    def _word(self) -> str:
        word = ""
        while self._position < len(self._text) and not _WORD_END.match(self._text, self._position):
            if quoted := self._take(_SINGLE_QUOTED):
                word += quoted[1] or quoted[2] or ""
            elif self._text[self._position] == '"':
                self._position += 1
                word += self._expanded(until='"')
            elif not self._split_variable(is_assignment=bool(ASSIGNMENT.match(word))):
                word += self._piece(_ESCAPED, _SUBSTITUTION)
        return word

    def _expanded(self, until: str | None) -> str:
        """Text in which only substitutions, variables and some escapes mean anything."""
        pieces = []
        while self._position < len(self._text):
            if self._text[self._position] == until:
                self._position += 1
                break
            pieces.append(self._piece(_ESCAPED_IN_QUOTES, _SUBSTITUTION_IN_QUOTES))
        return "".join(pieces)

    def _piece(self, escaped: re.Pattern[str], substitution: re.Pattern[str]) -> str:
        if character := self._take(escaped):
            return character[1] or ""
        if self._take(substitution):
            self.read_commands(is_nested=True)
            return self._output()
        if backticks := self._take(_BACKTICKS):
            self._reader_of(backticks[1]).read_commands()
            return self._output()
        if variable := self._take(_VARIABLE):
            return self._variables.get(variable[1] or variable[2], variable[0])
        self._position += 1
        return self._text[self._position - 1]

    def _output(self) -> str:
        """Of the command that was just read. A program's path is as good as its name."""
        words = self.found[-1].words
        if words[:1] == ["which"] or words[:2] == ["command", "-v"]:
            return words[-1]
        return UNKNOWN

    def _split_variable(self, is_assignment: bool) -> bool:
        """Put the words of an unquoted variable in its place, if the line itself has set it."""
        variable = _VARIABLE.match(self._text, self._position)
        if variable is None or is_assignment:
            return False
        value = self._variables.get(variable[1] or variable[2])
        if value is None:
            return False
        self._text = self._text[: variable.start()] + shlex.join(value.split()) + self._text[variable.end() :]
        return True

    def _reader_of(self, text: str) -> "_Reader":
        return _Reader(text, self.found, self._variables)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._position)
        if match:
            self._position = match.end()
        return match
