"""The lab command and the running of proofs, in the real sandbox."""

import threading

import pytest

from codex_review.errors import ReviewError
from codex_review.model.proof import Reproduction, Run
from codex_review.sandbox import process
from tests.project import break_sandbox, until


@pytest.fixture
def project(empty):
    empty.start_repository({"docs/word": "old\n"})
    empty.write("docs/word", "new\n")
    return empty


def test_the_command_runs_anything_on_either_side_of_the_snapshot(project, open_lab):
    bench = open_lab()
    assert not list((project.root / "labs").rglob("word"))
    project.write("docs/word", "edited meanwhile\n")
    both = "=== base\nold\n=== base: exit 0\n=== change\nnew\n=== change: exit 0\n"
    script = f"""
        lab both cat docs/word
        lab both 'cd docs && cat {project.repo}/docs/word'
        echo 'print(open("docs/word").read(), end="")' | lab both python3 -
        cd docs
        echo 'echo mutated > word; exit 3' | lab change; echo $?
        lab change cat word
    """
    assert bench.shell(script) == both * 3 + "3\nmutated\n"
    assert bench.shell("lab change cat docs/word", name="security") == "new\n"
    assert bench.shell("lab reset; lab change cat docs/word") == "new\n"


def test_a_proof_gets_copies_that_neither_the_reviewer_nor_another_proof_has_touched(project, open_lab):
    bench = open_lab()
    assert bench.prove("echo old > docs/word; touch $TMPDIR/left") == Reproduction(Run("passed", 0))
    said = bench.shell(f"lab both 'echo old > docs/word'; touch {project.root}/labs/lab/main/proof/copy/planted")
    assert "Read-only file system" in said
    proof = "find $TMPDIR -name left; cat $PWD/docs/word; echo $PWD/docs/word; grep -q old docs/word"
    failed = Run("failed", 1, "new\ndocs/word")
    assert bench.prove(proof) == Reproduction(failed, Run("passed", 0, "old\ndocs/word"))


def test_a_proof_that_cannot_start_has_reproduced_nothing(project, open_lab):
    bench = open_lab()
    obstacles = {
        "exit 1\nif then": "it has a syntax error, as a shell script",
        f"cat {bench.workspace.scratch}/tmp/input": "it needs the reviewer's own scratch files",
        "yes": "it printed more than 32 MiB",
    }
    for script, obstacle in obstacles.items():
        result = bench.prove(script)
        assert (result.change.outcome, result.change.obstacle, result.base) == ("not run", obstacle, None)
    assert bench.prove("set -euo pipefail\r\n[[ -f docs/word ]]\r\nrg -q new docs").change == Run("passed", 0)


def test_a_failure_names_what_its_copy_lacked(project, open_lab):
    (project.repo / "library").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    assert open_lab().prove("test -f library/Makefile").change == Run("failed", 1, "", "the copy lacks library/")


def test_output_is_masked_before_it_is_cut(project, open_lab):
    bench = open_lab(mask=lambda text: text.replace("hunter2-hunter2", "[masked]"))
    output = bench.prove(r"printf '%0995d\033[1mhunter2\033[0m-hunter2' 0; seq 100000; printf '\377'").change.output
    assert "hunt" not in output
    assert output.endswith("100000\n\ufffd")
    assert len(output) < 4100


@pytest.mark.stress
def test_time_is_limited_for_each_proof_and_for_all(project, open_lab):
    bench = open_lab(proof_timeout=1)
    timed_out = Run("not run", None, "begun", "it timed out after 1 s (CODEX_PROOF_TIMEOUT)")
    runs = [bench.prove("echo begun; sleep 600 & sleep 600").change for _ in range(6)]
    assert runs[0] == timed_out
    assert runs[-1].obstacle == "the 5 s for all proofs were used up (CODEX_PROOF_TIMEOUT)"
    until(lambda: not project.named("sleep"))


@pytest.mark.parametrize("yolo", [False, True])
def test_an_interrupt_ends_the_proof_and_reaches_the_caller(project, open_lab, monkeypatch, yolo):
    bench = open_lab(yolo=yolo)
    monkeypatch.setattr(process, "_interrupted", threading.Event())

    def interrupt():
        until(lambda: project.named("sleep"))
        process._interrupted.set()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(ReviewError, match="interrupted"):
        bench.prove("sleep 600 & sleep 600")
    until(lambda: not project.named("sleep"))


def test_nothing_runs_outside_a_sandbox(project, open_lab):
    escape = f"touch {project.root}/escaped"
    bench = open_lab()
    assert "Read-only file system" in bench.prove(escape).change.output
    break_sandbox(project)
    # The first was probed while the sandbox worked.
    for each in (bench, open_lab()):
        run = each.prove(escape).change
        assert run.outcome == "not run"
        assert "No permissions to create new namespace" in run.obstacle
    assert not (project.root / "escaped").exists()


def test_the_prompt_names_what_is_there(project, open_lab):
    for name in ("env/pyvenv.cfg", "web/node_modules/x/index.js"):
        project.write(name, "")
    for name in ("generated/api.py", "dist/app.js", ".env"):
        project.write(name, "")
    project.write(".git/info/exclude", "env\nnode_modules\ngenerated\ndist\n.env\n")
    bench = open_lab()
    text = bench.lab.describe(bench.sandbox)
    assert "`lab base|change|both COMMAND`" in text
    assert "127.0.0.1 work" in text
    assert "Runtimes: python3" in text
    assert "Dependency folders: env, web/node_modules." in text
    assert "perhaps stale: generated." in text
    assert text.endswith("build any that you need: .env, dist.")
