"""A whole cycle in a throw-away repository, through the real Codex CLI: `make demo`."""

import os
import shlex
import subprocess
import sys
import tempfile

from testbed.machine import CODEX, SCRIPTS, Machine
from testbed.replies import approve, finding, run, send_back

TASK = "Split a bill between people so that the shares add up to the total"
START = {
    "bill.py": 'def total(prices):\n    """Prices are whole cents."""\n    return sum(prices)\n',
    ".gitignore": "__pycache__/\n",
}
FIRST_PLAN = """\
# What
Add `split(prices, people)` to bill.py.

# Approach
Prices are floats in euros. Divide the total, and round each share to two places.

# Files to change
bill.py
"""
SECOND_PLAN = """\
# What
Add `split(prices, people)` to bill.py.

# Approach
Work in whole cents, as `total` does. Give the cents that are left over to the first people, one each.
Fewer than one person is a ValueError. Verify that the shares of 1000 cents among 3 add up to 1000.

# Files to change
bill.py

# Addressed concerns
- F1: fixed, the plan now uses whole cents.
"""
SPLIT = '\n\ndef split(prices, people):\n    if people < 1:\n        raise ValueError("need at least one person")\n'
BUGGY = START["bill.py"] + SPLIT + "    return [total(prices) // people] * people\n"
EDIT = {
    "file": "bill.py",
    "old": "    return [total(prices) // people] * people",
    "new": "    share, left_over = divmod(total(prices), people)\n"
    "    return [share + (person < left_over) for person in range(people)]",
}
FIXED = BUGGY.replace(EDIT["old"], EDIT["new"])
PROOF = "python3 -c 'from bill import split; shares = split([1000], 3); print(shares); exit(sum(shares) != 1000)'"

SCRIPT = (
    run("cat bill.py"),
    send_back(
        finding(
            "The plan takes prices for euros, but they are whole cents",
            file="bill.py",
            line=2,
            quote="Prices are whole cents.",
            scenario="Splitting 1000 cents among 3 would give shares of 333.33 cents, which nobody can pay.",
            fix="Keep to whole cents, and say who gets the remainder.",
        ),
        summary="I read bill.py. The plan's unit is not the one that the code uses.",
    ),
    approve(F1=("fixed", "The plan now works in cents."), summary="The plan fits bill.py and says how to verify it."),
    send_back(
        finding(
            "The cents that are left over are lost",
            file="bill.py",
            line=9,
            quote="return [total(prices) // people] * people",
            scenario="Three people split 1000 cents. Each pays 333, and the bill is a cent short.",
            fix="Use divmod, and give one more cent to each of the first people, as the plan says.",
            proof=PROOF,
            edits=[EDIT],
        ),
        summary="The description says that the shares add up. They do not, where the total leaves a remainder.",
    ),
    approve(F2=("fixed", "The shares are now 334, 333 and 333."), summary="The fix follows the plan."),
)


def play(machine, command):
    """The author's side of the cycle. `command` runs one command line."""
    plan = machine.root / "plan.md"
    command("codex-review", "init", TASK)
    for text in (FIRST_PLAN, SECOND_PLAN):
        plan.write_text(text)
        command("codex-review", "plan", "--plan-file", "../plan.md")
    command("codex-state", "set", "phase", "implementing")
    machine.write("bill.py", BUGGY)
    command("codex-review", "code", "Added split(). The shares add up to the total.")
    # A live reviewer may give no proof.
    command("codex-review", "repro", expected=4, optional=True)
    command("codex-review", "fix", "F2", optional=True)
    if (machine.repo / "bill.py").read_text() == BUGGY:  # Or no tested fix, or another id.
        print("\nThe author fixes split() by hand.")
        machine.write("bill.py", FIXED)
    command("codex-review", "repro", optional=True)
    if machine.state("get", "verdict").out.strip() == "APPROVED":  # A live reviewer may miss the bug.
        command("codex-state", "reset")
    command("codex-review", "code", "F2: fixed, the first people now pay the cents that are left over.")
    command("codex-review", "check")


def main(live):
    if live:
        print("Live demo: your own Codex login reviews a scripted author. It runs four reviews.")
    else:
        print("The model is SCRIPTED: its answers are fixed, and so are its token counts.")
        print("The Codex CLI, its sandbox and git are real. `make demo LIVE=1` uses your own Codex login.")
    with tempfile.TemporaryDirectory(prefix="codex-review-demo-") as root, Machine(root) as machine:
        machine.start_repository(START)
        machine.model.play(*SCRIPT)
        own = {name: value for name, value in os.environ.items() if name != "CODEX_SESSION_ID"}
        terminal = {name: os.environ[name] for name in ("TERM", "NO_COLOR") if name in os.environ}
        env = own | {"CODEX_BIN": str(CODEX)} if live else machine.env | terminal

        def command(program, *args, expected=0, optional=False):
            print(f"\n$ {shlex.join([program, *args])}", flush=True)
            code = subprocess.run([SCRIPTS / program, *args], cwd=machine.repo, env=env).returncode
            if code != expected and not (live and optional):
                sys.exit(f"The demo stopped here, with exit code {code}.")

        play(machine, command)


if __name__ == "__main__":
    main(live="--live" in sys.argv)
