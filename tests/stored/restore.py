"""Putting a recording of format1/ back on disk."""

import base64
import json
from pathlib import Path

RECORDINGS = Path(__file__).parent / "format1"
NAMES = sorted(path.stem for path in RECORDINGS.glob("*.json"))


def restore(project, name):
    """Fill an empty project with the recording, and return what the release printed there."""
    text = (RECORDINGS / f"{name}.json").read_text(encoding="utf-8")
    recording = json.loads(text.replace("/tmp/fixture", str(project.root)))
    project.git("init", "--quiet")
    project.git("fast-import", "--quiet", stdin="".join(recording["commits"]).encode())
    for path, content in recording["files"].items():
        if isinstance(content, str):
            project.write(path, base64.b64decode(content))
        else:
            project.write(path, "".join(content))
    project.git("read-tree", "HEAD")
    return recording["printed"]
