"""What a copy in the lab costs."""

import os
import shutil
import statistics
from pathlib import Path

from benchmarks.timing import ms, seconds, target
from codex_review.config import Config
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.lab.lab import Lab
from codex_review.lab.stock import stock_of

FILES = 50_000
REPEATS = 5


def report(new_machine):
    machine = new_machine(files=FILES)
    lab = Lab(find(machine.repo), machine.root / "lab", Config())
    nowhere = Path(os.devnull)
    workspace = lab.workspace("", nowhere, nowhere, print, print, str, "")
    command = shutil.which("lab", path=workspace.variables["PATH"])
    plain = machine.root / "plain"
    ours, theirs = [], []
    with private_objects(find(machine.repo)) as objects:
        lab.stock(stock_of(objects, machine.git("rev-parse", "HEAD"), []), [])
        for _ in range(REPEATS):
            theirs.append(seconds(lambda: machine.git("checkout-index", "--all", f"--prefix={plain}/")))
            ours.append(seconds(lambda: machine.run(command, "base", "true").ok()))
            # Moved, not removed: ext4 is slow to make files just after many were deleted.
            for copy in (plain, workspace.scratch / "base"):
                copy.rename(machine.root / f"{copy.name}-{len(ours)}")
    copying, checking_out = statistics.median(ours), statistics.median(theirs)
    measure = f"A copy of {FILES:,} files in the lab, against `git checkout-index`"
    target(measure, f"{ms(copying)} / {ms(checking_out)}", copying / checking_out, 2)
