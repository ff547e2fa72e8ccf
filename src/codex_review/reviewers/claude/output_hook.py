"""A hook of the reviewing Claude. It masks what Read and Grep return, since those tools start no command."""

import json
import sys
from pathlib import Path
from typing import Any

from codex_review.sandbox.output.digests import Digests
from codex_review.sandbox.output.masking import mask_output

_TEXT_KEYS = ("content", "source", "text")


def main(settings: Path) -> dict[str, object]:
    event = json.loads(sys.stdin.buffer.read())
    digests = json.loads(settings.read_bytes())["digests"]
    masked = _masked(event["tool_response"], digests, event["tool_input"].get("file_path", ""))
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": masked}}


def _masked(node: Any, digests: Digests, path: str, key: str = "") -> Any:
    """Claude Code ignores a replacement that has another shape."""
    if isinstance(node, dict):
        return {name: _masked(value, digests, path, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_masked(value, digests, path, key) for value in node]
    if isinstance(node, str) and key in _TEXT_KEYS:
        return mask_output(node, digests, path)
    return node


if __name__ == "__main__":
    try:
        print(json.dumps(main(Path(sys.argv[1]))))
    except Exception:  # After any other answer, Claude Code would send the output as it is.
        print(json.dumps({"continue": False, "stopReason": "The output could not be masked."}))
