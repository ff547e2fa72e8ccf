"""Putting prompts together from the Markdown files in `templates/`."""

import hashlib
import re
from pathlib import Path
from string import Template

from codex_review.text import clip

# Codex refuses a prompt over 1,048,576 characters, and a model reviews badly long before that.
WORK_BYTES = 300_000
CONTEXT_BYTES = 100_000


def template(name: str, **values: str) -> str:
    source = (Path(__file__).parent / "templates" / f"{name}.md").read_text(encoding="utf-8")
    return Template(source).substitute(values).strip()


def join(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part) + "\n"


def fenced(kind: str, text: str) -> str:
    """Material between markers that it cannot contain, since they derive from it."""
    mark = f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return f"<{mark}>\n{text}\n</{mark}>"


def fits(text: str, budget: int) -> bool:
    return len(text) <= budget and len(text.encode()) <= budget


def material(kind: str, text: str, saved: Path, budget: int) -> str:
    if fits(text, budget):
        return fenced(kind, text)
    return f"The {kind} is too long for this message ({len(text):,} characters). Read all of it in {saved}"


def focuses(phase: str) -> dict[str, str]:
    found = re.findall(r"^# (\w+): (\S+)\n(.+?)(?=\n\n|\Z)", template("focus"), re.MULTILINE | re.DOTALL)
    return {name: text for group, name, text in found if group == phase}


def within(rows: list[str], characters: int) -> str:
    """All the rows, with the longest ones cut if they do not fit together."""
    room = max(map(len, rows), default=0)
    while room > 100 and sum(min(len(row), room) for row in rows) > characters:
        room = room * 3 // 4
    return "\n".join(clip(row, room) for row in rows)
