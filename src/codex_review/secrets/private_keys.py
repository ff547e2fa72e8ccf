"""The bodies of private keys, however source wraps their lines, and also where the markers are cut off."""

import re
from binascii import a2b_base64
from collections.abc import Iterator

from codex_review.secrets.randomness import is_random, looks_generated
from codex_review.secrets.syntax import REACH, Span, line_after, line_before

_LONG_RUN = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}+={0,2}"
_GAP = r"""(?:[-+\s"',]|\\n)"""
_NARROW_LINES = rf"(?:{_GAP}++[A-Za-z0-9/][A-Za-z0-9+/]{{7,39}}+=*+){{1,400}}+"
_NARROW_BODY = rf"PRIVATE KEY-----({_NARROW_LINES}(?:{_GAP}++(?!END )[A-Za-z0-9+/]{{1,7}}+=*+)?){_GAP}++END "
_PRIVATE = r"PRIVATE KEY|OpenVPN Static key"
_LINE_WIDTHS = (64, 70)
# PKCS #1, PKCS #8 and SEC 1 start with a sequence and a version. The others: encrypted PKCS #8, PKCS #12, OpenSSH.
_KEY_START = (
    rb"(?s)\x30(?:[\x20-\x7f]|\x81.|\x82..)(?:\x02\x01[\x00\x01\x03][\x02\x04\x30]|\x30.{1,2}\x06\x09.{7}\x05\x0d)"
    rb"|openssh-key-v1"
)
_OTHER_START = rb"\x30\x82|\x89PNG|\xff\xd8\xff|GIF8|PK\x03\x04|\x1f\x8b|%PDF|RIFF|wOF|\0asm|\0\0\0|[\t-~]{24}"


def private_key_spans(text: str) -> Iterator[Span]:
    for block in _blocks(text):
        if _is_key(text, block):
            yield from block
            yield from _last_line(text, block[-1][1])
    if "PRIVATE KEY" in text:
        # Lines too short for a block: a key that is wrapped narrowly, or that an excerpt cut.
        for body in re.finditer(_NARROW_BODY, text):
            for run in re.finditer(r"(?<!\\)[A-Za-z0-9][A-Za-z0-9+/]{3,}=*|(?<=\\n)[A-Za-z0-9+/]{4,}=*", body[1]):
                yield body.start(1) + run.start(), body.start(1) + run.end()


def _blocks(text: str) -> Iterator[list[Span]]:
    """Long runs of base64 that follow each other line by line."""
    block: list[Span] = []
    for match in re.finditer(_LONG_RUN, text):
        start, end = match.span()
        if text[start - 1 : start + 1] == "\\n":
            start += 1
        elif text[start - 1 : start + 1] == "\\x":
            start += 3
        if not is_random(text[start:end]) and not (block and end - start == block[-1][1] - block[-1][0]):
            continue
        if block and not _continues(text[block[-1][1] : start]):
            yield block
            block = []
        block.append((start, end))
    if block:
        yield block


def _continues(gap: str) -> bool:
    return len(gap) <= 100 and gap.count("\n") <= 1 and "-----" not in gap


def _is_key(text: str, block: list[Span]) -> bool:
    start, end = block[0][0], block[-1][1]
    if "Private-Lines" in text[max(0, start - 30) : start]:
        return True
    marker = _marker_before(text, start) or _marker_after(text, end)
    if marker:
        return re.search(_PRIVATE, marker) is not None
    first = text[start : block[0][1]].strip("+=")
    data = a2b_base64(first[:48].ljust(48, "A"))
    if re.match(_KEY_START, data):
        return True
    # A whole PEM file, encoded once more: kubeconfig, Kubernetes secrets, CI variables.
    if data.startswith(b"-----BEGIN "):
        return b"PRIVATE" in data or b"EC PARAMETERS" in data
    return not re.match(_OTHER_START, data) and _is_middle_of_key(text, block)


def _marker_before(text: str, start: int) -> str:
    """The BEGIN marker that the place follows, with at most a few headers between them."""
    _, found, rest = text[max(0, start - REACH) : start].rpartition("BEGIN ")
    label, dashes, between = rest.partition("----")
    if not found or not dashes or "END " in between or between.count("\n") > 4:
        return ""
    return label


def _marker_after(text: str, end: int) -> str:
    between, found, rest = text[end : end + REACH].partition("-END ")
    if not found or "BEGIN " in between or between.count("\n") > 3:
        return ""
    return rest.partition("-")[0]


def _is_middle_of_key(text: str, block: list[Span]) -> bool:
    """Random lines as wide as a key's. One alone must stand bare, or in the header of a hunk: else it is a constant."""
    full = [(start, end) for start, end in block if _is_key_line(text, start, end)]
    if len(full) != 1:
        return len(full) >= max(2, len(block) - 1)
    start, end = full[0]
    before = line_before(text, start)
    is_bare = re.fullmatch(r"[-+\s]*|@@ .* @@ |(?:\S+[:-])?\s*\d+[:\s-]\s*", before) is not None
    return is_bare and not line_after(text, end).strip()


def _is_key_line(text: str, start: int, end: int) -> bool:
    line = text[start:end]
    if len(line) not in _LINE_WIDTHS and len(line.removeprefix("+")) not in _LINE_WIDTHS:
        return False
    is_hash = line in (line.lower(), line.upper()) or re.search(
        r"(?i)sha-?\d+\W{1,4}$", text[max(0, start - 12) : start]
    )
    return not is_hash and looks_generated(line)


def _last_line(text: str, end: int) -> Iterator[Span]:
    """A key's last line is too short to be recognised alone."""
    if text[end - 1] == "=":
        return
    following = "\n".join(text[end : end + REACH].split("\n")[:2]).partition("-----")[0]
    is_before_marker = bool(_marker_after(text, end))
    for match in re.finditer(r"""(?<![\w/\\.$])[A-Za-z0-9/][A-Za-z0-9+/]++=*+(?=["'`\\\s]|$)""", following):
        run = match[0]
        is_padded = run.endswith("=") and len(run) % 2 == 0
        is_mixed = run not in (run.lower(), run.upper(), run.title()) and is_random(run)
        if (is_padded and (is_before_marker or is_mixed)) or (is_mixed and (is_before_marker or len(run) >= 8)):
            yield end + match.start(), end + match.end()
