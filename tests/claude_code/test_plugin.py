import json
import re
from pathlib import Path

import pytest

from codex_review import __version__
from codex_review.cli.main import load
from codex_review.hosts.claude.hooks.calls import calls_in
from codex_review.hosts.claude.install.plugin import SOURCE
from testbed.replies import approve, finding, send_back

SKILL = SOURCE / "skills/codex-review"


@pytest.mark.slow
def test_the_plugin_passes_strict_validation_as_shipped_and_as_installed(set_up):
    installed = set_up.home / ".claude/codex-review"
    for path in (SOURCE, installed, installed / "plugin"):
        set_up.run("claude", "plugin", "validate", "--strict", path).ok()
    assert json.loads((SOURCE / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_the_skill_is_short_and_has_its_triggers_and_rules():
    text = (SKILL / "SKILL.md").read_text()
    assert len(text.splitlines()) < 150
    for trigger in ("with codex review", "codex review workflow", "start codex review", "кодекс ревью"):
        assert trigger in text.split("---")[1]
    for rule in ("dangerouslyDisableSandbox: true", "timeout: 600000", "AskUserQuestion", "Addressed concerns"):
        assert rule in text
    assert "get verdict" not in text


def command_lines():
    text = (SKILL / "SKILL.md").read_text() + (SKILL / "reference.md").read_text()
    blocks = re.findall(r"```bash\n(.*?)```", text, re.DOTALL)
    inline = set(re.findall(r"`(codex-(?:review|state) [^`]+)`", text))
    assert len(blocks) > 10
    return [*blocks, *sorted(inline, key=lambda line: ("reset" in line, line))]


def test_every_command_line_in_the_skill_is_one_that_the_tool_takes():
    for call in calls_in("\n".join(command_lines()), Path()):
        name, *rest = call.name.split()
        command = load(name).commands[rest[0]] if rest else load(name)
        assert command.make_context(name, list(call.args)).args == []


@pytest.mark.stress
def test_every_command_line_in_the_skill_runs(set_up):
    set_up.plan_file.write_text("A plan")
    set_up.commit()
    set_up.write("src/new.py", "x = 1\n")
    set_up.model.play(then=approve())
    set_up.claude.play(then=approve())
    for block in command_lines():
        if "waive" in block:
            set_up.model.script = [send_back(finding("One", "minor"), finding("Two"))]
            set_up.review("code", "Work").ok()
        if "codex-review fix" in block:
            set_up.write("src/new.py", "x = 2\n")
            edits = [{"file": "src/new.py", "old": "2", "new": "3"}]
            set_up.model.script = [send_back(finding("Three", proof="grep 3 src/new.py", edits=edits))]
            set_up.review("code", "Work").ok()
        if "accept" in block:
            set_up.write("typo.txt", "x")
        if "move" in block:
            set_up.git("switch", "main")
            set_up.init()
            set_up.git("switch", "-c", f"feature-{len(block)}")
        if "--deep" in block:
            set_up.init()
        if "check" in block or "wait" in block:
            set_up.init()
            set_up.review("code", "Work").ok()
        done = set_up.run("bash", "-ec", block.replace("PLAN_FILE", str(set_up.plan_file)))
        assert done.code == 0, block + done.text
        if "repro" in block:
            set_up.review("waive", "F3", "--reason", "To go on").ok()
        if "repro" in block or "APPROVED" in done.out:
            set_up.state("reset").ok()
