import os
import shutil
from unittest import mock

import pytest

from tests.project import Project
from tests.rules.history import FILES, History


@pytest.fixture(scope="session")
def starting_repository(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("start")) as project:
        project.start_repository(FILES)
        project.git("update-ref", "refs/remotes/origin/main", "HEAD")
        project.git("switch", "--quiet", "--create", "feature")
        shutil.rmtree(project.repo / ".git/hooks")
    return project.repo


@pytest.fixture
def history(empty, starting_repository, monkeypatch):
    shutil.copytree(starting_repository, empty.repo, dirs_exist_ok=True)
    monkeypatch.chdir(empty.repo)
    with mock.patch.dict(os.environ, empty.env, clear=True):
        yield History(empty)
