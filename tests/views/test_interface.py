import re
import subprocess
import sys

import pytest

from codex_review import __version__
from codex_review.cli.main import COMMANDS, cli, load
from codex_review.config import KEYS
from testbed.installing import CHECKOUT
from testbed.replies import finding, send_back


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_json_is_one_object_whose_every_key_is_documented(cycle):
    sent_back = cycle.code(send_back(finding()), args=["--json"]).ok().json
    assert (sent_back["status"], sent_back["blocking"][0]["id"]) == ("CHANGES_REQUESTED", "F1")
    failed = cycle.code(args=["--json"]).json
    assert (failed["status"], failed.keys()) == ("ERROR", sent_back.keys())
    cycle.review("waive", "F1", "--reason", "Fine").ok()
    commands = (["status"], ["status", "--all"], ["check"], ["history"], ["doctor"], ["wait"])
    printed = [sent_back, *(cycle.review(*args, "--json").json for args in commands)]
    printed.append(cycle.review("report", "--format", "json").json)
    documented = set(re.findall(r"`(\w+)`", (CHECKOUT / "docs/json.md").read_text()))
    assert keys_in(printed) - documented == set()


@pytest.mark.parametrize("command", ["plan", "code", "once", "wait", "status", "check", "history", "doctor"])
def test_errors_are_json_too(empty, command):
    done = empty.review(command, "--json", "--nope")
    assert (done.code, done.json["status"], done.err) == (1, "ERROR", "")
    assert "--nope" in done.json["error"]
    assert "--help" in done.json["next"]


def test_version(empty):
    assert empty.review("--version").ok().out == f"codex-review {__version__}\n"


def test_bash_completes_both_commands(empty):
    script = """eval "$(codex-review completion bash)"
    COMP_WORDS=(codex-review wa) COMP_CWORD=1; _codex_review_completion codex-review
    COMP_WORDS=(codex-state re) COMP_CWORD=1; _codex_state_completion codex-state
    echo "${COMPREPLY[@]}" """
    assert empty.run("bash", "-c", script).ok().out.split() == ["wait", "waive", "reset"]


def test_every_help_has_examples():
    for command in (cli, *map(load, COMMANDS), *load("state").commands.values()):
        assert "Examples:\n  " in command.epilog


def test_the_command_reference_is_up_to_date():
    script = CHECKOUT / "docs/generate_commands.py"
    generated = subprocess.check_output([sys.executable, script, "--print"], text=True)
    assert generated == (CHECKOUT / "docs/commands.md").read_text(), "Run `make docs`."


def test_every_setting_is_documented():
    page = (CHECKOUT / "docs/configuration.md").read_text()
    assert [key for key in KEYS if f"`{key}`" not in page] == []
