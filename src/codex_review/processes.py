"""Ending a process tree, and telling a process from a later one with the same id."""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

GRACE_SECONDS = 0.3


def start_time(pid: int) -> float:
    """Counted from boot, so that setting the clock does not change it."""
    with suppress(psutil.Error):
        return psutil.Process(pid).create_time() - psutil.boot_time()
    return 0


def end_if_same(pid: int, started: float) -> None:
    if started and abs(start_time(pid) - started) < 0.005:
        end_tree(pid)


def end_tree(pid: int) -> None:
    """Ask the process and everything under it to stop, then insist."""
    tree = _tree(pid)
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(is_alive, tree)) and time.monotonic() < deadline:
        time.sleep(0.01)
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
    end_group(pid)


def end_group(leader: int) -> None:
    """Reaches children whose parent has died, such as Codex itself under its npm launcher."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def is_connected(pid: int) -> bool:
    """Whether the tree holds an open network connection."""
    for process in _tree(pid):
        with suppress(psutil.Error):
            if any(each.status == psutil.CONN_ESTABLISHED for each in process.net_connections("tcp")):
                return True
    return False


def _tree(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        return [top, *top.children(recursive=True)]
    return []


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
