"""Following the events of `codex exec --json`."""

import re
import shlex
import time

import msgspec
from msgspec import Struct, field

from codex_review import processes
from codex_review.model.session import Tokens
from codex_review.reviewers.codex import failures, rollout
from codex_review.reviewers.protocol import Turn
from codex_review.sandbox.log import log, show
from codex_review.sandbox.profile import not_confined
from codex_review.sandbox.workspace import Workspace


class _Item(Struct):
    type: str = ""
    text: str = ""
    phase: str | None = None
    message: str = ""
    command: str = ""
    exit_code: int | None = None


class _Usage(Struct):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0


class _Event(Struct):
    type: str
    thread_id: str = ""
    message: str = ""
    item: _Item = field(default_factory=_Item)
    error: _Item = field(default_factory=_Item)
    usage: _Usage = field(default_factory=_Usage)


_DECODER = msgspec.json.Decoder(_Event)


class Listener:
    """Fills in a turn from its events."""

    def __init__(self, turn: Turn, workspace: Workspace, reconnect_timeout: int) -> None:
        self.completed = False
        self.error = ""
        self._turn = turn
        self._workspace = workspace
        self._reconnect_timeout = reconnect_timeout
        self._offline_since: float | None = None
        self._messages: list[_Item] = []

    def hear(self, line: bytes, pid: int) -> None:
        try:
            event = _DECODER.decode(line)
        except (msgspec.MsgspecError, ValueError):
            # No event says that the network is back, and a reviewer may then think for minutes in silence.
            if self._offline_too_long() and not processes.is_connected(pid):
                raise failures.unreachable(self._reconnect_timeout, self.error) from None
            return
        if "waiting for network" not in event.message:
            self._offline_since = None
        elif self._offline_too_long():
            raise failures.unreachable(self._reconnect_timeout, self._workspace.mask(event.message))
        else:
            self._offline_since = self._offline_since or time.monotonic()
        self._handle(event)

    def finish(self) -> None:
        """The answer is the last message that is not commentary. After a failure it must be marked final."""
        turn = self._turn
        if turn.session.id and not turn.model:
            turn.model = rollout.model(turn.session.id)
        unmarked = any(message.phase is None for message in self._messages)
        recorded = rollout.phases(turn.session.id) if unmarked else {}
        for message in self._messages:
            phase = message.phase or recorded.get(message.text)
            turn.reply = message.text
            if phase == "final_answer" or (self.completed and phase != "commentary"):
                turn.answer = message.text

    def _offline_too_long(self) -> bool:
        since = self._offline_since
        return since is not None and time.monotonic() - since >= self._reconnect_timeout

    def _handle(self, event: _Event) -> None:
        if event.type == "thread.started":
            self._started(event.thread_id)
        elif event.type == "turn.started":
            show(self._workspace, "thinking")
        elif event.type == "item.started" and event.item.command:
            show(self._workspace, f"running {_unwrapped(event.item.command)}")
        elif event.type == "item.completed":
            self._item(event.item)
        elif event.type == "turn.completed":
            self._completed(event.usage)
        elif event.type in ("error", "turn.failed"):
            self.error = self._workspace.mask(event.message or event.error.message)
            log(self._workspace, event.type, self.error)
            show(self._workspace, self.error)

    def _started(self, thread: str) -> None:
        session = self._turn.session
        if session.id and session.id.lower() != thread.lower():
            raise failures.unknown_session(session.id)
        session.id = session.id or thread
        log(self._workspace, "session", thread)

    def _item(self, item: _Item) -> None:
        if item.type == "agent_message":
            self._messages = [*self._messages[-19:], item]
            log(self._workspace, "message", f"{len(item.text):,} characters")
        elif item.type == "command_execution":
            command = _unwrapped(item.command)
            self._turn.has_read |= item.exit_code == 0
            log(self._workspace, f"command (exit {item.exit_code})", command)
            show(self._workspace, f"thinking, after {command}")
        elif item.type == "error":
            self._warning(item.message)

    def _warning(self, message: str) -> None:
        log(self._workspace, "warning", message)
        if "`permission_profile` is disallowed" in message:
            raise not_confined("get an administrator's permission profile in place of ours")
        if "Code Mode is unavailable" in message:
            raise failures.no_code_mode(self._workspace.mask(message))
        if rerouted := re.match(r"model rerouted: \S+ -> (\S+)", message):
            self._turn.model = rerouted[1]

    def _completed(self, usage: _Usage) -> None:
        self.completed = True
        session = self._turn.session
        # Codex reports the session's running total.
        total = Tokens(usage.input_tokens, usage.cached_input_tokens, usage.output_tokens)
        self._turn.tokens, session.total = total.since(session.total or Tokens()), total
        log(self._workspace, "completed", str(self._turn.tokens))


def _unwrapped(command: str) -> str:
    """`bash -lc 'git diff'` as the model wrote it: `git diff`."""
    try:
        words = shlex.split(command[:20_000])
    except ValueError:
        return command
    return words[-1] if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command") else command
