"""The JSON of `cycle.json` and `ledger.json`. Each names its changesets, and has them once, in a table."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from codex_review.errors import ReviewError
from codex_review.model.changeset import Changeset, StoredChange

_T = TypeVar("_T")

# What reading a spoilt file raises.
SPOILT = (msgspec.MsgspecError, ValueError, RecursionError)


class _Header(msgspec.Struct):
    format: int


class _Table(msgspec.Struct):
    changesets: list[dict[str, StoredChange]] = []


def format_of(data: bytes) -> int:
    return msgspec.json.decode(data, type=_Header).format


def is_current(data: bytes, path: Path, current: int) -> bool:
    """Refuses a newer format."""
    written_in = format_of(data)
    if written_in > current:
        raise ReviewError(
            f"{path} has format {written_in}, from a newer codex-review. This one reads format {current}.",
            "Upgrade it: `uv tool upgrade codex-review` or `pipx upgrade codex-review`.",
        )
    return written_in == current


def to_json(record: object) -> dict[str, Any]:
    numbers: dict[bytes, int] = {}
    table: list[dict[str, str]] = []

    def number_of(changeset: Changeset) -> int:
        text = msgspec.json.encode(changeset.stored)
        if text not in numbers:
            numbers[text] = len(table)
            table.append(changeset.stored)
        return numbers[text]

    fields: dict[str, Any] = msgspec.to_builtins(record, enc_hook=number_of)
    return fields | {"changesets": table}


def from_json(data: bytes, shape: type[_T]) -> _T:
    table = dict(enumerate(map(Changeset, msgspec.json.decode(data, type=_Table).changesets)))

    def numbered(_: type, number: int) -> Changeset:
        if number not in table:
            raise ValueError(f"there is no changeset {number}")
        return table[number]

    return msgspec.json.decode(data, type=shape, dec_hook=numbered)
