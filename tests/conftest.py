import os
import shutil

import pytest
from filelock import FileLock

from testbed.installing import build_wheel, install
from tests.project import APP, CHANGED, Project


@pytest.fixture
def empty(tmp_path):
    """A machine whose project directory is not a repository yet."""
    with Project(tmp_path) as project:
        yield project


@pytest.fixture
def repo(empty):
    empty.start_repository({"app.py": APP})
    return empty


@pytest.fixture(scope="session")
def after_init(tmp_path_factory):
    """What one real `init` leaves behind, and where. Codex's files hold absolute paths, so copies go back there."""
    base = tmp_path_factory.mktemp("cycle")
    with Project(base / "machine") as project:
        project.start_repository({"app.py": APP})
        project.init()
    return project.root.rename(base / "saved"), project.root


@pytest.fixture
def cycle(after_init, tmp_path):
    """An open cycle, with a change that is ready for review."""
    saved, root = after_init
    with Project(root) as project:
        for part in ("home/.codex", "project"):
            shutil.copytree(saved / part, root / part, symlinks=True, dirs_exist_ok=True)
        project.configure_codex()
        project.write("app.py", CHANGED)
        yield project
    root.rename(tmp_path / "machine")


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """The built wheel, installed by `uv tool install`. All workers share one."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "installation"
    with FileLock(f"{shared}.lock"):
        if not (shared / "bin/codex-review").exists():
            install("uv", build_wheel(shared), shared)
    return shared
