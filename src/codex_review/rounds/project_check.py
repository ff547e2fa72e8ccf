"""Running the project's own check command, once for each content."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from codex_review.folders import entries, stamp
from codex_review.lab.dependencies import CACHES
from codex_review.lab.ignored import Ignored
from codex_review.lab.stock import Side, Stock
from codex_review.model.proof import ProjectCheck, Reproduction, Run
from codex_review.rounds.runner import Runner
from codex_review.rounds.spec import Spec
from codex_review.sandbox.workspace import Workspace
from codex_review.store import files
from codex_review.text import digest_of

_MOST_KEPT = 200
# These differ from call to call, and tell a test nothing.
_INCIDENTAL = re.compile(
    r"_|(OLD)?PWD|SHLVL|CODEX_(?!PASS_ENV|READ_PATHS).*|CLAUDE(CODE|_CODE_.*)|COLUMNS|LINES|I?TERM(_.*)?"
)


def check_key(command: str, stock: Stock) -> str:
    """Names all that an outcome depends on besides the content, as far as the tool can see. Empty with no command."""
    if not command:
        return ""
    ignored = Ignored(stock)
    environments = [
        *ignored.dependencies,
        Path.home() / ".local",
        *(Path(folder).parent for folder in os.get_exec_path()),
    ]
    packages = [folder for environment in environments for folder in environment.glob("lib/*/site-packages")]
    installed = [Path(entry.path) for folder in (*ignored.dependencies, *packages) for entry in entries(folder)]
    installed = [path for path in installed if path.name not in CACHES]
    stamps = [(path, stamp(path)) for path in sorted({*installed, *ignored.generated})]
    variables = sorted(pair for pair in os.environ.items() if not _INCIDENTAL.fullmatch(pair[0]))
    return digest_of(ascii((command, stamps, variables)))


def run_check(spec: Spec, runner: Runner, workspace: Workspace, tell: Callable[[str], None]) -> ProjectCheck:
    """On the change, and on the base if it fails."""
    command, stock, sandbox = spec.config.check, spec.stock, runner.sandbox()
    shown = workspace.mask(command)

    def run(side: Side) -> Run:
        changes = sorted(stock.changes, key=lambda change: change.path) if side == "change" else []
        key = (spec.check_key, sandbox.kind, sandbox.denied, stock.base, changes)
        file = runner.paths.checks / digest_of(ascii(key))
        if known := files.read_json(file, Run):
            tell(f"The project's check has already run on this content of the {side}: {shown}")
            return known
        tell(f"Running the project's check on the {side}: {shown}")
        workspace.activity("running the project's check")
        result = runner.lab.check(command, workspace, side)
        if result.outcome != "not run":
            _keep(file, result)
        return result

    change = run("change")
    base = run("base") if change.outcome == "failed" else None
    return ProjectCheck(shown, Reproduction(change, base))


def _keep(file: Path, result: Run) -> None:
    with suppress(OSError):  # Then it is run again.
        file.parent.mkdir(parents=True, exist_ok=True)
        files.replace(file, msgspec.json.encode(result))
        for entry in sorted(entries(file.parent), key=lambda entry: -entry.stat().st_mtime)[_MOST_KEPT:]:
            os.unlink(entry.path)
