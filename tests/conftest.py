import os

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


@pytest.fixture
def cycle(repo):
    """An open cycle, with a change that is ready for review."""
    repo.init()
    repo.write("app.py", CHANGED)
    return repo


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """The built wheel, installed by `uv tool install`. All workers share one."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "installation"
    with FileLock(f"{shared}.lock"):
        if not (shared / "bin/codex-review").exists():
            install("uv", build_wheel(shared), shared)
    return shared
