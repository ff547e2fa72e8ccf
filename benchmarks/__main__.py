"""Prints the tables of docs/performance.md. Name sections to run only those."""

import platform
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks import branch, commands, cycle, lab, overhead, workload
from benchmarks.timing import heading
from testbed.installing import build_wheel, install
from testbed.machine import Machine

SECTIONS = {
    "cycle": cycle.report,
    "start-up": overhead.start_up,
    "large": overhead.large_repository,
    "lab": lab.report,
    "branch": branch.report,
    "memory": overhead.memory,
    "interrupt": overhead.interrupt,
    "commands": commands.report,
}

if unknown := set(sys.argv[1:]) - SECTIONS.keys():
    sys.exit(f"There is no section {', '.join(unknown)}. Choose from: {', '.join(SECTIONS)}.")
with ExitStack() as stack:
    root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="codex-review-bench-")))
    installed = install("uv", build_wheel(root), root)

    def new_machine(files):
        machine = stack.enter_context(Machine(tempfile.mkdtemp(dir=root), installed))
        workload.fill(machine, files)
        return machine

    print("The model is scripted: these figures measure the protocol and the tool, not review quality.")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {psutil.cpu_count()} cores")
    heading("Measure", "Measured", "Result", "At most", "Target")
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name](new_machine)
