"""A test's handle on one machine with one repository."""

import json
import time
from pathlib import Path

from codex_cli_bin import bundled_package_dir

from testbed.machine import Machine
from testbed.replies import Reply, approve

APP = "def total(prices):\n    return sum(prices)\n"
CHANGED = APP + "\n\ndef mean(prices):\n    return total(prices) / len(prices)\n"
PLAN = "# What\nAdd mean() to app.py.\n"
HANG = Reply(hang=True)
BWRAP = bundled_package_dir() / "codex-resources/bwrap"


def as_claude(session="claude-1"):
    return {"CLAUDE_CODE_SESSION_ID": session, "CLAUDECODE": "1"}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


class Project(Machine):
    @property
    def store(self):
        return self.repo / ".codex-review"

    @property
    def dir(self):
        return self.store / self.git("branch", "--show-current").replace("/", "-")

    @property
    def plan_file(self):
        return self.root / "plan.md"

    def fields(self, *names):
        state = json.loads((self.dir / "state.json").read_bytes())
        return state[names[0]] if len(names) == 1 else tuple(state[name] for name in names)

    def record(self):
        return json.loads((self.dir / "cycle.json").read_bytes())

    def archives(self):
        return sorted((self.store / "archive").glob("*"))

    def configure(self, text):
        self.write(".codex-review/config.env", text)

    def init(self, *args, **where):
        return self.review("init", *(args or ["Add a mean"]), **where).ok()

    def plan(self, *replies, text=PLAN, args=(), **where):
        self.model.play(*replies)
        self.plan_file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.review("plan", "--plan-file", self.plan_file, *args, **where)

    def code(self, *replies, text=None, args=(), **where):
        """Each call has a new description, unless one is given, so that none gets a stored answer."""
        self.model.play(*replies)
        return self.review("code", text or f"Description {len(self.model.requests)}", *args, **where)

    def approve_code(self, *args, **where):
        done = self.code(approve(), args=args, **where)
        assert done.status == "APPROVED", done.text
        return done

    def start_round(self, *replies, args=(), **where):
        """A code round in the background, once the model has been asked for every reply."""
        self.model.play(*replies)
        process = self.start("codex-review", "code", "Running", *args, **where)
        until(lambda: not self.model.script or process.poll() is not None)
        return process

    def hook(self, name, session="claude-1", env=None, **event):
        event = {"session_id": session, "cwd": str(self.repo)} | event
        done = self.review("hook", name, stdin=json.dumps(event).encode(), env=env).ok()
        assert done.err == ""
        return done.json if done.out else None

    def gate(self, plan=PLAN, **event):
        """The reason for the denial, or None where the gate gives no decision."""
        tool_input = {"plan": plan, "planFilePath": str(self.plan_file)} if plan else {}
        reply = self.hook("gate", tool_input=tool_input, **event)
        if reply is None:
            return None
        assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
        return reply["hookSpecificOutput"]["permissionDecisionReason"]

    def contents(self, top=None):
        """Every file and directory under the repository, with each file's bytes."""
        return {path: path.is_file() and path.read_bytes() for path in Path(top or self.repo).rglob("*")}

    def refused(self, *argv, says, code=1, **where):
        """Run a command that must fail with these words, change nothing and call no model."""
        before, requests = self.contents(), len(self.model.requests)
        done = self.run(*argv, **where)
        assert done.code == code, done.text
        for words in [says] if isinstance(says, str) else says:
            assert words in done.text, done.text
        assert "Traceback" not in done.text
        assert self.contents() == before
        assert len(self.model.requests) == requests
        return done


def break_sandbox(project):
    """A bubblewrap that fails as the real one does where user namespaces are forbidden. Codex prefers it."""
    script = (
        f'#!/bin/sh\ncase "$1" in --help|--version) exec {BWRAP} "$@";; esac\n'
        'echo "bwrap: No permissions to create new namespace" >&2; exit 1\n'
    )
    project.write(project.bin / "bwrap", script).chmod(0o755)
