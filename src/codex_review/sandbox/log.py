"""What is told about a running reviewer. The log has its commands but not their output."""

from contextlib import suppress

from codex_review.model.record import now
from codex_review.sandbox.workspace import Workspace
from codex_review.text import one_line


def log(workspace: Workspace, kind: str, text: str) -> None:
    # A full disk must not cost an answer that is on its way.
    with suppress(OSError), workspace.log.open("ab") as file:
        file.write(f"{now().at} {kind}: {one_line(workspace.mask(text), 2000)}\n".encode())


def show(workspace: Workspace, activity: str) -> None:
    workspace.activity(workspace.mask(activity))
