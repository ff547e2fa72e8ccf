"""Finding the tool's calls in a command line."""

import subprocess
from pathlib import Path

import pytest

from codex_review.hosts.claude.hooks.calls import calls_in
from codex_review.hosts.claude.hooks.shell import commands_in, from_powershell

RAISES_THE_LIMIT = [
    "codex-review code x --max-iter 9",
    "codex-review code --max-iter=9 x",
    "codex-review code x '--max-iter' \"9\"",
    "codex-review code x \\\n  --max-iter 9 # one more",
    "codex-review code x 2>&1 >log --max-iter 9 | tail -5",
    "codex-review code - --max-iter 9 <<'END' 2>&1 | tail\nIt's done\nEND",
    "codex-review code - <<'END' --max-iter 9\nIt's \"done\nENDING\nEND\n",
    "cat <<-A <<B; true\n\tit's\n\tA\nit's\nB\ncodex-review code x --max-iter 9",
    "codex-review code \"$(cat <<'END'\nIt's \" done :)\nEND\n)\" --max-iter 9",
    "codex-review code $'it\\'s' --max-iter 9",
    "codex-review code F#1 <<< 'text' --max-iter 9",
    "true && (codex-review code x --max-iter 9) &",
    "for n in 1; do codex-review code x --max-iter 9; done",
    'echo "$(codex-review code x --max-iter 9)"',
    "echo `codex-review code x --max-iter 9`",
    "cat <(codex-review code x --max-iter 9)",
    "cat <<END\nRuns: $(codex-review code x --max-iter 9)\nEND",
    "echo $((1 << 2))\ncodex-review code x --max-iter 9",
    "n=9; tool=codex-review; $tool code x --max-iter ${n}",
    "more='--max-iter 9'; codex-review code x $more",
    "A=1 env B=2 timeout 60 codex-review code x --max-iter 9",
    "bash -c 'codex-review code x --max-iter 9'",
    "sh <<'END'\ncodex-review code x --max-iter 9\nEND",
    "eval 'codex-review code x --max-iter 9'",
]
OTHER_PROGRAM_NAMES = [
    "'/my tools/codex-review'",
    "~/.local/bin/codex-review",
    "sh ${CLAUDE_SKILL_DIR}/scripts/codex-review.sh",
    "python3 -m codex_review",
    "uvx --from codex-review codex-review",
    "uv run --directory ../codex-review --frozen codex-review",
    '"$(command -v codex-review)"',
    "`which codex-review`",
]
ONLY_MENTIONS_IT = [
    "codex-review code - <<'END'\nSupports --max-iter 9\ncodex-review code x --max-iter 9\n`codex-review stop`\nEND",
    'codex-review code - <<"END" 2>&1 | tail\nEND of it: --max-iter 9\n$(codex-review stop)\nEND',
    "codex-review code - <<END\n--max-iter 9 \\`codex-review stop\\`\nEND",
    "codex-review code 'Added --max-iter 9; codex-review stop'",
    'codex-review code "$(cat <<\'END\'\nAdded " --max-iter 9\nEND\n)"',
    "codex-review code x # --max-iter 9",
    "codex-review code -- --max-iter=9",
    "codex-review code x; other --max-iter 9; echo codex-review stop",
    "git commit -m 'codex-review stop' && cd codex-review && codex-review code x",
]


def limits(line):
    return [(call.name, call.values("--max-iter")) for call in calls_in(line, Path())]


@pytest.mark.parametrize("line", RAISES_THE_LIMIT)
def test_an_option_is_found_wherever_bash_passes_it_on(line, tmp_path):
    assert limits(line) == [("code", ["9"])]
    stand_in = tmp_path / "codex-review"
    stand_in.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/called\n')
    stand_in.chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    subprocess.run(["bash", "-c", f"{line}\nwait"], cwd=tmp_path, env=environment, capture_output=True)
    assert "--max-iter 9" in (tmp_path / "called").read_text().replace("=", " ")


@pytest.mark.parametrize("program", OTHER_PROGRAM_NAMES)
def test_the_tool_is_known_by_any_name(program):
    assert limits(f"{program} code x --max-iter 9") == [("code", ["9"])]


@pytest.mark.parametrize("line", ONLY_MENTIONS_IT)
def test_text_is_no_option_and_no_call(line):
    assert limits(line) == [("code", [])]


@pytest.mark.parametrize("program", ["codex-state", "codex-review state", "x/codex-state.sh", "codex-review state --"])
def test_both_state_commands_are_one(program):
    (call,) = calls_in(f"{program} reset --full", Path())
    assert (call.name, call.args) == ("state reset", ["--full"])


@pytest.mark.parametrize(
    "line",
    [
        r"& 'C:\Program Files\bin\codex-review.exe' code 'It''s done' --max-iter 9",
        "C:\\bin\\Codex-Review.exe code x `\r\n  --max-iter 9",
        "@'\nIt's done\ncodex-review stop\n'@ | codex-review code - --max-iter 9",
        '$n = 9; codex-review code "a `"b`" C:\\" --max-iter $n',
    ],
)
def test_powershell_is_read_too(line):
    assert limits(from_powershell(line)) == [("code", ["9"])]


def test_a_call_knows_the_directory_the_branch_and_the_variables_that_the_line_gave_it(tmp_path):
    (tmp_path / "my app").mkdir()
    line = "codex-review wait; cd 'my app' && git switch -c new main && export A=1 && B=2 codex-review init x"
    first, second = calls_in(line, tmp_path)
    assert (first.directory, first.branch, first.variables) == (tmp_path, None, {})
    assert (second.directory, second.branch, second.variables) == (tmp_path / "my app", "new", {"A": "1", "B": "2"})


def test_a_line_that_is_cut_off_anywhere_is_still_read():
    for line in RAISES_THE_LIMIT + ONLY_MENTIONS_IT:
        for end in range(len(line)):
            assert commands_in(f"first; {line[:end]}")[0].words == ["first"]
