import shutil
from contextlib import contextmanager

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import APP, CHANGED, Project, as_claude

DIVIDES = finding("mean([]) divides by zero", file="app.py", line=6, proof="python3 -c 'import app; app.mean([])'")


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Machines in a state that took real commands to reach. Each is built once, and each test gets a copy."""
    roots = {}

    @contextmanager
    def restored(build, tmp_path):
        if build not in roots:
            with Project(tmp_path_factory.mktemp("saved") / "machine") as project:
                project.start_repository({"app.py": APP})
                build(project)
            roots[build] = project.root
            project.root.rename(project.root.with_name("saved"))
        # Codex's and Claude's files hold absolute paths, so the copy goes back to the same place.
        root = roots[build]
        with Project(root) as project:
            for part in ("home", "project"):
                shutil.copytree(root.with_name("saved") / part, root / part, symlinks=True, dirs_exist_ok=True)
            project.configure_codex()
            yield project
        root.rename(tmp_path / "machine")

    return restored


def reject_plan(project):
    project.init(env=as_claude())
    project.plan(send_back(finding("No rollback")), env=as_claude()).ok()


def approve_plan(project):
    project.init(env=as_claude())
    project.plan(approve(), env=as_claude()).ok()


def reject_code(project):
    project.init("Add a mean", "--max-iter", "2", env=as_claude())
    project.write("app.py", CHANGED)
    project.code(send_back(DIVIDES, finding("A vague name", "minor")), env=as_claude()).ok()


@pytest.fixture
def plan_rejected(saved, tmp_path):
    with saved(reject_plan, tmp_path) as project:
        yield project


@pytest.fixture
def plan_approved(saved, tmp_path):
    with saved(approve_plan, tmp_path) as project:
        yield project


@pytest.fixture
def code_rejected(saved, tmp_path):
    """After the first of two rounds that are allowed."""
    with saved(reject_code, tmp_path) as project:
        yield project


def install_claude(project, installation):
    project.use_commands(installation / "bin")
    assert project.claude.url
    return project


@pytest.fixture
def with_claude(repo, installation):
    """The command installed from the wheel, and the real `claude` on PATH."""
    return install_claude(repo, installation)


@pytest.fixture(scope="session")
def run_setup(installation):
    return lambda project: install_claude(project, installation).review("setup", "--yes").ok()


@pytest.fixture
def set_up(saved, run_setup, installation, tmp_path):
    with saved(run_setup, tmp_path) as project:
        yield install_claude(project, installation)
