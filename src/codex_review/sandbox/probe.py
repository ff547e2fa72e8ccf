"""Finding out, by trying it, which sandbox Codex really gives on this machine."""

import os
import select
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from codex_review import platforms
from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.sandbox import installation
from codex_review.sandbox.environment import write_private_file
from codex_review.sandbox.hidden import denied_globs, find_access
from codex_review.sandbox.home import read_paths
from codex_review.sandbox.log import log
from codex_review.sandbox.profile import BUILT_IN, CodexSandbox
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace
from codex_review.text import one_line

_SCRIPT = Path(__file__).with_name("probe_script.py")
_LEAKS = {"write-repository": "be able to write to the repository", "reach-host": "be able to reach the network"}
_NEEDED = {"loopback": {"write-scratch", "serve"}, "offline": {"write-scratch"}}


def probe(config: Config, workspace: Workspace) -> CodexSandbox:
    """The best sandbox that holds. It is an error if commands run, but could change the repository or get out."""
    sandbox = probe_for_proofs(config, workspace)
    if sandbox.leak and sandbox.fault:
        raise sandbox.fault
    return sandbox


def probe_for_proofs(config: Config, workspace: Workspace) -> CodexSandbox:
    """For a reviewer that can do without: a sandbox that does not hold is unavailable."""
    user = UserSettings()
    if config.yolo:
        return CodexSandbox("none", "", user)
    opened, denied = read_paths(config.read_paths), denied_globs(workspace.root, user)
    try:
        program = installation.find_codex(config)
    except ReviewError as missing:
        hidden = find_access(workspace, user, [], opened).hidden
        return CodexSandbox(
            "unavailable", "", user, hidden=hidden, opened=opened, denied=denied, obstacle=missing.cause
        )
    access = find_access(workspace, user, _parts_of(Path(program).resolve()), opened)
    profile = f"review-{os.urandom(8).hex()}"
    ours = CodexSandbox("offline", program, user, profile, access.hidden, access.readable, opened, denied)
    sandbox = _first_that_holds(ours, workspace)
    log(workspace, "sandbox", f"{sandbox.description}. {sandbox.obstacle}")
    return sandbox


def _parts_of(codex: Path) -> list[Path]:
    """Its helpers, and the bubblewrap and ripgrep that come with it."""
    return [codex.parent, *codex.parent.parent.glob("codex-*")]


def _first_that_holds(ours: CodexSandbox, workspace: Workspace) -> CodexSandbox:
    seen: set[str] = set()
    obstacle = ""
    for candidate in candidates(ours):
        # The built-in profile hides nothing. It is for where ours is overruled, not for where ours fails to start.
        if candidate.profile == BUILT_IN and obstacle:
            break
        seen, obstacle = _try(candidate, workspace)
        if not obstacle and _holds(candidate, seen):
            return candidate
    for name, leak in _LEAKS.items():
        if name in seen:
            return replace(ours, kind="unavailable", obstacle=f"A command in it would {leak}.", leak=leak)
    if not platforms.takes_profiles(ours.user.windows_sandbox):
        ours = replace(ours, profile=BUILT_IN)
    return replace(ours, kind="unavailable", obstacle=obstacle)


def candidates(ours: CodexSandbox, system: str = sys.platform) -> Iterator[CodexSandbox]:
    if platforms.takes_profiles(ours.user.windows_sandbox):
        if platforms.has_private_loopback(system) and not ours.user.opens_proxy:
            yield replace(ours, kind="loopback")
        yield replace(ours, kind="offline")
        yield replace(ours, kind="read-only")
    yield replace(ours, kind="read-only", profile=BUILT_IN)


def _holds(candidate: CodexSandbox, seen: set[str]) -> bool:
    forbidden = set(_LEAKS)
    if candidate.profile != BUILT_IN:
        forbidden.add("read-hidden")
    return forbidden.isdisjoint(seen) and seen.issuperset(_NEEDED.get(candidate.kind, ()))


def _try(candidate: CodexSandbox, workspace: Workspace) -> tuple[set[str], str]:
    """What a command was able to do, and why it did not run, if it did not."""
    canary = write_private_file(workspace, "canary", "This file is hidden from the probe.\n")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        arguments = map(str, (_SCRIPT, workspace.root, workspace.scratch, canary, listener.getsockname()[1]))
        command = candidate.bare_command([sys.executable, "-I", "-S", *arguments], workspace.root, workspace)
        with installation.start(command, workspace) as process:
            seen = set(process.output().decode(errors="replace").split())
        if select.select([listener], [], [], 0)[0]:
            seen.add("reach-host")
    if "finished" in seen:
        return seen, ""
    return seen, one_line(workspace.mask(process.stderr)) or f"it ended with code {process.exit_code}"
