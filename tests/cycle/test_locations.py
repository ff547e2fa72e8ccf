from pathlib import Path

from testbed.replies import approve, finding, send_back


def directory(project, cwd=None):
    return Path(project.state("dir", cwd=cwd).ok().out.strip())


def test_two_branches_never_share_a_directory(repo):
    names = ["feat/a", "feat-a", "archive", "config.env", "x" * 150 + "/" + "y" * 150, "ветка"]
    for name in names:
        repo.git("switch", "-c", name)
        repo.state("set", "task_description", name[:20]).ok()
    found = set()
    for name in names:
        repo.git("switch", name)
        assert repo.state("get", "task_description").out.strip() == name[:20]
        found.add(directory(repo))
    assert len(found) == len(names)
    assert repo.store / "feat-a" in found
    assert not found & {repo.store / "archive", repo.store / "config.env"}


def test_a_branch_leaves_alone_the_directory_that_a_case_blind_disk_gives_it(repo):
    # On such a disk, the name `Fix` leads to the directory of `fix`.
    repo.git("switch", "-c", "fix")
    repo.state("set", "phase", "of fix").ok()
    (repo.store / "fix").rename(repo.store / "Fix")
    repo.git("switch", "-c", "Fix")
    assert repo.state("get", "phase").out == "\n"
    assert directory(repo).name.startswith("Fix~")


def test_a_subdirectory_and_a_worktree_use_the_main_checkouts_store(repo):
    below = repo.write("deep/er/file", "x").parent
    assert directory(repo, below) == repo.store / "main"
    tree = repo.root / "tree"
    repo.git("worktree", "add", "-b", "side", tree)
    assert directory(repo, tree) == repo.store / "side"
    assert not (tree / ".codex-review").exists()


def test_a_bare_repositorys_worktree_runs_a_cycle(repo):
    bare, tree = repo.root / "bare.git", repo.root / "tree"
    repo.git("clone", "--bare", ".", bare)
    repo.git("worktree", "add", tree, "main", cwd=bare)
    assert directory(repo, tree) == bare / ".codex-review/main"
    repo.init(cwd=tree)
    (tree / "app.py").write_text("changed\n")
    assert repo.code(approve(), cwd=tree).status == "APPROVED"


def test_a_submodule_and_its_worktree_use_the_submodules_store(repo):
    repo.git("clone", ".", "../library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "lib")
    inside = repo.repo / "lib"
    assert directory(repo, inside) == inside / ".codex-review/main"
    repo.git("worktree", "add", "-b", "side", repo.root / "tree", cwd=inside)
    assert directory(repo, repo.root / "tree") == inside / ".codex-review/side"


def test_a_repository_with_no_commit_has_its_branchs_directory(empty):
    empty.git("init")
    assert directory(empty) == empty.store / "main"


def test_a_detached_head_keeps_its_directory_across_commits(repo):
    repo.git("switch", "--detach")
    first = directory(repo)
    repo.commit()
    assert directory(repo) == first != repo.store / "main"


def test_a_rebase_in_progress_belongs_to_its_branch(repo):
    for switch, text in ((["-c", "side"], "side"), (["main"], "main")):
        repo.git("switch", *switch)
        repo.write("app.py", text)
        repo.commit()
    assert repo.run("git", "rebase", "main", "side").code == 1
    assert directory(repo) == repo.store / "side"


def test_names_are_utf_8_in_any_locale(repo):
    ascii_locale = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    repo.git("switch", "-c", "ветка")
    repo.init("Задача", env=ascii_locale)
    repo.write("файл.py", "x\n")
    assert "(файл.py:1)\n" in repo.code(send_back(finding(file="файл.py", line=1)), env=ascii_locale).ok().out
    assert repo.fields("task_description") == "Задача"
