"""What a copy in the lab costs, and a proof that compiles."""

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
from testbed.replies import finding, send_back

FILES = 50_000
REPEATS = 5
GO_TEST = """package shop
import ("net/http/httptest"; "testing")
func TestStatus(t *testing.T) { if httptest.NewRecorder().Code != Want { t.Fatal("another status") } }
"""


def copying(new_machine):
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
    making, checking_out = statistics.median(ours), statistics.median(theirs)
    measure = f"A copy of {FILES:,} files in the lab, against `git checkout-index`"
    target(measure, f"{ms(making)} / {ms(checking_out)}", making / checking_out, 2)


def go_cycle(new_machine, proof):
    machine = new_machine(files=200)
    (machine.bin / "go").symlink_to(shutil.which("go"))
    machine.write("go.mod", "module shop\ngo 1.19\n")
    machine.write("shop_test.go", GO_TEST)
    machine.write("shop.go", "package shop\nconst Want = 0\n")
    machine.review("init", "Add a test").ok()
    machine.model.play(send_back(finding(proof=proof)), then=send_back(F1="open"))
    machine.review("code", "Added", "--max-iter", "99", timeout=600).ok()
    return machine


def compiling(new_machine):
    proved, plain = go_cycle(new_machine, "go test ."), go_cycle(new_machine, None)
    plain.run("go", "test", ".", timeout=600)
    turns = []
    for version in range(1, REPEATS + 1):
        for machine in (proved, plain):
            machine.write("shop.go", f"package shop\nconst Want = {version}\n")
        with_proof = seconds(lambda: proved.review("code", "Edited").ok())
        without = seconds(lambda: plain.review("code", "Edited").ok())
        turns.append((with_proof, without, seconds(lambda: plain.run("go", "test", "."))))
    with_proof, without, outside = map(statistics.median, zip(*turns, strict=True))
    detail = f"{ms(with_proof)} − {ms(without)}, `go test` {ms(outside)}"
    target("What a Go proof adds to a later round", detail, (with_proof - without) / outside, 3)


def report(new_machine):
    copying(new_machine)
    if shutil.which("go"):
        compiling(new_machine)
