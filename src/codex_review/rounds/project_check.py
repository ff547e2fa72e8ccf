"""Running the project's own check command, once for each content."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from codex_review.folders import entries
from codex_review.lab.ignored import Ignored
from codex_review.lab.lab import Lab
from codex_review.lab.stock import Side, Stock
from codex_review.model.proof import ProjectCheck, Reproduction, Run
from codex_review.sandbox.workspace import Workspace
from codex_review.store import files
from codex_review.text import digest_of

_MOST_KEPT = 200


def run_check(command: str, stock: Stock, lab: Lab, workspace: Workspace, kept: Path) -> ProjectCheck:
    """On the change, and on the base if it fails. `kept` is the folder that has the earlier outcomes."""
    assert workspace.sandbox
    setting = (command, workspace.sandbox.kind, os.get_exec_path(), sorted(stock.hidden), _installed(stock))

    def run(side: Side) -> Run:
        content = (stock.base, sorted(stock.changes, key=lambda change: change.path) if side == "change" else [])
        file = kept / digest_of(ascii((setting, content)))
        if known := files.read_json(file, Run):
            return known
        workspace.activity(f"running the project's check on the {side}")
        result = lab.check(command, workspace, side)
        if result.outcome != "not run":
            _keep(file, result)
        return result

    change = run("change")
    base = run("base") if change.outcome == "failed" else None
    return ProjectCheck(workspace.mask(command), Reproduction(change, base))


def _installed(stock: Stock) -> list[tuple[Path, int]]:
    """A check that failed for want of a package or a generated file deserves another run once that is there."""
    ignored = Ignored(stock)
    environments = [*ignored.dependencies, *(Path(folder).parent for folder in os.get_exec_path())]
    packages = [folder for environment in environments for folder in environment.glob("lib/*/site-packages")]
    paths = sorted({*ignored.dependencies, *ignored.generated, *packages})
    return [(path, path.lstat().st_mtime_ns) for path in paths]


def _keep(file: Path, result: Run) -> None:
    with suppress(OSError):  # Then it is run again.
        file.parent.mkdir(parents=True, exist_ok=True)
        files.replace(file, msgspec.json.encode(result))
        for entry in sorted(entries(file.parent), key=lambda entry: -entry.stat().st_mtime)[_MOST_KEPT:]:
            os.unlink(entry.path)
