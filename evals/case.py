"""The shape of a file in `cases/`."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

CASES = Path(__file__).parent / "cases"

Files = dict[str, str]


class Label(Struct, forbid_unknown_fields=True):
    what: str
    file: str | None = None
    # Untouched files without which the fault cannot be seen.
    seen_from: list[str] = []
    # Regular expressions for the fault's mechanism. A finding must match all of them.
    terms: list[str] = []


class Examples(Struct, forbid_unknown_fields=True):
    """Findings that the label's terms must accept and refuse. The terms were written to fit them."""

    right: list[str] = []
    wrong: list[str] = []


class Correction(Struct, forbid_unknown_fields=True):
    """A replacement in the label's file."""

    old: str
    new: str


class Case(Struct, forbid_unknown_fields=True, kw_only=True):
    name: str = ""
    kind: Literal["defect", "clean", "plan", "sound plan"]
    language: Literal["python", "shell", "sql"]
    task: str
    base: Files
    change: Files = {}
    plan: str = ""
    # The reviewer sees nothing below this line.
    label: Label
    examples: Examples = msgspec.field(default_factory=Examples)
    check: str = ""
    correction: Correction | None = None

    @property
    def brief(self) -> str:
        """The same words in every mode."""
        return f"The author's task was: {self.task}"

    @property
    def is_faulty(self) -> bool:
        return self.kind in ("defect", "plan")

    @property
    def changed(self) -> Files:
        return self.base | self.change

    @property
    def corrected(self) -> Files:
        name = self.label.file
        return self.changed | {name: self.change[name].replace(self.correction.old, self.correction.new)}


def load_cases() -> list[Case]:
    return [
        msgspec.structs.replace(msgspec.toml.decode(path.read_bytes(), type=Case), name=path.stem)
        for path in sorted(CASES.glob("*.toml"))
    ]
