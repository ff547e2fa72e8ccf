"""A hook of the reviewing Claude. It masks what Read and Grep return, since those tools start no command."""

import json
import sys
from pathlib import Path
from typing import Any

from codex_review.sandbox.output.masking import OutputMasker

_TEXT_KEYS = ("content", "source", "text")


def main(settings_file: Path) -> dict[str, object]:
    event = json.loads(sys.stdin.buffer.read())
    settings = json.loads(settings_file.read_bytes())
    masker = OutputMasker(settings["digests"], settings["root"])
    masker.read_files(event["tool_input"].get(key) or "" for key in ("file_path", "path"))
    masked = _masked(event["tool_response"], masker)
    return {"hookSpecificOutput": {"hookEventName": "PostToolUse", "updatedToolOutput": masked}}


def _masked(node: Any, masker: OutputMasker, key: str = "") -> Any:
    """Claude Code ignores a replacement that has another shape."""
    if isinstance(node, dict):
        return {name: _masked(value, masker, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_masked(value, masker, key) for value in node]
    if isinstance(node, str) and key in _TEXT_KEYS:
        return masker.mask(node)
    return node


if __name__ == "__main__":
    try:
        print(json.dumps(main(Path(sys.argv[1]))))
    except Exception:  # After any other answer, Claude Code would send the output as it is.
        print(json.dumps({"continue": False, "stopReason": "The output could not be masked."}))
