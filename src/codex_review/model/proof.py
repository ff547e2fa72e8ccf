"""What came of running a finding's proof, or the project's check. It is stored in `cycle.json`."""

from enum import Enum, auto
from typing import Literal

from msgspec import Struct


class Run(Struct, frozen=True):
    """One run of a script. A proof exits 0 where the behaviour is right."""

    outcome: Literal["passed", "failed", "not run"]
    exit_code: int | None = None
    output: str = ""
    # Why it was not run, such as "it timed out after 120 s". For one that ran, what its copy lacked.
    obstacle: str = ""


class Mark(Enum):
    """A script that only ever fails shows nothing: the lab may lack a file, or the script may be wrong."""

    NOT_RUN = auto()
    NOT_REPRODUCED = auto()
    PASSES_ON_THE_BASE = auto()
    PASSES_WITH_THE_EDITS = auto()
    UNCONFIRMED = auto()


class Reproduction(Struct, frozen=True, omit_defaults=True):
    change: Run
    # None where the base was not tried.
    base: Run | None = None
    # On the change with the finding's edits. Where it has none, the first pass on the author's own fix.
    edited: Run | None = None

    @property
    def mark(self) -> Mark:
        if self.change.outcome == "not run":
            return Mark.NOT_RUN
        if self.change.outcome == "passed":
            return Mark.NOT_REPRODUCED
        # A file that only one copy lacks may be all that tells the two apart.
        if self.base and self.base.outcome == "passed" and self.base.obstacle == self.change.obstacle:
            return Mark.PASSES_ON_THE_BASE
        if self.edited and self.edited.outcome == "passed":
            return Mark.PASSES_WITH_THE_EDITS
        return Mark.UNCONFIRMED


class ProjectCheck(Struct, frozen=True):
    """The project's own check command, as the tool ran it."""

    command: str
    runs: Reproduction

    @property
    def passed(self) -> bool:
        """On all of the work."""
        return self.runs.change.outcome == "passed" and not self.runs.change.obstacle
