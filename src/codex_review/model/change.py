"""What a code round was about. It is stored in `cycle.json`."""

from typing import Annotated

from msgspec import Meta, Struct, field

# It reaches git's command line, so a record cannot make it anything else.
ObjectId = Annotated[str, Meta(pattern=r"\A[0-9a-f]*\Z")]


class Names(Struct):
    """A list that may be long: its first entries and its length."""

    first: list[str] = []
    total: int = 0

    @classmethod
    def of(cls, names: list[str]) -> "Names":
        return cls(names[:50], len(names))


class ReviewedChange(Struct, kw_only=True):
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
    files: int = 0
    added: int = 0
    removed: int = 0
    # How many messages it took to send.
    parts: int = 1
    listed_only: Names = field(default_factory=Names)
    # Only in rounds of format 1, which left part of a large change for the reviewer to fetch.
    not_shown: Names = field(default_factory=Names)
    undecodable: Names = field(default_factory=Names)
    # Each as `path:line`: where a value was masked, and where the change itself adds one.
    masked: Names = field(default_factory=Names)
    credentials: Names = field(default_factory=Names)
    nested: Names = field(default_factory=Names)
    edited_meanwhile: Names = field(default_factory=Names)
    new_secrets: dict[str, ObjectId] = {}
    left_out: dict[str, str] = {}
