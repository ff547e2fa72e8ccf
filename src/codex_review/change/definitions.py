"""The names that source defines and calls. It goes by the look of a line, which serves for most languages."""

import re
from collections.abc import Iterator, Sequence

from codex_review.git.hunks import Line

_NAME = r"([A-Za-z_$][\w$]*)"
_MODIFIERS = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|async|override|open"
    r"|data|unsafe|const|local) )*"
)
_TYPE = r"[\w:<>,*&?\[\]]+"
_NO_STATEMENT = (
    r"(?!(?:if|elif|else|for|while|switch|return|go|defer|select|match|case|try|new|await|yield|raise|throw|assert"
    r"|not|and|or|in|with|del|echo)\b)"
)
_DEFINITIONS = re.compile(
    rf"\s*{_MODIFIERS}(?:defp?|fn|fun|func|function|sub|class|struct|enum|trait|interface|type|module)[* ]+"
    rf"(?:\([^()]*\) |self\.)?{_NAME}"
    # A function that is assigned.
    rf"|\s*{_MODIFIERS}(?:let |var )?(?:[\w$]+\.)*{_NAME} ?[=:] ?(?:async )?(?:function\b|(?:\([^()]*\)|\w+)[^=()]*=>)"
    # A method, or a function of C or Java. Its brace may be on the next line, and its parameters go on there.
    rf"|\s*+{_NO_STATEMENT}(?:{_TYPE} +)*[*&#]*(?:\w+::)?{_NAME}(?:<[^()]*>)? ?\([^()]*\)[^()=;]*\{{\s*$"
    rf"|\s*+{_NO_STATEMENT}(?:{_TYPE} +)+[*&]*(?:\w+::)?{_NAME}\([^()]*\)?\s*$"
    rf"|{_NAME}\(\w+ [^()]*\)\s*$"
    # A constant: at the margin, in one of Go's groups, or in a class.
    rf"|(?:export )?(?:const |let |var )?{_NAME}(?:: [^=]+| \w+)? =(?!=)"
    rf"|\t([A-Z]\w*)(?: +\w+)? +=(?!=)"
    rf"|\s*{_MODIFIERS}(?:static final|const|static readonly) {_TYPE} {_NAME} ="
)
_KEYWORDS = frozenset(
    ["if", "for", "foreach", "while", "switch", "catch", "function", "func", "return", "with", "using"]
)
_LONGEST_LINE = 300
_FARTHEST_LINES = 2_000


def defined_on(line: str) -> str:
    """Empty where the line defines nothing."""
    found = _DEFINITIONS.match(line) if len(line) <= _LONGEST_LINE else None
    name = next(filter(None, found.groups())) if found else ""
    # A constructor is used by the name of its class.
    return "" if name in _KEYWORDS or name.startswith("__") or name == "constructor" else name


def changed_names(patch: Sequence[Line], lines: Sequence[str]) -> Iterator[str]:
    """What the added and removed lines define, and the definitions that they lie in. `lines` are the new file's."""
    above = 0
    for before, line in zip([Line(""), *patch], patch, strict=False):
        text = line.text[1:]
        if bool(line.old) != bool(line.new) and text.strip():
            yield defined_on(text)
            # What holds the later lines of a run has been seen, or is in the run.
            if bool(before.old) == bool(before.new) or _indent(text) != _indent(before.text[1:]):
                yield from _enclosing(lines, line.new - 1 if line.new else above, _indent(text))
        above = line.new or above


def _enclosing(lines: Sequence[str], above: int, indent: int) -> Iterator[str]:
    """From the nearest outwards, among the first `above` lines."""
    for text in reversed(lines[max(0, above - _FARTHEST_LINES) : above]):
        if not indent:
            return
        if text.strip() and _indent(text) < indent and not _goes_on(text):
            indent = _indent(text)
            yield defined_on(text)


def called_names(lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        calls = re.findall(rf"(?<![\w$]){_NAME}\(", line.text[:_LONGEST_LINE])
        yield from (name for name in calls if name not in _KEYWORDS)


def definition_at(lines: Sequence[str], start: int) -> range:
    """The lines, counted from 1, of the definition that begins on `start`. Empty where its end is in doubt."""
    margin, end = _indent(lines[start - 1]), start
    for number in range(start + 1, len(lines) + 1):
        text = lines[number - 1]
        if text.strip() and _indent(text) <= margin and not (_indent(text) == margin and _goes_on(text)):
            break
        if text.strip():
            end = number
    text = "".join(lines[start - 1 : end])
    is_whole = all(text.count(opening) == text.count(closing) for opening, closing in ("()", "{}"))
    return range(start, end + 1) if is_whole else range(0)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _goes_on(text: str) -> bool:
    """Such a line belongs to the definition above it, though it is not indented."""
    return re.match(r"\s*([)\]{}]|end\b)", text) is not None
