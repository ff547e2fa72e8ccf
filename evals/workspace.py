"""Putting a case on disk: for a reviewer, or for its hidden check."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.case import Case, Files

_GIT = ("git", "-c", "user.name=Developer", "-c", "user.email=dev@example.com")


@contextmanager
def repository(case: Case) -> Iterator[Path]:
    """The base as one commit, with the change uncommitted on top. Every case gets the same names."""
    with tempfile.TemporaryDirectory() as parent:
        root = Path(parent).resolve() / "project"
        _write(root, case.base)
        # The person's own git settings could add hooks, or ask for a signature.
        env = _bare_environment(root) | {"GIT_CONFIG_NOSYSTEM": "1"}
        for words in (("init", "--initial-branch=main"), ("add", "--all"), ("commit", "-m", "Start")):
            subprocess.run([*_GIT, *words], cwd=root, env=env, check=True, capture_output=True)
        _write(root, case.change)
        yield root


def run_check(case: Case, files: Files) -> subprocess.CompletedProcess[str]:
    program = ["sh", "-euc"] if case.language == "shell" else [sys.executable, "-S", "-c"]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        _write(root, files)
        env = _bare_environment(root)
        return subprocess.run([*program, case.check], cwd=root, env=env, capture_output=True, text=True, timeout=60)


def _bare_environment(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home)}


def _write(root: Path, files: Files) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
