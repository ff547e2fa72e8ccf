import pytest

from testbed.measure import peak_megabytes
from testbed.replies import approve, run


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
def test_a_5_mb_diff_and_3000_untracked_files_stay_inside_the_prompts_budget(cycle):
    for number in range(3000):
        cycle.write(f"package/folder{number % 30}/module{number}.py", f"value_{number} = 'some text'\n" * 75)
    cycle.model.play(run("ls package"), approve())
    done, megabytes = peak_megabytes(cycle, "code", "Large")
    assert (done.status, "3,001 files" in done.out) == ("APPROVED", True)
    assert (cycle.dir / "codex-code-1.diff").stat().st_size > 5_000_000
    assert len(cycle.model.prompt.encode()) < 310_000
    assert megabytes < 100
    cycle.review("check", cycle.commit()).ok()


@pytest.mark.stress
def test_a_2_gb_untracked_file_takes_no_copy_and_little_memory(cycle):
    with (cycle.repo / "data.bin").open("wb") as file:
        file.truncate(2 * 1024**3)
    cycle.model.play(approve())
    done, megabytes = peak_megabytes(cycle, "code", "Data", with_git=True)
    assert "data.bin (over 1 MiB)" in done.ok().out
    assert megabytes < 100
    assert sum(len(content or b"") for content in cycle.contents(cycle.store).values()) < 1_000_000
    assert cycle.git("hash-object", "data.bin") in (cycle.dir / "codex-code-1.files.json").read_text()
    cycle.review("check").ok()
    with (cycle.repo / "data.bin").open("r+b") as file:
        file.write(b"x")
    assert "modified: data.bin" in cycle.review("check").out
