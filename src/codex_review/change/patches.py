"""Masking one file's patch, and giving it line numbers."""

from collections.abc import Mapping

from codex_review.git.hunks import HEADER, Line, lines_of

NUMBER_EVERY = 20


def masked(patch: str, old: Mapping[int, str], new: Mapping[int, str]) -> tuple[str, list[Line]]:
    """The patch with each file's masked lines put in, and those lines."""
    lines, changed = list(lines_of(patch)), []
    for line in lines:
        if hunk := HEADER.match(line.text):
            line.text = hunk[0]  # Git adds the start of an earlier line, which may be half of a secret.
        elif line.new in new or line.old in old:
            line.text = line.text[0] + (new[line.new] if line.new in new else old[line.old])
            changed.append(line)
    return "".join(f"{line.text}\n" for line in lines), changed


def numbered(patch: str) -> str:
    """The patch for a prompt. Models miscount in a long hunk, so `@@ line N` stands before every 20th line of one."""
    texts = []
    since_number = 0
    for line in lines_of(patch):
        if line.text.startswith("index "):
            continue
        if line.text.startswith("@@"):
            since_number = 0
        elif line.new:
            if since_number == NUMBER_EVERY:
                texts.append(f"@@ line {line.new}")
                since_number = 0
            since_number += 1
        texts.append(line.text)
    return "\n".join(texts) + "\n"
