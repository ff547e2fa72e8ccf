"""OpenAI's Codex CLI as the reviewer."""

import os
import socket
import sys
import threading
import zlib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from codex_review import platforms
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.session import Session, Tokens
from codex_review.reviewers.codex import app_server, failures, rollout, shells, skills, switches
from codex_review.reviewers.codex.events import Listener
from codex_review.reviewers.protocol import InstructionsRefused, Turn, is_session_id
from codex_review.sandbox.environment import support_folder, write_support_file
from codex_review.sandbox.installation import as_options, distrust, find_codex, start
from codex_review.sandbox.log import log
from codex_review.sandbox.output.install import install_filter
from codex_review.sandbox.probe import probe
from codex_review.sandbox.process import Process, raise_if_interrupted
from codex_review.sandbox.profile import CodexSandbox, not_confined
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.shell import FILTER_VARIABLE
from codex_review.sandbox.workspace import Workspace

_READS = "Read anything in the repository, but leave it as it is. Secret files are hidden from you."
_WAITING = (
    'Wait for a long command with `write_stdin({session_id, chars: "", yield_time_ms: 300000})`. In the JavaScript '
    'tool, a first line `// @exec: {"yield_time_ms": 600000}` keeps that in one call.'
)
_NO_COMMANDS = (
    "No command can run on this machine, so try none. Judge what is in this message, give no proof, and list under "
    "`unverified` what you would have checked. If it is not enough to judge by, answer CANNOT_REVIEW."
)


class Codex:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._program = find_codex(config)
        self._preparing = threading.Lock()
        self._sandbox: CodexSandbox | None = None
        self._switches: dict[str, object] = {}
        self._instructions_refused = False

    @property
    def abilities(self) -> str:
        if self._sandbox and self._sandbox.fault:
            return _NO_COMMANDS
        return f"{_READS} {_WAITING}"

    def prepare(self, workspace: Workspace) -> CodexSandbox:
        with self._preparing:
            if self._sandbox is None:
                self._sandbox = self._inspect(workspace)
            return self._sandbox

    def version(self, workspace: Workspace) -> str:
        with start([self._program, "--version"], workspace) as process:
            return ".".join(map(str, switches.supported_version(process, workspace)))

    def takes_instructions(self, session: Session) -> bool:
        # A session that began without them would carry both ours and Codex's own.
        if session.id:
            return session.instructed
        return not self._instructions_refused

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        instructed = self._instructs(Session(), workspace)
        folder = self._folder(Session(), workspace)
        command = [self._program, *self._options(workspace, folder, instructed), "app-server"]
        try:
            with start(command, workspace, cwd=folder) as server:
                thread = app_server.create_thread(server, folder, briefing)
        except (ReviewError, LookupError, TypeError) as error:
            raise_if_interrupted()
            log(workspace, "app-server", f"unavailable: {error}")
            return None
        log(workspace, "session", thread)
        return Session(thread, briefed=True, total=Tokens(), instructed=instructed)

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        turn = Turn(session)
        # Given anything else, Codex would start a new session without a word.
        if session.id and not is_session_id(session.id):
            turn.failure = failures.unknown_session(session.id)
            return turn
        if session.id and not session.ours:
            session.total = rollout.total_tokens(session.id) or session.total
        if not session.id:
            session.instructed = self._instructs(session, workspace)
        listener = Listener(turn, workspace, self._config.reconnect_timeout)
        with self._start(schema, session, workspace) as process:
            process.send(prompt.encode(), last=True)
            try:
                for line in process.lines():
                    listener.hear(line, process.pid)
            except ReviewError as error:
                turn.failure = error
        listener.finish()
        if not turn.failure and not listener.completed:
            said = listener.error or workspace.mask(process.stderr) or f"it ended with code {process.exit_code}"
            turn.failure = failures.classify(said, session.id)
        if isinstance(turn.failure, InstructionsRefused):
            self._instructions_refused = True
        return turn

    def rehearse(self, workspace: Workspace) -> None:
        """Codex says that a helper is missing only when a turn starts. This one is sent to a listener of our own."""
        listener = Listener(Turn(Session()), workspace, self._config.reconnect_timeout)
        with socket.create_server(("127.0.0.1", 0)) as nobody:
            provider = {"name": "rehearsal", "base_url": f"http://127.0.0.1:{nobody.getsockname()[1]}"}
            settings = as_options({"model_provider": "rehearsal", "model_providers.rehearsal": provider})
            *command, prompt = self._exec(None, Session(), workspace)
            with start([*command, *settings, "--ephemeral", prompt], workspace) as process:
                process.send(b"A rehearsal.", last=True)
                for line in process.lines():
                    listener.hear(line, process.pid)
                    if b'"turn.started"' in line:
                        return
        raise failures.classify(listener.error or workspace.mask(process.stderr), "")

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        return self.prepare(workspace).fault

    def _inspect(self, workspace: Workspace) -> CodexSandbox:
        """The three processes run side by side."""
        # The listing contacts each remote server that is on, and opens the keychain for it.
        known = switches.without_servers(UserSettings().mcp_servers)
        listing = [*as_options(switches.NO_EXTENSIONS | known | distrust(workspace.root)), "mcp", "list", "--json"]
        with (
            start([self._program, "--version"], workspace) as version,
            start([self._program, *listing], workspace) as servers,
        ):
            sandbox = workspace.sandbox
            if not isinstance(sandbox, CodexSandbox):
                sandbox = probe(self._config, workspace)
            if sandbox.leak:
                raise not_confined(sandbox.leak)
            supported = switches.supported_version(version, workspace)
            self._switches = switches.for_installation(supported, servers, workspace)
        return sandbox

    def _instructs(self, session: Session, workspace: Workspace) -> bool:
        return bool(workspace.instructions) and self.takes_instructions(session)

    def _folder(self, session: Session, workspace: Workspace) -> Path:
        """Codex lists sessions by their folder, so one that starts in the repository would be the user's `--last`.

        The output filter changes to the repository. A session that the user attached stays among theirs.
        """
        if not (session.ours and platforms.has_posix_shell()):
            return workspace.root
        workspace.start_folder.mkdir(exist_ok=True)
        return workspace.start_folder

    def _start(self, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Process:
        sandbox, shims = self.prepare(workspace), None
        if platforms.has_posix_shell():
            shims, wrappers = shells.install_shims(workspace, self._program)
            variables = {
                FILTER_VARIABLE: str(install_filter(workspace, sandbox.hidden, sandbox.denied)),
                "PATH": f"{wrappers}{os.pathsep}{workspace.variables.get('PATH') or os.environ.get('PATH', '')}",
            }
            workspace = replace(workspace, variables=workspace.variables | variables)
        command = self._exec(schema, session, workspace)
        return start(command, workspace, self._config.timeout, self._folder(session, workspace), shims)

    def _exec(self, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> list[str]:
        folder = self._folder(session, workspace)
        command = [self._program, "exec", "--json", "--skip-git-repo-check", "-C", str(folder), "--ignore-rules"]
        command += self._options(workspace, folder, self._instructs(session, workspace))
        if self._config.yolo:
            command.append("--dangerously-bypass-approvals-and-sandbox")
        if schema:
            command += ["--output-schema", _named_by_content(workspace, msgspec.json.encode(schema), "json")]
        if session.id:
            command += ["resume", session.id]
        return [*command, "-"]

    def _options(self, workspace: Workspace, folder: Path, instructed: bool) -> list[str]:
        config = self._config
        sandbox = self.prepare(workspace)
        settings = self._switches | distrust(workspace.root, folder) | skills.turned_off(folder)
        # Codex's own description of the environment would list every hidden path, in every request.
        settings["include_environment_context"] = False
        settings["developer_instructions"] = (
            f"Commands run in {workspace.root}, on {sys.platform}. Give `workdir` only as an absolute path. "
            "Never call send_message_to_user_async: nobody reads it."
        )
        if config.model:
            settings["model"] = config.model
        if config.effort:
            settings["model_reasoning_effort"] = config.effort
        if config.fast_mode:
            settings["service_tier"] = "fast"
        if instructed:
            settings["model_instructions_file"] = _named_by_content(workspace, workspace.instructions.encode(), "md")
        return sandbox.options(workspace) + as_options(settings)


def _named_by_content(workspace: Workspace, content: bytes, suffix: str) -> str:
    return str(write_support_file(support_folder(workspace) / f"{zlib.crc32(content):08x}.{suffix}", content))
