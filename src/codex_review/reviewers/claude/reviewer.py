"""Claude Code as the reviewer."""

import sys
import threading
import uuid
from pathlib import Path
from typing import Any

import msgspec

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.session import Session
from codex_review.reviewers.claude import tools
from codex_review.reviewers.claude.events import Listener
from codex_review.reviewers.claude.failures import classify
from codex_review.reviewers.protocol import Turn, is_session_id
from codex_review.sandbox.environment import program_environment, temporary_folder, write_private_file
from codex_review.sandbox.log import log, show
from codex_review.sandbox.probe import probe_for_proofs
from codex_review.sandbox.process import Process
from codex_review.sandbox.programs import find_claude
from codex_review.sandbox.settings.claude import Connection, read_connection
from codex_review.sandbox.workspace import Sandbox, Workspace

# No CLAUDE.md, skills, hooks, MCP servers or settings, whether the user's or the repository's.
# `--safe-mode` would turn off our own hook too.
_ISOLATED = (
    *("--restricted", "--strict-mcp-config", "--setting-sources", "", "--disable-slash-commands"),
    *("--permission-mode", "dontAsk"),
)
# The other vendor's keys, and the session of the Claude that is the author.
_NOT_INHERITED = (
    *("OPENAI_", "CODEX_API_KEY", "CLAUDECODE", "CLAUDE_PID", "CLAUDE_ENV_FILE"),
    *("CLAUDE_CODE_SESSION_", "CLAUDE_CODE_MESSAGING_"),
    # These turn hooks off.
    *("CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"),
)
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    # `@path` in a diff would attach that file to the prompt.
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    # Such a read would pass the wrapper by.
    "CLAUDE_CODE_DISABLE_IN_PROCESS_SHELL_READS": "1",
}
_EFFORTS = {"none": "low", "minimal": "low", "ultra": "max"}
_READS = "Read and search anything in the repository. You cannot write to it, and secret files are hidden from you."
_WAITING = "To wait for a long command, give it a `timeout`, of up to 600000."


class Claude:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._program = find_claude(config)
        self._preparing = threading.Lock()
        self._sandbox: Sandbox | None = None
        self._has_hooks = False
        self._is_blind = False

    @property
    def abilities(self) -> str:
        if self._sandbox and self._sandbox.can_prove:
            return f"{_READS} {_WAITING} If a command is refused, run it as a script: `{tools.SCRIPT_RUNNER} <<'EOF'`."
        if self._is_blind:
            return "You can read no file on this machine. Judge what is in this message, or answer CANNOT_REVIEW."
        return f"{_READS} You cannot run the project's code."

    def prepare(self, workspace: Workspace) -> Sandbox:
        with self._preparing:
            if self._sandbox is None:
                self._has_hooks = self._runs_hooks(workspace)
                self._sandbox = workspace.sandbox or probe_for_proofs(self._config, workspace)
                self._is_blind = not (self._has_hooks or tools.has_shell(self._sandbox, workspace))
            return self._sandbox

    def version(self, workspace: Workspace) -> str:
        environment = program_environment(workspace.root, _NOT_INHERITED)
        with Process([self._program, "--version"], environment, workspace.root, workspace.adopt, 60) as process:
            said = process.output().decode(errors="replace")
        if process.exit_code or not said.split():
            raise classify(workspace.mask(process.stderr) or "it gave no version", None)
        return said.split()[0]

    def takes_instructions(self, session: Session) -> bool:
        return session.instructed or not session.briefed

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        # Claude Code takes an id of our choosing with the first question, which then carries the briefing.
        return Session(str(uuid.uuid4()))

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        if not is_session_id(session.id):
            session.id = str(uuid.uuid4())
        if workspace.instructions and self.takes_instructions(session):
            session.instructed = True
        turn, stderr = self._run(prompt, schema, session, workspace, resume=session.briefed)
        if "is already in use" in stderr:  # A failed first attempt created it.
            turn, _ = self._run(prompt, schema, session, workspace, resume=True)
        return turn

    def rehearse(self, workspace: Workspace) -> None:
        read_connection()

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        sandbox = self.prepare(workspace)
        # It reads files with tools of its own, if hooks can mask those.
        return sandbox.fault if self._is_blind else None

    def _runs_hooks(self, workspace: Workspace) -> bool:
        """A policy can turn them off without a word, so one is tried, with no model."""
        mark = write_private_file(workspace, "hook-has-not-run", "")
        remove = [sys.executable, "-I", "-S", "-c", "import os, sys; os.unlink(sys.argv[1])", str(mark)]
        connection = read_connection()
        chosen = connection.settings | {"hooks": {"SessionStart": [tools.hook(remove)]}}
        settings = write_private_file(workspace, "probe.json", msgspec.json.encode(chosen))
        command = [self._program, "--init-only", *_ISOLATED, "--settings", str(settings)]
        environment = program_environment(workspace.root, _NOT_INHERITED) | connection.variables | _SWITCHES
        with Process(command, environment, workspace.root, workspace.adopt, 60) as process:
            process.output()
        return not mark.exists()

    def _run(
        self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace, resume: bool
    ) -> tuple[Turn, str]:
        sandbox = self.prepare(workspace)
        connection = read_connection()
        command = [self._program, "-p", "--verbose", "--output-format", "stream-json"]
        command += self._confinement(sandbox, workspace, connection)
        command += self._choices(schema, session, workspace)
        command += ["--resume" if resume else "--session-id", session.id]
        environment = self._environment(sandbox, workspace, connection)
        listener = Listener(Turn(session), workspace)
        log(workspace, "session", session.id)
        with Process(command, environment, workspace.root, workspace.adopt, self._config.timeout) as process:
            process.send(prompt.encode(), last=True)
            show(workspace, "thinking")
            try:
                for line in process.lines():
                    listener.hear(line)
            except ReviewError as error:
                listener.turn.failure = error
        if not listener.finished and not listener.turn.failure:
            said = workspace.mask(process.stderr) or f"it ended with code {process.exit_code}"
            listener.turn.failure = classify(said, None)
        return listener.turn, process.stderr

    def _confinement(self, sandbox: Sandbox, workspace: Workspace, connection: Connection) -> list[str]:
        chosen = connection.settings | {"permissions": tools.permissions(sandbox, workspace)}
        chosen["hooks"] = {"PostToolUse": [tools.masking_hook(workspace)]}
        path = write_private_file(workspace, "settings.json", msgspec.json.encode(chosen))
        options = [*_ISOLATED, "--settings", str(path), "--tools", tools.names(sandbox, workspace, self._has_hooks)]
        for folder in (workspace.cycle_directory, workspace.scratch, *filter(Path.is_dir, sandbox.opened)):
            options += ["--add-dir", str(folder)]
        return options

    def _choices(self, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> list[str]:
        config = self._config
        options = []
        if session.instructed and workspace.instructions:
            path = write_private_file(workspace, "instructions.md", workspace.instructions)
            options += ["--system-prompt-file", str(path)]
        if schema:
            options += ["--json-schema", msgspec.json.encode(schema).decode()]
        if config.claude_model:
            options += ["--model", config.claude_model]
        if config.effort:
            options += ["--effort", _EFFORTS.get(config.effort, config.effort)]
        return options

    def _environment(self, sandbox: Sandbox, workspace: Workspace, connection: Connection) -> dict[str, str]:
        # By default it retries ten times, also a refused login, which takes minutes.
        environment = (
            {"CLAUDE_CODE_MAX_RETRIES": "4"}
            | program_environment(workspace.root, _NOT_INHERITED)
            | connection.variables
        )
        # Each command reports its directory in a file there, from inside the sandbox.
        temporary = str(temporary_folder(workspace))
        environment |= {"TMPDIR": temporary, "CLAUDE_CODE_TMPDIR": temporary} | _SWITCHES
        return environment | tools.wrapper_variables(sandbox, workspace, environment)
