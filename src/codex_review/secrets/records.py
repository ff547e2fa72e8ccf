"""Credentials that only their place in a structure gives away: a column, a Kubernetes Secret, a file of secrets."""

import re
from collections.abc import Iterator

from codex_review.secrets.names import HINT, Certainty, certainty_of
from codex_review.secrets.syntax import Span, Syntax, line_before
from codex_review.secrets.values import is_credential

_SETTING = (
    r"""(?m)(?:^[-+#]?|[{,])[ \t]*+(?:export |set |- )?["']?(?P<name>[\w./:@$-]{1,100}?)["']?[ \t]*+(?:=|:(?=[\s"']))"""
    r"""[ \t]*+(?:"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>[^'\n]*+)'|(?P<bare>[^\s{\["'](?:[ \t]?[^\s])*+))"""
)
_SECRET_DATA = r"(?m)^[-+ ]?(?:data|stringData):[ \t]*\r?\n((?:[-+]?(?:[ \t].*|\{\{.*|\r)?\n?)*+)"
_GROUP = r"""(keys|tokens|secrets|passwords|credentials)["']?(?: ?[:=] ?([\[({])|:(?=\r?\n))"""
_MEMBER = r"""["']([\w+/.-]{20,}+=*)["'](?!:)|(?<=[-:] )([\w+/-]{20,}+=*)(?=[\r\n]|$)"""
_HEADER = r"""(?m)^[-+ ]?\ufeff?"?[\w ()-]{1,40}+"?([,;\t])(?:"?[\w ()-]{0,40}+"?\1){0,50}"?[\w ()-]{1,40}+"?\r?$"""


def settings(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[str, Span]]:
    """Every name with its value, in .env, INI, YAML, JSON and TOML alike."""
    for match in re.compile(_SETTING).finditer(text, start, len(text) if end is None else end):
        first, last = match.span(match.lastgroup or 0)
        if match["bare"]:
            last = first + len(match["bare"].partition(" #")[0])
        yield match["name"], (first, last)


def generated_setting_spans(text: str) -> Iterator[Span]:
    """For a file of secrets or its template, where a generated value is one under any name."""
    for name, (start, end) in settings(text):
        if is_credential(text[start:end], Certainty.POSSIBLE, name):
            yield start, end


def group_spans(text: str, lowered: str) -> Iterator[Span]:
    """Generated values in a list or a mapping under a name like `api_keys`."""
    if not any(word in lowered for word in ("_keys", "ikeys", "tokens", "secrets", "passwords", "credentials")):
        return
    done_until = 0
    for match in re.finditer(_GROUP, lowered):
        before = line_before(text, match.start())
        owner = re.split(r"\W", before[-40:])[-1]
        if match.start() < done_until or not certainty_of(owner + text[slice(*match.span(1))]):
            continue
        indent = len(before) - len(before.lstrip("+- ")) - before.startswith(("+", "-"))
        members = r"[^\])}]{0,2000}" if match[2] else rf"(?:\r?\n[-+]? {{{indent}}}(?: |- ).*){{0,50}}"
        body = re.compile(members).match(text, match.end())
        done_until = body.end() if body else match.end()
        for member in re.compile(_MEMBER).finditer(text, match.end(), done_until):
            # Between brackets, a word without quotes is code.
            if (member[1] or not match[2]) and is_credential(member[1] or member[2], Certainty.POSSIBLE):
                yield member.span(member.lastindex or 0)


def kubernetes_spans(text: str) -> Iterator[Span]:
    if "kind: Secret" not in text:
        return
    offset = 0
    for document in re.split(r"(?m)(?=^[-+ ]?---\r?$)", text):
        if re.search(r"kind: Secret\b", document):
            for data in re.finditer(_SECRET_DATA, document):
                for name, (start, end) in settings(document, *data.span(1)):
                    if is_credential(document[start:end], Certainty.CERTAIN, name):
                        yield offset + start, offset + end
        offset += len(document)


def column_spans(text: str, syntax: Syntax) -> Iterator[Span]:
    if syntax not in (Syntax.TABLE, Syntax.TEXT) or "\n" not in text:
        return
    done_until = 0
    for header in re.finditer(_HEADER, text):
        # Outside a table, `host, password` is a list of arguments.
        is_list = syntax is Syntax.TEXT and (f"{header[1]} " in header[0] or header[0][1:2].isspace())
        if header.start() < done_until or is_list or not re.search(HINT, header[0].lower()):
            continue
        columns = [certainty_of(text[start:end]) for start, end in _cells(header, header[1])]
        for row in re.compile(r"(?m)^.+").finditer(text, header.end()):
            cells = _cells(row, header[1])
            if len(cells) != len(columns) and syntax is Syntax.TEXT:
                break
            done_until = row.end()
            for certainty, (start, end) in zip(columns, cells, strict=False):
                if is_credential(text[start:end], certainty):
                    yield start, end


def _cells(row: re.Match[str], delimiter: str) -> list[Span]:
    cell = re.compile(rf'(?:^[-+]?|{delimiter}) *(?:"((?:[^"]|"")*+)"|([^{delimiter}\r]*))', re.MULTILINE)
    return [match.span(match.lastindex or 0) for match in cell.finditer(row.string, *row.span())]
