import shutil
import subprocess
import zipfile

import pytest

from testbed.installing import CHECKOUT, install
from testbed.replies import approve

PACKAGE = CHECKOUT / "src/codex_review"


def test_the_wheel_holds_every_data_file(installation):
    with zipfile.ZipFile(next(installation.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
    data = {str(p.relative_to(PACKAGE.parent)) for p in PACKAGE.rglob("*") if p.is_file() and p.suffix != ".pyc"}
    assert "codex_review/plugin/.claude-plugin/plugin.json" in data
    assert data <= packed


@pytest.mark.parametrize(("installer", "source"), [("uv", "git"), ("pipx", "wheel"), ("pipx", "git")])
@pytest.mark.slow
def test_an_installed_command_runs_a_cycle(repo, installation, installer, source):
    """uv with the wheel is what the tests with Claude Code use."""
    origin = next(installation.glob("*.whl"))
    if source == "git":
        clone = repo.root / "source"
        shutil.copytree(PACKAGE, clone / "src/codex_review", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(CHECKOUT / name, clone)
        repo.git("init", cwd=clone)
        repo.commit(cwd=clone)
        origin = f"git+{clone.as_uri()}"
    (into := repo.root / "installed").mkdir()
    repo.use_commands(install(installer, origin, into))
    assert str(into) in subprocess.check_output(["head", "-n", "2", repo.bin / "codex-review"], text=True)
    repo.init()
    assert repo.plan(approve()).status == "APPROVED"
    repo.write("app.py", "changed\n")
    repo.approve_code()
    assert "<h1>" in repo.review("report", "--format", "html").ok().out
