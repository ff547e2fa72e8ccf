"""Creating a session through `codex app-server`, which needs no model request."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from codex_review import __version__
from codex_review.sandbox.process import Process


def create_thread(server: Process, folder: Path, first_message: str) -> str:
    _call(server, "initialize", {"clientInfo": {"name": "codex-review", "version": __version__}})
    started = _call(server, "thread/start", {"cwd": str(folder)}, first=b'{"method":"initialized"}\n')
    thread: str = started["thread"]["id"]
    message = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": first_message}]}
    _call(server, "thread/inject_items", {"threadId": thread, "items": [message]})
    server.output()
    return thread


def _call(server: Process, method: str, params: object, first: bytes = b"") -> Any:
    server.send(first + msgspec.json.encode({"id": method, "method": method, "params": params}) + b"\n")
    for line in server.lines():
        with suppress(msgspec.MsgspecError):
            message = msgspec.json.decode(line, type=dict[str, Any])
            if message.get("id") == method:
                return message["result"]
    raise LookupError(f"no answer to {method}")
