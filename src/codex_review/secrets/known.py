"""The very values of the user's credentials, which are masked wherever they turn up."""

import re
from binascii import b2a_base64
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from codex_review.secrets.detection import credential_spans
from codex_review.secrets.environment import has_credential_name, is_credential_variable
from codex_review.secrets.escapes import through_escapes
from codex_review.secrets.files import read_start, text_of
from codex_review.secrets.names import Certainty, certainty_of
from codex_review.secrets.randomness import looks_generated
from codex_review.secrets.records import settings
from codex_review.secrets.syntax import Span, Syntax, is_hand_written, is_in_string_or_comment, line_before, syntax_of
from codex_review.secrets.values import MASK, is_code, is_credential, is_placeholder, is_syntax

_FILE_BYTES = 1024 * 1024
_PIECE = 6


def values_in_environment(environ: Mapping[str, str]) -> frozenset[str]:
    """Also those that `CODEX_PASS_ENV` lets a command see."""
    values: set[str] = set()
    for name, value in environ.items():
        if is_credential_variable(name, value):
            values.update(_detected(value))
            if has_credential_name(name, value):
                values.update(_whole(value))
    return with_encodings(values)


@cache
def values_in_repository(root: Path) -> frozenset[str]:
    # The filter of the reviewer's output starts for every command, and has no repository.
    from codex_review.git.location import find
    from codex_review.secrets.places import secret_files

    values: set[str] = set()
    for file in secret_files(root):
        values.update(values_in_secret_file(text_of(read_start(file, _FILE_BYTES)), file.name))
    # Git needs its configuration, so that is not hidden, but a remote's URL can hold a token.
    if location := find(root):
        config = text_of(read_start(location.common_dir / "config"))
        if "@" in config or "extraheader" in config.lower():
            values.update(_detected(config))
    return with_encodings(values)


def values_to_remember(values: Iterable[str]) -> frozenset[str]:
    """Of those masked in a file. A short word may be a test's password, and turns up everywhere."""
    lines = (line for value in values for line in _whole(value))
    return with_encodings({line for line in lines if len(line) >= 12 or (len(line) >= 8 and not line.isalpha())})


def known_spans(text: str, path: str, values: frozenset[str]) -> Iterator[Span]:
    for value in _candidates(text, values):
        start = text.find(value)
        while start >= 0:
            end = start + len(value)
            if _is_masked_at(text, start, end, path):
                yield start, end
            start = text.find(value, end)


def _candidates(text: str, values: frozenset[str]) -> Iterable[str]:
    """Searching a long text for each of thousands of values is slow. A long value covers one of its pieces."""
    if len(values) < 200:
        return values
    pieces = {text[start : start + _PIECE] for start in range(0, len(text), _PIECE)}
    return (
        value
        for value in values
        if len(value) < 2 * _PIECE or any(value[start : start + _PIECE] in pieces for start in range(_PIECE))
    )


def _is_masked_at(text: str, start: int, end: int, path: str) -> bool:
    """A password can also be a word or a piece of code, and must not hide those."""
    value = text[start:end]
    before, after = text[max(0, start - 1) : start], text[end : end + 2]
    could_run = is_code(value) or re.search(r"\s|[;|&][a-z]{2,}\b", value)
    if looks_generated(value) and not is_code(value) and " " not in value:
        return True
    is_word = len(value) < 16 and re.fullmatch(r"[A-Za-z_.-]+", value)
    if _may_be_code_at(text, start, path):
        if is_word or could_run:
            return before in ("'", '"') and after.startswith(before) and not is_code(value)
        if re.fullmatch(r"[\w.]+", value) and not is_in_string_or_comment(text, start):
            is_called = before == "." or after.startswith("(")
            return len(value) >= 8 and not is_called and re.search(r"\d\w", value) is not None
    if is_word:
        return not re.match(r"[\w./-]", before) and not re.match(r"[\w(/-]|\.\w", after)
    return len(value) >= 8 or not (before.isalnum() or after[:1].isalnum())


def _may_be_code_at(text: str, start: int, path: str) -> bool:
    if syntax_of(path) is Syntax.YAML:
        before = line_before(text, start)
        return not before.endswith((": ", "=")) or before.endswith(("run: ", "command: ", "script: "))
    return is_hand_written(path)


def values_in_secret_file(text: str, name: str) -> Iterator[str]:
    found = set(_detected(text, name))
    public = set()
    for key, (start, end) in settings(text):
        value = text[start:end]
        if has_credential_name(key, value) and certainty_of(key) is not Certainty.POSSIBLE:
            found.update(_whole(value))
        elif is_credential(value, Certainty.POSSIBLE, key):
            found.add(value)
        elif value.isalpha():
            # A password that is also the name of the user or the database is an ordinary word.
            public.add(value)
    for row in text.split("\n"):
        # A cookie's value is the last of its fields.
        line = row.strip().rpartition("\t")[2]
        if name.lower().endswith(("pgpass", "pgpass.conf", "htpasswd")):
            found.update(_whole(line.rpartition(":")[2]))
        elif re.fullmatch(r"[^\s=:#\[{\"-][^\s=:]*=*", line) and (line == text.strip() or looks_generated(line)):
            found.update(_whole(line))
    return iter(found - public)


def _detected(text: str, path: str = "") -> Iterator[str]:
    for start, end in through_escapes(text, lambda plain: credential_spans(plain, path)):
        yield from _whole(text[start:end])


def _whole(value: str) -> Iterator[str]:
    """Line by line, since a mask keeps the lines."""
    lines = re.split(r"\r?\n|\\n", value)
    for line in map(str.strip, lines):
        if len(lines) > 1 and (" " in line or not looks_generated(line)):
            continue
        is_reference = is_syntax(line) and not ("://" in line and looks_generated(line.rpartition("/")[2]))
        if len(line) >= 6 and not (is_reference or is_placeholder(line) or line in MASK):
            yield line


def with_encodings(values: set[str]) -> frozenset[str]:
    encoded = set(values)
    for value in values:
        data = value.encode(errors="replace")
        encoded.add(re.sub(rb"[^\w.~-]", lambda match: b"%%%02X" % match[0][0], data).decode())
        encoded.add(re.sub(r"\\([\\\"'/$])", r"\1", value))
        if len(data) >= 12:
            # Its base64 depends on where it starts, as in `user:password`.
            for skipped in range(3):
                part = data[skipped:]
                encoded.add(b2a_base64(part[: len(part) // 3 * 3], newline=False).decode())
    return frozenset(encoded)
