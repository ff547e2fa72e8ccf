"""Putting a recording back on disk."""

import base64
import json
from pathlib import Path

RECORDINGS = Path(__file__).parent


def names(folder):
    return sorted(path.stem for path in (RECORDINGS / folder).glob("*.json"))


def restore(project, name, folder="format1"):
    """Fill an empty project with the recording, and return what the release printed there."""
    text = (RECORDINGS / folder / f"{name}.json").read_text(encoding="utf-8")
    recording = json.loads(text.replace("/tmp/fixture", str(project.root)))
    project.git("init", "--quiet")
    project.git("fast-import", "--quiet", stdin="".join(recording["commits"]).encode())
    for path, content in recording["files"].items():
        if isinstance(content, str):
            project.write(path, base64.b64decode(content))
        else:
            project.write(path, "".join(content))
    project.git("read-tree", "HEAD")
    printed = recording["printed"]
    return {command: json.loads(said) if isinstance(said, str) else said for command, said in printed.items()}
