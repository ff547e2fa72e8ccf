"""A branch, with all that is known of its reviews."""

from msgspec import Struct

from codex_review.git.blobs import Blobs
from codex_review.git.command import Git
from codex_review.git.objects import Objects
from codex_review.model.ledger import Ledger
from codex_review.model.note import Withdrawal
from codex_review.model.record import Cycle


class Branch(Struct, frozen=True):
    name: str
    blobs: Blobs
    ledger: Ledger
    cycle: Cycle | None = None
    # Only where shared notes are trusted.
    withdrawals: list[Withdrawal] = []

    @property
    def objects(self) -> Objects:
        return self.blobs.objects

    @property
    def git(self) -> Git:
        return self.blobs.objects.git
