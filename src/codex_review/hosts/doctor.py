"""What `doctor` checks, through the same code that a round runs."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec import Struct

from codex_review.config import Config, load_config
from codex_review.errors import ReviewError, explain
from codex_review.git import location
from codex_review.git.command import Git
from codex_review.hosts import git_hook as pre_push
from codex_review.hosts.claude.install import obstacles, plugin, registration, settings
from codex_review.model import commands
from codex_review.model.session import Session
from codex_review.reviewers.programs import make_reviewer, refuse_inside_sandbox
from codex_review.sandbox.process import orderly_interrupts
from codex_review.sandbox.programs import find_claude
from codex_review.sandbox.workspace import Workspace
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.paths import Paths

_SETUP = f"Run `{commands.SETUP}`."


class Check(Struct):
    name: str
    ok: bool
    detail: str
    fix: str | None = None


def run_checks(live: bool) -> list[Check]:
    with tempfile.TemporaryDirectory(prefix="codex-review-") as temporary, orderly_interrupts():
        return _Doctor(Path(temporary).resolve()).examine(live)


class _Doctor:
    def __init__(self, temporary: Path) -> None:
        self._checks: list[Check] = []
        self._config = Config()
        self._location = location.find(Path.cwd())
        self._temporary = temporary
        (temporary / "scratch").mkdir()
        (temporary / "project").mkdir()
        root = self._location.root if self._location else temporary / "project"
        self._workspace = Workspace(
            root=root,
            scratch=temporary / "scratch",
            cycle_directory=root,
            log=temporary / "log",
            adopt=lambda _: None,
            activity=lambda _: None,
            mask=Masker(root).mask,
        )

    def examine(self, live: bool) -> list[Check]:
        self._check("git", self._git)
        self._check("configuration", self._configuration)
        if self._location:
            self._check("state", self._state)
        if self._location and self._checks[0].ok and pre_push.is_enabled(self._location):
            self._check("pre-push hook", self._pre_push)
        outside = self._check("Claude Code's sandbox", self._outside_sandbox)
        usable = [name for name in self._config.reviewers if self._check(name, partial(self._version, name))]
        if usable and outside:
            self._check("Codex's sandbox", partial(self._sandbox, usable))
        if live and outside:
            for name in usable:
                self._check(f"{name} login", partial(self._login, name))
        self._check("plugin", self._plugin)
        self._check("hooks", self._hooks)
        self._check("settings", self._settings)
        return self._checks

    def _check(self, name: str, probe: Callable[[], str]) -> bool:
        try:
            self._checks.append(Check(name, True, probe()))
        except (ReviewError, OSError) as error:
            self._checks.append(Check(name, False, explain(error).cause, explain(error).fix))
        return self._checks[-1].ok

    def _git(self) -> str:
        git = Git(self._workspace.root)
        version = git.text("--version")
        if plugin.version_numbers(version) < [2, 31]:
            raise ReviewError(f"{version} is too old.", "Install git 2.31 or newer.")
        git.run(*(("rev-parse", "--git-dir") if self._location else ("init", "--quiet")))
        return version + ("" if self._location else " (this directory is not in a repository)")

    def _configuration(self) -> str:
        path = Paths(self._location).config if self._location else self._temporary / "config.env"
        self._config = load_config(path)
        if self._config.notices:
            raise ReviewError(" ".join(self._config.notices), f"Correct {path}.")
        return str(path) if path.exists() else "no config.env; the defaults and the environment apply"

    def _state(self) -> str:
        assert self._location
        store = Store(Paths(self._location))
        store.require_trusted()
        return str(store.paths.directory) if store.load() else "this branch has no cycle"

    def _pre_push(self) -> str:
        assert self._location
        if lapse := pre_push.lapse(self._location):
            raise lapse
        hook = pre_push.find_hook(self._location)
        return " ".join([str(hook.file), *pre_push.gaps(hook)])

    def _outside_sandbox(self) -> str:
        refuse_inside_sandbox()
        return "this command runs outside it"

    def _version(self, name: str) -> str:
        return f"version {make_reviewer(name, self._config).version(self._workspace)}"

    def _sandbox(self, names: list[str]) -> str:
        """The probe of a round. A missing sandbox is a failure only if one of these reviewers needs it."""
        for name in names:
            reviewer = make_reviewer(name, self._config)
            sandbox = self._workspace.sandbox = reviewer.prepare(self._workspace)
            if fault := reviewer.sandbox_fault(self._workspace):
                raise fault
            reviewer.rehearse(self._workspace)
        if fault := sandbox.fault:
            return f"there is none, so proofs cannot be run. {fault.cause} {fault.fix}"
        return sandbox.description

    def _login(self, name: str) -> str:
        turn = make_reviewer(name, self._config).ask("Reply with the word ok.", None, Session(), self._workspace)
        if turn.failure:
            raise turn.failure
        return "the model answered"

    def _plugin(self) -> str:
        entry, version = registration.listed(find_claude(self._config), Path.cwd()), plugin.installed_version()
        if not (entry and entry.get("enabled") and version):
            fix = f"{_SETUP} If the project's .claude settings disable it in `enabledPlugins`, take that out."
            raise ReviewError("The plugin is not installed in Claude Code, or is disabled.", fix)
        if fault := plugin.fault():
            raise ReviewError(fault, _SETUP)
        return f"version {version} in {plugin.home()}"

    def _hooks(self) -> str:
        verdict = obstacles.require_version(make_reviewer("claude", self._config).version(self._workspace))
        obstacles.refuse_policies(self._workspace.root)
        if silence := obstacles.silent_hooks():
            raise silence
        return verdict

    def _settings(self) -> str:
        if obstacle := settings.obstacle():
            raise ReviewError(f"{obstacle} keeps the plugin from working.", f"Remove it from {settings.path()}.")
        if missing := [entry for entries in settings.to_add().values() for entry in entries]:
            raise ReviewError(f"{settings.path()} lacks {len(missing)} of its entries, such as {missing[0]}.", _SETUP)
        return str(settings.path())
