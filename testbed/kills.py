"""SIGKILL at each write of a command, in turn."""

import shutil
import signal
from itertools import count

# Every file of ours gets its content under a temporary name, so only a rename or a removal changes what is stored.
_KILLER = """
import os, signal, sys

left = int(os.environ.pop("KILL_AT_WRITE", "-1"))
places = tuple(os.environ.pop("KILL_UNDER", "?").split(os.pathsep))


def watch(event, args):
    global left
    if event in ("os.rename", "os.remove") and str(args[0]).startswith(places) and os.path.lexists(args[0]):
        if "holder.json" not in str(args[0]):
            left -= 1
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(watch)
"""


def killed_at_each_write(machine, *args, before=lambda: None):
    """Run `codex-review` with `args`, each time on the repository as it is now, and kill it one write later.

    Yields after each run whether it was killed. The last run is the one that finished.
    """
    saved, killer = machine.root / "before-the-kill", machine.root / "killer"
    shutil.copytree(machine.repo, saved, symlinks=True)
    machine.write(killer / "sitecustomize.py", _KILLER)
    places = f"{machine.repo}/.codex-review:{machine.repo}/.git/codex-review"
    for write in count(1):
        before()
        done = machine.review(*args, env={"PYTHONPATH": str(killer), "KILL_AT_WRITE": str(write), "KILL_UNDER": places})
        was_killed = done.code == -signal.SIGKILL
        if not was_killed:
            done.ok()
        yield was_killed
        if not was_killed:
            return
        shutil.rmtree(machine.repo)
        shutil.copytree(saved, machine.repo, symlinks=True)
