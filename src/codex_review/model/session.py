"""A reviewer's session, and what it has cost. Both are stored in `cycle.json`."""

from msgspec import Struct


class Tokens(Struct, frozen=True):
    input: int = 0
    cached: int = 0
    output: int = 0

    @property
    def spent(self) -> int:
        """`cached` is a part of `input`."""
        return self.input + self.output

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.input + other.input, self.cached + other.cached, self.output + other.output)

    def since(self, earlier: "Tokens") -> "Tokens":
        if self.input < earlier.input:  # The running total started over.
            return self
        return Tokens(self.input - earlier.input, self.cached - earlier.cached, self.output - earlier.output)


class Session(Struct):
    id: str = ""
    # Only a session that the tool created may be replaced when it is lost.
    ours: bool = True
    briefed: bool = False
    total: Tokens | None = None
    # Whether the session began with the review method as its base instructions.
    instructed: bool = False
    # The digests of the project's rule files that it has been sent.
    rules: list[str] = []
