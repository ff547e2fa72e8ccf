"""How much memory the tool itself takes."""

import threading
from contextlib import suppress
from pathlib import Path

import psutil


def peak_megabytes(machine, *args, with_git=False):
    """Run `codex-review`, reading the kernel's high-water mark until it ends. The reviewer is not counted."""
    process, finished, peaks = machine.start("codex-review", *args), threading.Event(), []

    def watch():
        while not finished.wait(0.002):
            with suppress(psutil.Error, OSError, IndexError):
                children = psutil.Process(process.pid).children() if with_git else []
                for pid in (process.pid, *(child.pid for child in children if child.name() == "git")):
                    peaks.append(int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]))

    threading.Thread(target=watch, daemon=True).start()
    done = machine.finish(process, timeout=600)
    finished.set()
    return done, max(peaks) / 1024
