"""A hook of the reviewing Claude. It masks what Read and Grep return, since those tools start no command."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from codex_review.sandbox.output.masking import OutputMasker

_TEXT_KEYS = ("content", "source", "text")


def main(settings_file: Path) -> dict[str, object]:
    event = json.loads(sys.stdin.buffer.read())
    try:
        settings = json.loads(settings_file.read_bytes())
        masker = OutputMasker(settings["digests"], settings["root"])
        masker.read_files(event["tool_input"].get(key) or "" for key in ("file_path", "path"))
        output = _with_texts(event["tool_response"], masker.mask)
    except Exception:  # After a hook that fails, Claude Code would send the output as it is.
        output = _with_texts(event["tool_response"], lambda _: "This could not be masked, so it is not shown.")
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": output}}


def _with_texts(node: Any, change: Callable[[str], str], key: str = "") -> Any:
    """Claude Code ignores a replacement that has another shape."""
    if isinstance(node, dict):
        return {name: _with_texts(value, change, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_with_texts(value, change, key) for value in node]
    if isinstance(node, str) and key in _TEXT_KEYS:
        return change(node)
    return node


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]))))
