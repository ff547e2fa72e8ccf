"""Following the events of `claude -p --output-format stream-json`."""

import re
from typing import Any

import msgspec
from msgspec import Struct, field

from codex_review.model.session import Tokens
from codex_review.reviewers.claude.failures import classify
from codex_review.reviewers.protocol import Turn
from codex_review.sandbox.log import log, show
from codex_review.sandbox.workspace import Workspace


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
    model: str = ""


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


class Listener:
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
            show(self._workspace, "retrying after an error from the service")
        elif isinstance(event.message, _Message) and isinstance(event.message.content, list):
            if event.message.model and not event.message.model.startswith("<"):  # Its own notices say "<synthetic>".
                self.turn.model = event.message.model
            for block in event.message.content:
                self._block(block)

    def _block(self, block: _Block) -> None:
        if block.type == "tool_use" and block.name != "StructuredOutput":
            what = block.input.get("file_path") or block.input.get("pattern")
            self._calls[block.id] = call = str(block.input.get("command") or f"{block.name} {what}")
            show(self._workspace, f"reading {what}" if block.name == "Read" else f"running {call}")
        elif block.type == "tool_result" and (call := self._calls.pop(block.tool_use_id, "")):
            self._finished(call, block)

    def _finished(self, call: str, result: _Block) -> None:
        if not result.is_error:
            self.turn.has_read = True
            log(self._workspace, "command (exit 0)", call)
        elif failed := re.match(r"Exit code (\d+)", str(result.content)):
            log(self._workspace, f"command (exit {failed[1]})", call)
        else:
            log(self._workspace, "refused", call)

    def _result(self, event: _Event) -> None:
        self.finished = True
        turn, usage = self.turn, event.usage
        cached = usage.get("cache_read_input_tokens", 0)
        fresh = usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0)
        turn.tokens = Tokens(fresh + cached, cached, usage.get("output_tokens", 0))
        if event.is_error:
            said = event.result or " ".join(event.errors) or event.subtype
            turn.failure = classify(self._workspace.mask(said), event.api_error_status)
            log(self._workspace, "error", said)
        else:
            structured = event.structured_output
            turn.reply = turn.answer = msgspec.json.encode(structured).decode() if structured else event.result
