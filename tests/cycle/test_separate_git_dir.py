"""Git keeps no record of where the main checkout of such a clone is."""

from pathlib import Path

import pytest


@pytest.fixture
def clone(repo):
    main = repo.root / "work/clone"
    (repo.root / "gits").mkdir()
    repo.git("clone", "--separate-git-dir", repo.root / "gits/clone.git", ".", main)
    repo.write(main / ".codex-review/config.env", "CODEX_MAX_ITERATIONS=7")
    return main


def worktree(project, main, place):
    project.git("worktree", "add", "-b", "side", project.root / place, cwd=main)
    return project.root / place


def field(project, name, cwd):
    return project.state("get", name, cwd=cwd).ok().out.strip()


def test_a_worktree_beside_the_clone_shares_its_store_and_configuration(repo, clone):
    tree = worktree(repo, clone, "work/tree")
    assert field(repo, "max_iterations", tree) == "7"
    assert Path(repo.state("dir", cwd=tree).out.strip()) == clone / ".codex-review/side"


def test_a_distant_one_does_once_the_clone_was_used_and_keeps_what_it_stored_before(repo, clone):
    tree = worktree(repo, clone, "far/away/tree")
    repo.state("set", "task_description", "Archived", cwd=tree).ok()
    repo.state("reset", "--full", cwd=tree).ok()
    repo.state("set", "task_description", "Open", cwd=tree).ok()
    assert (repo.root / "gits/clone.git/.codex-review/side").is_dir()
    repo.state("set", "task_description", "On main", cwd=clone).ok()
    assert field(repo, "task_description", tree) == "Open"
    assert "Archived" in repo.review("history", cwd=tree).ok().out
    repo.state("reset", "--full", cwd=tree).ok()
    assert field(repo, "max_iterations", tree) == "7"
    assert Path(repo.state("dir", cwd=tree).out.strip()) == clone / ".codex-review/side"
