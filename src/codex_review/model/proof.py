"""What came of running a finding's proof. It is stored in `cycle.json`."""

from typing import Literal

from msgspec import Struct


class Run(Struct, frozen=True):
    """One run of a script. A proof exits 0 where the behaviour is right."""

    outcome: Literal["passed", "failed", "not run"]
    exit_code: int | None = None
    output: str = ""
    # Why it counts as not run, such as "it timed out after 120 s".
    obstacle: str = ""


class Reproduction(Struct, frozen=True, omit_defaults=True):
    change: Run
    # None where the base was not tried.
    base: Run | None = None
    # On the change with the finding's edits.
    edited: Run | None = None


class ProjectCheck(Struct, frozen=True):
    """The project's own check command, as the tool ran it."""

    command: str
    runs: Reproduction
