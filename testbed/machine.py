"""A user's machine built from nothing: its own home, dummy keys, and scripted models on loopback."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import psutil
from codex_cli_bin import bundled_codex_path

from testbed.anthropic_model import AnthropicModel
from testbed.openai_model import OpenAIModel

SCRIPTS = Path(sys.executable).parent
# TESTBED_CODEX runs everything against another Codex version.
CODEX = Path(os.environ.get("TESTBED_CODEX") or bundled_codex_path())


def claude_path():
    return Path(find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def status(self):
        return self.out.splitlines()[-1].removeprefix("Status: ")

    @property
    def json(self):
        return json.loads(self.out)

    def section(self, title):
        return self.out.partition(f"\n## {title}\n")[2].partition("\n\n")[0]

    def ok(self):
        assert self.code == 0, self.text
        return self


class Machine:
    def __init__(self, root, commands=SCRIPTS):
        """`commands` is the directory that holds the installed `codex-review`."""
        self.root = Path(root).resolve()
        self.home, self.bin, self.repo = self.root / "home", self.root / "bin", self.root / "project"
        for folder in (self.home / ".codex", self.bin, self.repo, self.root / "tmp"):
            folder.mkdir(parents=True)
        for name, target in {"codex": CODEX, "git": shutil.which("git"), "python3": sys.executable}.items():
            (self.bin / name).symlink_to(target)
        self.use_commands(commands)
        self.env = {
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.root / "tmp"),
            "LANG": "C.UTF-8",
            "MODEL_KEY": "dummy",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.model = OpenAIModel()
        self.configure_codex()
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Developer\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
        )
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.terminate()
            process.communicate()
        self.model.close()
        if "claude" in vars(self):
            self.claude.close()

    def use_commands(self, directory):
        for name in ("codex-review", "codex-state"):
            (self.bin / name).unlink(missing_ok=True)
            (self.bin / name).symlink_to(Path(directory) / name)

    def configure_codex(self, top="", tables="", url=None, retries=0):
        (self.home / ".codex/config.toml").write_text(
            f'model_provider = "scripted"\ncheck_for_update_on_startup = false\n{top}\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\n"
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url or self.model.url}/v1"\n'
            f'env_key = "MODEL_KEY"\nrequest_max_retries = {retries}\nstream_max_retries = {retries}\n{tables}\n'
        )

    @cached_property
    def claude(self):
        """Claude's scripted model. The first use puts the real `claude` on this machine."""
        model = AnthropicModel()
        (self.bin / "claude").symlink_to(claude_path())
        self.env |= {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        return model

    def start(self, *argv, cwd=None, env=None, **streams):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        environment = {name: value for name, value in (self.env | (env or {})).items() if value is not None}
        process = subprocess.Popen(argv, cwd=cwd or self.repo, env=environment, **streams)
        self._started.append(process)
        return process

    def finish(self, process, stdin=b"", timeout=120):
        out, err = process.communicate(stdin, timeout)
        self._started.remove(process)
        return Done(process.returncode, (out or b"").decode(errors="replace"), (err or b"").decode(errors="replace"))

    def run(self, *argv, stdin=b"", timeout=120, **where):
        return self.finish(self.start(*argv, **where), stdin, timeout)

    def review(self, *args, **where):
        return self.run("codex-review", *args, **where)

    def state(self, *args, **where):
        return self.run("codex-state", *args, **where)

    def git(self, *args, **where):
        return self.run("git", *args, **where).ok().out.strip()

    def write(self, name, content):
        path = self.repo / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, message="Work", **where):
        self.git("add", "--all", **where)
        self.git("commit", "--quiet", "--allow-empty", "-m", message, **where)
        return self.git("rev-parse", "HEAD", **where)

    def start_repository(self, files):
        self.git("init", "--quiet")
        for name, content in files.items():
            self.write(name, content)
        self.commit("Start")

    def named(self, name):
        """By the name that it had when listed: a short-lived neighbour may be gone a moment later."""
        return [process for process in self.processes() if process.info["name"] == name]

    def processes(self):
        """Whatever is still running in this machine's directories."""
        everything = psutil.process_iter(["cwd", "status", "name"])
        return [
            process
            for process in everything
            if (process.info["cwd"] or "").startswith(f"{self.root}/") and process.info["status"] != "zombie"
        ]
