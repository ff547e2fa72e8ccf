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


class Reproduction(Struct, frozen=True):
    change: Run
    # None where the base was not tried.
    base: Run | None = None
