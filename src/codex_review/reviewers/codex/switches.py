"""The settings that cut a Codex installation off from everything but the review."""

import re
from collections.abc import Iterable

import msgspec

from codex_review.errors import ReviewError
from codex_review.reviewers.codex import failures
from codex_review.sandbox.installation import INSTALL
from codex_review.sandbox.process import Process
from codex_review.sandbox.workspace import Workspace

MINIMUM = (0, 142)

# These run outside the sandbox, or reach services in the user's name.
NO_EXTENSIONS: dict[str, object] = {
    "features.hooks": False,
    "features.apps": False,
    "features.plugins": False,
    "notify": [],
}
_ALWAYS: dict[str, object] = {
    "web_search": "disabled",
    "features.memories": False,
    # AGENTS.md and skills come from the working tree, which the change under review can edit.
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    # The user's profile scripts would bring back the credentials that commands must not get, and reset PATH.
    "allow_login_shell": False,
    "features.shell_snapshot": False,
    # It says that the working directory is writable.
    "include_permissions_instructions": False,
    # Each tool adds to every request.
    "features.goals": False,
    "features.image_generation": False,
    "features.multi_agent": False,
    "features.tool_suggest": False,
    "tools.experimental_request_user_input.enabled": False,
}
# Codex stops at a key that it does not know.
_SINCE_0_160_1: dict[str, object] = {
    "agents.enabled": False,
    "features.view_image": False,
    "features.sleep_tool": False,
    "tools.update_plan.enabled": False,
}


class _Server(msgspec.Struct):
    name: str


def without_servers(names: Iterable[str]) -> dict[str, object]:
    return {"mcp_servers": {name: {"enabled": False} for name in names}}


def for_installation(version: tuple[int, ...], servers: Process, workspace: Workspace) -> dict[str, object]:
    """`servers` is a running `codex mcp list --json`: each has to be turned off by its name."""
    try:
        listed = msgspec.json.decode(servers.output(), type=list[_Server])
    except msgspec.MsgspecError:
        raise failures.classify(workspace.mask(servers.stderr) or "it cannot list its MCP servers", "") from None
    switches = NO_EXTENSIONS | _ALWAYS | without_servers(server.name for server in listed)
    if version >= (0, 160, 1):
        return switches | _SINCE_0_160_1
    return switches


def supported_version(process: Process, workspace: Workspace) -> tuple[int, ...]:
    said = process.output().decode(errors="replace") or process.stderr
    found = re.search(r"codex\S* (\d+)\.(\d+)\.(\d+)", said)
    if not found:
        raise ReviewError(f"`codex --version` gave no version: {workspace.mask(said).strip()[:200]!r}.", INSTALL)
    version = tuple(map(int, found.groups()))
    if version < MINIMUM:
        raise ReviewError(
            f"Codex {'.'.join(found.groups())} is too old: its read-only sandbox needs 0.142 or newer.", INSTALL
        )
    return version
