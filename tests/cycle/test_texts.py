import pytest

from testbed.replies import approve, finding, run, send_back

AWKWARD = "# План 計画\r\n`ls` $(touch pwned) ${HOME} $task \u2028 'a' \"b\"\n\n\nend  \n\n"


def test_a_plan_may_come_by_either_file_option_or_from_stdin(cycle):
    cycle.model.play(then=send_back(finding(), F1="open"))
    cycle.plan_file.write_text("From a file")
    cycle.review("plan", "--description-file", cycle.plan_file).ok()
    assert "From a file" in cycle.model.prompt
    cycle.review("plan", "--plan-file", "-", stdin=b"From stdin").ok()
    assert "From stdin" in cycle.model.prompt


def test_bad_sources_are_refused_with_the_cause(cycle):
    good, blank = cycle.write("good.md", "text"), cycle.write("blank.md", "\ufeff \r\n\t\n")
    for args, says in (
        (["plan", "an inline plan"], "--plan-file"),
        (["plan"], "--plan-file"),
        (["plan", "--plan-file", good, "--description-file", good], "more than once"),
        (["code", "inline", "--description-file", good], "more than once"),
        (["init", "inline", "--description-file", good], "more than once"),
        (["plan", "--plan-file", "missing.md"], "No such file"),
        (["plan", "--plan-file", "."], "cannot be read"),
        (["plan", "--plan-file", blank], "is blank"),
        (["code", " "], "is blank"),
        (["code", b"caf\xe9"], "not UTF-8"),
    ):
        cycle.refused("codex-review", *args, says=says)


def test_a_missing_text_does_not_wait_on_an_open_stdin(cycle):
    process = cycle.start("codex-review", "code")
    assert process.wait(60) == 1


@pytest.mark.parametrize("text", [AWKWARD, "- a list, with no final newline"])
@pytest.mark.slow
def test_the_text_reaches_codex_unchanged_and_is_saved_byte_for_byte(repo, text):
    repo.init("--description-file", "-", "--task-label", "Label", stdin=text.encode())
    repo.plan(approve(), text=text).ok()
    assert f">\n{text}\n</plan-" in repo.model.prompt
    repo.write("app.py", "changed\n")
    repo.code(approve(), text=text).ok()
    assert f">\n{text}\n</description-" in repo.model.prompt
    for name in ("init", "plan-1", "code-1"):
        assert (repo.dir / f"codex-{name}.request.md").read_bytes() == text.encode()
    assert not (repo.repo / "pwned").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_with_a_bom_is_read_in_any_locale(cycle, encoding):
    data = ("\ufeff" + AWKWARD).encode(encoding)
    ascii_locale = {"LANG": "C", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = cycle.plan(approve(summary="Хорошо"), text=data, env=ascii_locale).ok()
    assert f">\n{AWKWARD}\n</plan-" in cycle.model.prompt
    assert "Хорошо" in done.out
    assert (cycle.dir / "codex-plan-1.request.md").read_bytes() == data


def test_other_encodings_are_told_to_save_as_utf_8(repo):
    for data in ("план".encode("cp1251"), "plan".encode("utf-16-le"), "plan".encode("utf-32")):
        repo.plan_file.write_bytes(data)
        repo.refused("codex-review", "plan", "--plan-file", repo.plan_file, says="Save the file as UTF-8")


@pytest.mark.slow
def test_a_huge_plan_is_handed_over_as_a_file_that_the_reviewer_must_read(cycle):
    text, saved = "step\n" * 1_000_000 + "the last step", cycle.dir / "codex-plan-1.request.md"
    assert "without running one successful command" in cycle.plan(approve(), text=text).out
    assert str(saved) in cycle.model.prompt
    assert len(cycle.model.prompt) < 10_000
    assert cycle.plan(run(f"tail -n 1 {saved}"), approve(), text=text).status == "APPROVED"
    assert "the last step" in cycle.model.command_outputs()[-1]


def test_a_text_past_16_mib_is_refused(repo):
    repo.plan_file.write_bytes(b"x" * (16 * 1024 * 1024 + 1))
    repo.refused("codex-review", "plan", "--plan-file", repo.plan_file, says="over 16 MiB")
