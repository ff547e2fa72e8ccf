"""OpenAI's Codex CLI as the reviewer."""

import json
import re
from contextlib import suppress
from typing import Any

import msgspec

from codex_review import __version__
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.record import ReviewerName
from codex_review.model.session import Session, Tokens
from codex_review.reviewers import codex_failures, codex_rollout
from codex_review.reviewers.codex_events import Listener
from codex_review.reviewers.log import log
from codex_review.reviewers.process import Process, environment, raise_if_interrupted
from codex_review.reviewers.protocol import Turn, Workspace, find_program, is_session_id
from codex_review.store import files

MINIMUM = (0, 142)
_INSTALL = "Have the user run `npm install -g @openai/codex@latest` (or set CODEX_BIN), then `codex-review doctor`."
_SHORT_SECONDS = 60
# These run outside the sandbox, or reach services in the user's name.
_DISABLED = ("--disable", "hooks", "--disable", "apps", "--disable", "plugins")


class _Server(msgspec.Struct):
    name: str


class Codex:
    name: ReviewerName = "codex"
    abilities = (
        "Read anything, but leave the repository as it is. You may write under $TMPDIR only, "
        "so run tests and reproductions there, or point their caches and output there."
    )

    def __init__(self, config: Config) -> None:
        self._config = config
        self._program = find_program(config.codex_bin, "Codex", _INSTALL)
        self._switches: list[str] | None = None
        self.version: tuple[int, ...] = ()

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        options = self._options(workspace, self._permissions(workspace))
        try:
            with self._start([*options, "app-server"], workspace) as server:
                client = {"name": "codex-review", "version": __version__}
                _call(server, "initialize", {"clientInfo": client})
                start = {"cwd": str(workspace.root)}
                thread = _call(server, "thread/start", start, b'{"method":"initialized"}\n')["thread"]["id"]
                message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": briefing}]}
                _call(server, "thread/inject_items", {"threadId": thread, "items": [message]})
                server.output()
        except (ReviewError, LookupError, TypeError) as error:
            raise_if_interrupted()
            log(workspace, "app-server", f"unavailable: {error}")
            return None
        log(workspace, "session", thread)
        return Session(thread, briefed=True, total=Tokens())

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        turn = Turn(session)
        # Given anything else, Codex would start a new session without a word.
        if session.id and not is_session_id(session.id):
            turn.failure = codex_failures.unknown_session(session.id)
            return turn
        if session.id and not session.ours:
            session.total = codex_rollout.total_tokens(session.id) or session.total
        listener = Listener(turn, workspace, self._config.reconnect_timeout)
        with self._start(self._exec(schema, session, workspace), workspace, self._config.timeout) as process:
            process.send(prompt.encode(), last=True)
            try:
                for line in process.lines():
                    listener.hear(line, process.pid)
            except ReviewError as error:
                turn.failure = error
        listener.finish()
        if not turn.failure and not listener.completed:
            said = listener.error or process.stderr or f"it ended with code {process.exit_code}"
            turn.failure = codex_failures.classify(said, session.id)
        return turn

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        if self._config.yolo:
            return None
        command = ["sandbox", *self._permissions(workspace), "-P", "review", "--", "git", "--version"]
        with self._start(command, workspace) as process:
            process.output()
        return codex_failures.no_sandbox(process.stderr) if process.exit_code else None

    def inspect(self, workspace: Workspace) -> list[str]:
        """Check the version, and work out the switches that cut this installation off from the outside."""
        if self._switches is None:
            with (
                self._start(["--version"], workspace) as version,
                self._start([*_DISABLED, "mcp", "list", "--json"], workspace) as servers,
            ):
                self.version = _supported(version.output().decode(errors="replace") or version.stderr)
                listing = servers.output()
            try:
                names = [server.name for server in msgspec.json.decode(listing, type=list[_Server])]
            except msgspec.MsgspecError:
                raise codex_failures.classify(servers.stderr or "it cannot list its MCP servers", "") from None
            off = ",".join(f"{_toml(name)}={{enabled=false}}" for name in names)
            self._switches = [*_DISABLED, "-c", "notify=[]", "-c", f"mcp_servers={{{off}}}"]
            # Sub-agents' commands are not reported, and their instructions add 9 KB to every request.
            if self.version >= (0, 173):
                self._switches += ["-c", "agents.enabled=false"]
        return self._switches

    def _exec(self, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> list[str]:
        unconfined = ["--dangerously-bypass-approvals-and-sandbox"]
        command = ["exec", "--json", "-C", str(workspace.root), "--ignore-rules"]
        command += self._options(workspace, unconfined if self._config.yolo else self._permissions(workspace))
        if schema:
            path = workspace.scratch.with_name(f"{workspace.scratch.name}.schema.json")
            files.replace(path, msgspec.json.encode(schema))
            command += ["--output-schema", str(path)]
        return [*command, *(("resume", session.id) if session.id else ()), "-"]

    def _options(self, workspace: Workspace, permissions: list[str]) -> list[str]:
        config = self._config
        chosen = {
            "model": config.model,
            "model_reasoning_effort": config.effort,
            "service_tier": "fast" if config.fast_mode else "",
        }
        settings = [part for key, value in chosen.items() if value for part in ("-c", f"{key}={_toml(value)}")]
        return [*permissions, *self.inspect(workspace), *settings]

    def _permissions(self, workspace: Workspace) -> list[str]:
        profile = f'{{extends=":read-only",filesystem={{{_toml(str(workspace.scratch))}="write"}}}}'
        settings = ('approval_policy="never"', 'default_permissions="review"', f"permissions.review={profile}")
        return [part for each in settings for part in ("-c", each)]

    def _start(self, arguments: list[str], workspace: Workspace, timeout: int = _SHORT_SECONDS) -> Process:
        env = environment(workspace, without=("ANTHROPIC_", "CLAUDE"))
        return Process([self._program, *arguments], env, workspace, timeout)


def _supported(said: str) -> tuple[int, ...]:
    found = re.search(r"codex\S* (\d+)\.(\d+)\.(\d+)", said)
    if not found:
        raise ReviewError(f"`codex --version` gave no version: {said.strip()[:200]!r}.", _INSTALL)
    version = tuple(map(int, found.groups()))
    if version < MINIMUM:
        raise ReviewError(
            f"Codex {'.'.join(found.groups())} is too old: its read-only sandbox needs 0.142 or newer.", _INSTALL
        )
    return version


def _call(server: Process, method: str, params: object, first: bytes = b"") -> Any:
    server.send(first + msgspec.json.encode({"id": method, "method": method, "params": params}) + b"\n")
    for line in server.lines():
        with suppress(msgspec.MsgspecError):
            message = msgspec.json.decode(line, type=dict[str, Any])
            if message.get("id") == method:
                return message["result"]
    raise LookupError(f"no answer to {method}")


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
