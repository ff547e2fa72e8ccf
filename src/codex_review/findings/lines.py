"""A file's lines as a finding keeps them, and comparing those with the file later."""

import re

from codex_review.secrets.values import MASK
from codex_review.text import clip

_LINE_CHARACTERS = 300


def split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def kept(lines: list[str]) -> str:
    return "\n".join(clip(line.rstrip(), _LINE_CHARACTERS) for line in lines)


def is_same(kept_line: str, line: str) -> bool:
    """Apart from white space, and from what the kept line has masked or cut."""
    wanted, found = "".join(kept_line.split()), "".join(line.split())
    if MASK not in kept_line and not wanted.endswith("…"):
        return wanted == found
    parts = ("".join(part.split()) for part in kept_line.replace("…", MASK).split(MASK))
    return bool(re.fullmatch(".*".join(map(re.escape, parts)), found))


def telling_part(kept_lines: str) -> str:
    """What to search for, to find them in other files."""
    return max((line.strip().removesuffix("…") for line in kept_lines.replace(MASK, "\n").split("\n")), key=len)
