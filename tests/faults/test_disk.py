import json
import re
import shutil

import pytest

from testbed.replies import approve, finding, send_back
from tests.project import BWRAP, PLAN, until


def confined(project, *mounts):
    return [BWRAP, "--dev-bind", "/", "/", *mounts, "--chdir", project.repo]


def test_a_read_only_state_directory_is_named_and_can_still_be_read(cycle):
    read_only = confined(cycle, "--ro-bind", cycle.store, cycle.store)
    for args in (["code", "x"], ["init", "x"], ["state", "reset"]):
        cycle.refused(*read_only, "codex-review", *args, says=["Read-only file system", "writable"])
    assert "Add a mean" in cycle.run(*read_only, "codex-review", "status").ok().out
    cycle.approve_code()


@pytest.mark.parametrize("when", ["before the round", "during the round"])
def test_a_full_disk_is_named_and_the_next_round_works(cycle, when):
    saved, fill = shutil.move(cycle.store, cycle.root / "saved"), "cat /dev/zero > .codex-review/full 2> /dev/null"
    cycle.store.mkdir()
    ready = cycle.root / "filled"
    during = f"until [ -e ../asked ]; do sleep 0.05; done; {fill}; touch {ready}"
    script = f"""
        cp -a {saved}/. .codex-review
        {fill if when == "before the round" else f"({during}) &"}
        codex-review code First; echo "exit $?"
        rm .codex-review/full
        codex-review code Second
    """

    def answer_once_full(_):
        cycle.write("../asked", "")
        until(ready.exists)
        return approve(summary="The lost answer")

    cycle.model.play(*[answer_once_full] * (when == "during the round"), send_back(finding()))
    done = cycle.run(*confined(cycle, "--size", "2000000", "--tmpfs", cycle.store), "sh", "-c", script)
    first, second = done.out.split("exit 1\n")
    assert "No space left on device" in first
    assert ("The lost answer" in first) == (when == "during the round")
    assert re.findall(r"^Status: (\w+)", done.out, re.MULTILINE) == ["ERROR", "CHANGES_REQUESTED"]
    assert "Iteration: 1/5" in second
    assert "Traceback" not in done.text


def test_a_mangled_state_file_is_rewritten_from_the_record(cycle):
    (cycle.dir / "state.json").write_text('{"phase": "co')
    assert cycle.state("get", "phase").out == "initialized\n"
    cycle.approve_code()
    assert cycle.fields("phase") == "code"


@pytest.mark.slow
def test_a_mangled_record_is_not_trusted_and_init_archives_it_as_it_is(cycle):
    cycle.approve_code()
    record, path = cycle.record(), cycle.dir / "cycle.json"
    escaping = record["rounds"][0] | {"attempt": "../../outside"}
    for content in (
        *(b"", path.read_bytes()[:200], b"\xff\xfe[]", b"{}"),
        *(
            json.dumps(record | change).encode()
            for change in ({"iteration": -1}, {"rounds": []}, {"rounds": [escaping]})
        ),
    ):
        path.write_bytes(content)
        cycle.refused("codex-review", "check", says=["cycle.json is damaged", "codex-review init"])
    for args in (["code", "x"], ["state", "get", "verdict"]):
        cycle.refused("codex-review", *args, says="cycle.json is damaged")
    cycle.init()
    assert (cycle.archives()[0] / "cycle.json").read_bytes() == content
    assert "DAMAGED" in cycle.review("history").ok().out


@pytest.mark.slow
def test_a_ready_made_approval_that_came_with_a_clone_is_not_trusted(cycle):
    cycle.plan(approve())
    cycle.approve_code()
    cycle.git("add", "--force", ".codex-review")
    cycle.commit()
    cycle.git("clone", ".", "../clone")
    cycle.repo = cycle.root / "clone"
    assert cycle.state("show").json["task_description"] == ""
    assert cycle.state("get", "verdict").out == "\n"
    assert cycle.hook("session") is None
    assert cycle.gate(PLAN) is None
    assert "git tracks" in cycle.gate(PLAN, env={"AUTO_REVIEW": "true"})
    cycle.refused("codex-review", "check", says="git tracks")
    done = cycle.refused("codex-review", "init", "x", says="git tracks")
    cycle.run("sh", "-c", re.search(r"git -C .*", done.err)[0]).ok()
    assert cycle.review("check").code == 1
    cycle.init()


@pytest.mark.parametrize("link", ["", "main", "archive", ".run", "config.env", ".gitignore", "main/notes"])
def test_nothing_is_written_through_a_symlink(repo, link):
    outside, path = repo.write("../outside/keep", "mine").parent, repo.store / link
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(outside / "keep" if "." in link[1:] or link == ".gitignore" else outside)
    for args in (["init", "x"], ["state", "set", "phase", "x"], ["state", "dir"], ["code", "x"]):
        repo.refused("codex-review", *args, says="symbolic link")
    assert repo.contents(outside) == {outside / "keep": b"mine"}


def test_a_tracked_configuration_is_welcome(repo):
    repo.configure("CODEX_MAX_ITERATIONS=2")
    repo.commit()
    repo.init()
    assert (repo.fields("max_iterations"), repo.git("status", "--porcelain")) == (2, "")
