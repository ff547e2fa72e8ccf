"""Claude Code as the reviewer."""

import re
import uuid
from typing import Any

import msgspec
from msgspec import Struct, field

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.record import ReviewerName
from codex_review.model.session import Session, Tokens
from codex_review.reviewers.log import log
from codex_review.reviewers.process import Process, environment
from codex_review.reviewers.protocol import RETRY, SessionLost, Turn, Workspace, find_program, is_session_id
from codex_review.text import one_line

_READ_ONLY = (
    *("--safe-mode", "--restricted", "--strict-mcp-config"),
    *("--tools", "Read,Grep,Glob,Bash", "--permission-mode", "dontAsk"),
)
# The other vendor's keys, and the session of the Claude that is the author.
_NOT_INHERITED = (
    *("OPENAI_", "CODEX_API_KEY", "CLAUDECODE", "CLAUDE_PID", "CLAUDE_ENV_FILE"),
    *("CLAUDE_CODE_SESSION_", "CLAUDE_CODE_MESSAGING_"),
)
_EFFORTS = {"none": "low", "minimal": "low", "ultra": "max"}


def find_claude(config: Config) -> str:
    return find_program(config.claude_bin, "Claude Code", "Install it, or set CLAUDE_BIN to its path.")


class _Block(Struct):
    type: str
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    content: Any = ""
    is_error: bool = False


class _Message(Struct):
    content: list[_Block] | str = ""


class _Event(Struct):
    type: str
    subtype: str = ""
    message: _Message | str = field(default_factory=_Message)
    is_error: bool = False
    result: str = ""
    errors: list[str] = []
    api_error_status: int | None = None
    structured_output: Any = None
    usage: dict[str, Any] = {}


class Claude:
    name: ReviewerName = "claude"
    abilities = (
        "You can read and search the repository and run read-only commands such as `git log`. "
        "Writing files and running the project's code are refused, so prove a finding by reading."
    )

    def __init__(self, config: Config) -> None:
        self._config = config
        self._program = find_claude(config)

    def open_session(self, briefing: str, workspace: Workspace) -> Session | None:
        # Claude Code takes an id of our choosing with the first question, which then carries the briefing.
        return Session(str(uuid.uuid4()))

    def ask(self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace) -> Turn:
        if not is_session_id(session.id):
            session.id = str(uuid.uuid4())
        turn, stderr = self._run(prompt, schema, session, workspace, resume=session.briefed)
        if "is already in use" in stderr:  # A failed first attempt created it.
            turn, _ = self._run(prompt, schema, session, workspace, resume=True)
        return turn

    def sandbox_fault(self, workspace: Workspace) -> ReviewError | None:
        return None  # It checks permissions, and has no sandbox to start.

    def _run(
        self, prompt: str, schema: dict[str, Any] | None, session: Session, workspace: Workspace, resume: bool
    ) -> tuple[Turn, str]:
        config = self._config
        command = [self._program, "-p", "--verbose", "--output-format", "stream-json", *_READ_ONLY]
        command += ["--add-dir", str(workspace.cycle_directory), "--resume" if resume else "--session-id", session.id]
        command += ["--json-schema", msgspec.json.encode(schema).decode()] if schema else []
        command += ["--model", config.claude_model] if config.claude_model else []
        command += ["--effort", _EFFORTS.get(config.effort, config.effort)] if config.effort else []
        # By default it retries ten times, also a refused login, which takes minutes.
        env = {"CLAUDE_CODE_MAX_RETRIES": "4"} | environment(workspace, without=_NOT_INHERITED)
        listener = _Listener(Turn(session), workspace)
        log(workspace, "session", session.id)
        with Process(command, env, workspace, config.timeout) as process:
            process.send(prompt.encode(), last=True)
            workspace.activity("thinking")
            try:
                for line in process.lines():
                    listener.hear(line)
            except ReviewError as error:
                listener.turn.failure = error
        if not listener.finished and not listener.turn.failure:
            listener.turn.failure = _classify(process.stderr or f"it ended with code {process.exit_code}", None)
        return listener.turn, process.stderr


class _Listener:
    def __init__(self, turn: Turn, workspace: Workspace) -> None:
        self.turn = turn
        self.finished = False
        self._workspace = workspace
        self._calls: dict[str, str] = {}

    def hear(self, line: bytes) -> None:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.MsgspecError, ValueError):
            return
        if event.type == "result":
            self._result(event)
        elif event.subtype == "api_retry":
            self._workspace.activity("retrying after an error from the service")
        elif isinstance(event.message, _Message) and isinstance(event.message.content, list):
            for block in event.message.content:
                self._block(block)

    def _block(self, block: _Block) -> None:
        if block.type == "tool_use" and block.name != "StructuredOutput":
            what = block.input.get("file_path") or block.input.get("pattern")
            self._calls[block.id] = call = str(block.input.get("command") or f"{block.name} {what}")
            self._workspace.activity(f"reading {what}" if block.name == "Read" else f"running {call}")
        elif block.type == "tool_result" and (call := self._calls.pop(block.tool_use_id, "")):
            output = block.content if isinstance(block.content, str) else ""
            failed = re.match(r"Exit code (\d+)", output) if block.is_error else None
            if block.is_error and not failed:
                log(self._workspace, "refused", call)
                return
            code = int(failed[1]) if failed else 0
            self.turn.ran(call, code, output)
            log(self._workspace, f"command (exit {code})", call)

    def _result(self, event: _Event) -> None:
        self.finished = True
        turn, usage = self.turn, event.usage
        cached = usage.get("cache_read_input_tokens", 0)
        fresh = usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0)
        turn.tokens = Tokens(fresh + cached, cached, usage.get("output_tokens", 0))
        if event.is_error:
            said = event.result or " ".join(event.errors) or event.subtype
            turn.failure = _classify(said, event.api_error_status)
            log(self._workspace, "error", said)
        else:
            structured = event.structured_output
            turn.reply = turn.answer = msgspec.json.encode(structured).decode() if structured else event.result


def _classify(said: str, status: int | None) -> ReviewError:
    quoted = f"Claude Code said: {one_line(said, 700)}"
    if re.search(r"No conversation found|[Pp]rompt is too long", said):
        return SessionLost(f"The Claude session is gone, or too full to go on. {quoted}", f"Please {RETRY}.")
    if status in (401, 403) or "/login" in said:
        cause, fix = ("Claude Code is not logged in, or its login was refused.", "Have the user log in to `claude`")
    elif status == 429:
        cause, fix = ("Claude's rate limit or usage limit is reached.", "Give up with `codex-review stop`, or wait")
    elif status == 404:
        cause, fix = "The service does not offer this model.", "Correct CODEX_CLAUDE_MODEL"
    elif status and status >= 500:
        cause, fix = "The model service has a fault or is overloaded.", "Wait a few minutes"
    else:
        cause, fix = "Claude Code failed.", "Run `codex-review doctor`"
    return ReviewError(f"{cause} {quoted}", f"{fix}, then {RETRY}.")
