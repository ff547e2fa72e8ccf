"""Masking every text in a struct."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

_T = TypeVar("_T")

# These hold one of a few fixed words, which must stay even if one of them is somebody's password.
_CHOICES = ("verdict", "severity", "status", "place", "phase", "code_state")


def with_texts(value: _T, change: Callable[[str], str]) -> _T:
    def walk(node: Any, key: str = "") -> Any:
        if isinstance(node, dict):
            return {name: walk(each, name) for name, each in node.items()}
        if isinstance(node, list):
            return [walk(each) for each in node]
        if isinstance(node, str) and key not in _CHOICES:
            return change(node)
        return node

    return msgspec.convert(walk(msgspec.to_builtins(value)), type(value))
