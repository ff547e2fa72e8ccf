"""What a code round was about. It is stored in `cycle.json` and in the ledger."""

from typing import Annotated

from msgspec import Meta, Struct

# It reaches git's command line, so a record cannot make it anything else.
ObjectId = Annotated[str, Meta(pattern=r"\A[0-9a-f]*\Z")]


class Names(Struct, frozen=True):
    """A list that may be long: its first entries and its length."""

    first: list[str] = []
    total: int = 0

    @classmethod
    def of(cls, names: list[str]) -> "Names":
        return cls(names[:50], len(names)) if names else NO_NAMES


NO_NAMES = Names()


class ReviewedChange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # The tree that the work was compared with, and its name for people.
    base: ObjectId
    base_name: str
    # The commit after which the change's own commits begin. Empty where there is none.
    start: ObjectId
    # The branch's published point at the time.
    point: ObjectId = ""
    head: ObjectId
    tree: ObjectId = ""
    paths: list[str] = []
    # `--base` or `--path` may have left some of the branch out.
    narrowed: bool = False
    # It is the commit `head`, not the working tree.
    is_commit: bool = False
    # The files in which the change is the resolution of a conflict.
    conflicts: list[str] = []
    files: int = 0
    added: int = 0
    removed: int = 0
    # How many messages it took to send.
    parts: int = 1
    listed_only: Names = NO_NAMES
    # Left for the reviewer to fetch.
    not_shown: Names = NO_NAMES
    undecodable: Names = NO_NAMES
    # Each as `path:line`: where a value was masked, and where the change itself adds one.
    masked: Names = NO_NAMES
    credentials: Names = NO_NAMES
    nested: Names = NO_NAMES
    edited_meanwhile: Names = NO_NAMES
    # In an acceptance, the versions of secret files that the user accepted.
    new_secrets: dict[str, ObjectId] = {}
    left_out: dict[str, str] = {}
