"""Checking what a finding says about its place and its proof."""

import copy
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from codex_review.change import kinds
from codex_review.change.subject import Subject
from codex_review.model.record import Finding, Phase, Proof
from codex_review.prompts.answer import Claim
from codex_review.reviewers.protocol import Command
from codex_review.store.reading import read_text
from codex_review.text import clip


def checked_finding(claim: Claim, phase: Phase, root: Path, subject: Subject, commands: Sequence[Command]) -> Finding:
    finding = Finding(phase=phase, **asdict(claim))
    finding.line = claim.line if claim.line and 0 < claim.line < 2**31 else None
    finding.file = posixpath.normpath(claim.file).removeprefix(f"{root.as_posix()}/") if claim.file else None
    if finding.file:
        _check_place(finding, finding.quote, subject.cited(finding.file))
        finding.quote = (
            kinds.mask_keys(claim.quote) if claim.quote and not kinds.has_secret_name(finding.file) else None
        )
    finding.ran = _proof(claim.proof, commands, root)
    return finding


def follow(finding: Finding, subject: Subject) -> None:
    """Keep an open finding on its code when the lines around it move."""
    if finding.file and finding.code:
        moved = copy.copy(finding)
        _check_place(moved, finding.code, subject.cited(finding.file))
        finding.line = moved.line


def _check_place(finding: Finding, quote: str | None, text: str | bool) -> None:
    if isinstance(text, bool):
        finding.place = "unchecked" if text else "not found"
        return
    lines = text.removesuffix("\n").split("\n")
    quoted = [_squeezed(line) for line in (quote or "").split("\n") if line.strip()]
    if quoted:
        whole = _squeezed(text)
        is_there = all(part in whole for part in quoted)
        matches = [n for n, line in enumerate(lines, 1) if is_there and quoted[0] in _squeezed(line)]
    elif finding.line:
        matches = [finding.line] if finding.line <= len(lines) else []
    else:
        finding.place = "confirmed"
        return
    if not matches:
        finding.place = "not found"
        return
    nearest = min(matches, key=lambda number: abs(number - (finding.line or 0)))
    finding.place = "corrected" if finding.line not in (None, nearest) else "confirmed"
    finding.line = nearest
    shown = lines[nearest - 1 : nearest - 1 + min(max(len(quoted), 1), 5)]
    finding.code = kinds.mask_keys("\n".join(clip(line.rstrip(), 300) for line in shown))


def _proof(named: str | None, commands: Sequence[Command], root: Path) -> Proof | None:
    """Only the very command earns the mark: its exit code says nothing about a part of it."""
    wanted = _squeezed(named or "").strip("`")
    for command in reversed(commands):
        if wanted and _squeezed(command.text) == wanted:
            return Proof(command.exit_code, "" if _may_show_secrets(command, root) else kinds.mask_keys(command.output))
    return None


def _may_show_secrets(command: Command, root: Path) -> bool:
    """It names a file of secrets, or `grep -r` does in its output, or it printed a credential from one."""
    named = re.split(r"""[\s'"<>|;()=]+""", command.text) + re.findall(r"(?m)^([^\s:]+):", command.output)
    if any(map(kinds.has_secret_name, named)):
        return True
    files = (path for path in root.iterdir() if kinds.has_secret_name(path.name) and path.is_file())
    texts = (read_text(path) or "" for path in files if path.stat().st_size <= kinds.LARGE_BYTES)
    settings = (pair for text in texts for pair in re.findall(r"""(\w{1,100}) ?=["' ]*([^\s"']{4,})""", text))
    return any(
        value in command.output
        for name, value in settings
        if len(value) >= 16 or re.search(r"(?i)key|token|secret|pass|pwd", name)
    )


def _squeezed(text: str) -> str:
    return " ".join(text.split())
