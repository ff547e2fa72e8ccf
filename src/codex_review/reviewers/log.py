"""An attempt's log. It has the reviewer's commands but not their output, which may hold secrets."""

from contextlib import suppress

from codex_review.model.record import now
from codex_review.reviewers.protocol import Workspace
from codex_review.text import one_line


def log(workspace: Workspace, kind: str, text: str) -> None:
    # A full disk must not cost an answer that is on its way.
    with suppress(OSError), workspace.log.open("ab") as file:
        file.write(f"{now()} {kind}: {one_line(text, 2000)}\n".encode())
