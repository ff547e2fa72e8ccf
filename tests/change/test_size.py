"""Large changes, through the installed command."""

import json

import pytest

from testbed.measure import peak_megabytes
from testbed.replies import approve, finding, send_back


@pytest.mark.slow
def test_a_change_over_the_prompts_limit_is_sent_whole_in_one_round(cycle):
    for name in ("a_test.py", "z.py"):
        cycle.write(name, f"value = '{name}'\n" * 12_000)
    done = cycle.code(send_back(finding("In the first part")), approve())
    assert (done.status, "In the first part" in done.out, cycle.fields("iteration")) == ("CHANGES_REQUESTED", True, 1)
    first, both = (json.dumps(request) for request in cycle.model.requests[-2:])
    assert (first.count("+value = 'z.py'"), first.count("+value = 'a_test.py'")) == (12_000, 0)
    assert both.count("+value = 'a_test.py'") == 12_000
    assert cycle.code(approve(F1="withdrawn")).status == "APPROVED"
    assert "+value" not in cycle.model.prompt


@pytest.mark.slow
def test_a_part_that_is_sent_back_with_no_finding_approves_nothing(cycle):
    for name in ("a.py", "b.py", "c.py"):
        cycle.write(name, f"value = '{name}'\n" * 12_000)
    objection = send_back(summary="The second part loses data.")
    done = cycle.code(approve(), objection, objection, approve())
    assert (done.status, "loses data" in done.out, cycle.review("check").code) == ("ERROR", True, 1)
    done = cycle.code(approve(), objection, send_back(finding("Loses data")), approve())
    assert "Loses data" in done.section("Blocking")


def test_minor_findings_do_not_multiply_what_is_stored(cycle):
    for number in range(200):
        cycle.write(f"package/module{number}.py", f"value = {number}\n")
    minor = [finding(f"Name {number}", "minor", file=f"package/module{number}.py", line=1) for number in range(10)]
    assert cycle.code(approve(*minor)).status == "APPROVED"
    version = cycle.git("hash-object", "package/module199.py")
    for record in (cycle.dir / "cycle.json", cycle.repo / ".git/codex-review/ledger.json"):
        assert record.read_text().count(version) == 1


@pytest.mark.slow
def test_a_change_that_is_too_large_is_refused_with_advice_that_works(cycle):
    cycle.write("data/rows.sql", "insert into t values (1);\n" * 200_000)
    cycle.refused("codex-review", "code", "x", says=["data/rows.sql (5.4 MB)", "--path ':!FILE'", "accept"])
    cycle.approve_code("--path", ":!data/rows.sql")
    assert "data/rows.sql" in cycle.review("check").out
    cycle.review("accept", "--reason", "A dump").ok()
    cycle.review("check", cycle.commit()).ok()


def test_too_many_files_are_refused_naming_where_they_are(cycle):
    for folder, number in (("node_modules", 20_000), ("build", 30)):
        (cycle.repo / folder).mkdir()
        for name in range(number):
            (cycle.repo / folder / str(name)).touch()
    done = cycle.code()
    assert (done.code, cycle.model.requests) == (1, [])
    assert "node_modules/ (20,000), build/ (30)" in done.out
    assert "--path" in done.out
    cycle.approve_code("--path", "app.py")


@pytest.mark.stress
def test_3000_files_over_the_limit_are_approved_a_folder_at_a_time(cycle):
    for number in range(3000):
        cycle.write(f"package{number % 2}/module{number}.py", f"value_{number} = 'some text'\n" * 60)
    cycle.refused("codex-review", "code", "x", says=["package0/", "--path DIRECTORY"])
    for path in ("package0", "package1", ":/"):
        cycle.model.play(then=approve())
        done, megabytes = peak_megabytes(cycle, "code", path, "--path", path)
        assert (done.status, megabytes < 100) == ("APPROVED", True), done.text
        cycle.state("reset").ok()
    cycle.review("check", cycle.commit()).ok()


@pytest.mark.stress
def test_a_2_gb_untracked_file_takes_no_copy_and_little_memory(cycle):
    with (cycle.repo / "data.bin").open("wb") as file:
        file.truncate(2 * 1024**3)
    cycle.model.play(approve())
    done, megabytes = peak_megabytes(cycle, "code", "Data", with_git=True)
    assert "data.bin (binary)" in done.ok().out
    assert megabytes < 100
    assert sum(len(content or b"") for content in cycle.contents(cycle.store).values()) < 1_000_000
    assert cycle.git("hash-object", "data.bin") in (cycle.dir / "codex-code-1.files.json").read_text()
    cycle.review("check").ok()
    with (cycle.repo / "data.bin").open("r+b") as file:
        file.write(b"x")
    assert "data.bin" in cycle.review("check").out
