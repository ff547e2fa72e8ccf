"""The kinds of sandbox. Rounds, approvals and shared notes store a kind's description, so its words must stay."""

from typing import Literal

SandboxKind = Literal["loopback", "offline", "read-only", "unavailable", "none"]

DESCRIPTIONS: dict[SandboxKind, str] = {
    "loopback": "sandbox with a private loopback",
    "offline": "sandbox with no network",
    "read-only": "read-only sandbox with no lab",
    "unavailable": "no sandbox, so no commands",
    "none": "no sandbox (CODEX_YOLO)",
}
HIDES_NOTHING = f"{DESCRIPTIONS['read-only']}, in which secret files can be read"
WITHOUT_A_LAB = (DESCRIPTIONS["read-only"], DESCRIPTIONS["unavailable"], HIDES_NOTHING)
