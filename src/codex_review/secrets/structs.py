"""Masking every text in a struct."""

from typing import Any, TypeVar

import msgspec

from codex_review.secrets.masker import Masker

_T = TypeVar("_T")


def masked(value: _T, masker: Masker) -> _T:
    def walk(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: walk(each) for key, each in node.items()}
        if isinstance(node, list):
            return [walk(each) for each in node]
        return masker.mask(node) if isinstance(node, str) else node

    return msgspec.convert(walk(msgspec.to_builtins(value)), type(value))
