"""Wrappers that start Xcode's tools directly. Its whole folder on the PATH would shadow Homebrew's Python."""

import shlex
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from codex_review.sandbox.environment import write_script

_SECONDS = 30


def write_wrappers(names: Sequence[str], folder: Path, xcrun: str = "/usr/bin/xcrun") -> None:
    """`xcrun` is asked outside the sandbox, where it can write its cache."""
    # Its launcher tells the compiler where the system's headers are.
    sdk = _ask(xcrun, "--show-sdk-path")
    settings = f'[ -n "$SDKROOT" ] || export SDKROOT={shlex.quote(sdk)}\n' if sdk else ""
    for name in names:
        if program := _ask(xcrun, "--find", name):
            write_script(folder / name, f'{settings}exec {shlex.quote(program)} "$@"')


def _ask(*command: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=_SECONDS).stdout.strip()
    return ""
