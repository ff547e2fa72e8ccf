"""What the lab command and a proof have in common, so that a script behaves the same in both."""

import os
import shutil
from pathlib import Path

from codex_review.lab.dependencies import replace_directory

CANNOT_START = 126
# Where the lab command says, in the scratch directory, that it has failed.
FAILURE_FILE = "lab.failed"


def shell() -> str:
    """Models write bash even when asked for sh, and dash would fail on `pipefail` as if it had found a defect."""
    return shutil.which("bash") or "sh"


def with_paths_in(copy: Path, text: str, root: Path) -> str:
    """A command that names the repository by its full path would run the working tree on both sides."""
    return os.fsdecode(replace_directory(os.fsencode(text), root, copy))
