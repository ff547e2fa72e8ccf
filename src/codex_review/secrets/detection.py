"""Finding credentials by their content alone."""

import re
from collections.abc import Iterator

from codex_review.secrets.assignments import assignment_spans
from codex_review.secrets.private_keys import private_key_spans
from codex_review.secrets.records import column_spans, generated_setting_spans, group_spans, kubernetes_spans
from codex_review.secrets.syntax import Span, Syntax, file_name, syntax_of
from codex_review.secrets.tokens import token_spans


def credential_spans(text: str, path: str = "") -> Iterator[Span]:
    """In no order, and they may overlap."""
    # `str.lower` can change the length, and the places must stay the same.
    lowered = text.encode("ascii", "replace").lower().decode()
    syntax = syntax_of(path)
    yield from token_spans(text, lowered)
    yield from private_key_spans(text)
    yield from assignment_spans(text, lowered, syntax)
    yield from group_spans(text, lowered)
    yield from column_spans(text, syntax)
    yield from kubernetes_spans(text)
    if syntax in (Syntax.YAML, Syntax.SETTINGS) and re.search(r"secret|credential|^\.env\b", file_name(path)):
        yield from generated_setting_spans(text)


def holds_credential(text: str, path: str = "") -> bool:
    return any(credential_spans(text, path))
