"""What came of one review, whichever mode gave it."""

from msgspec import Struct

from codex_review.model.session import Tokens


class Finding(Struct):
    # Relative to the repository's root.
    file: str | None
    text: str
    # Whether the tool saw its proof fail. None for a plan and for the built-in review, which have no proofs.
    reproduced: bool | None = None


class Review(Struct):
    blocked: bool = False
    blocking: list[Finding] = []
    # None where the count is not known, which is not the same as 0.
    tokens: Tokens | None = None
    error: str | None = None
