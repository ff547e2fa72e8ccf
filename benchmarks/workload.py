"""The work that is reviewed."""

import itertools

from testbed.replies import finding, send_back

TASK = "Add invoice totals with discounts and tax"
PLAN = "# What\nInvoice totals.\n\n# Approach\n" + "".join(
    f"{step}. Add rule {step} to billing/, with a test of its rounding.\n" for step in range(1, 41)
)
DESCRIPTION = "What changed: invoice totals.\nKey decisions: whole cents.\nFiles modified: billing/.\nTests: 60 pass.\n"
DEFECT = finding("The discount is applied after tax", file="billing/part0.py", line=3, quote="rate = invoice")
# It fails until the standard cycle's last version of the change.
PROVED_DEFECT = DEFECT | {
    "proof": "python3 - <<'END'\n"
    "from types import SimpleNamespace\n"
    "from billing.part0 import rule_0_0\n"
    "cents = rule_0_0(SimpleNamespace(total=10400, rates={0: 10}))\n"
    "print(cents)\n"
    "assert cents == 1000\n"
    "END\n",
    "edits": [{"file": "billing/part0.py", "old": "// 102", "new": "// 104"}],
}

_requests = itertools.count()


def write_change(machine, files=3, version=0):
    """100 lines in each file. A new version changes one line."""
    for part in range(files):
        rules = (
            f'def rule_{part}_{n}(invoice):\n    """Rule {n}, in cents."""\n    rate = invoice.rates.get({n}, 0)\n'
            f"    return invoice.total * rate // {100 + (version if part == n == 0 else 0)}\n\n"
            for n in range(20)
        )
        machine.write(f"billing/part{part}.py", "".join(rules))


def fill(machine, files):
    machine.start_repository({f"lib/{n // 100}/m{n}.py": f"VALUE = {n}\n" for n in range(files)})
    machine.git("repack", "-adq")


def open_cycle(machine, files=3):
    """A cycle that every further round leaves open, with one finding."""
    machine.review("init", TASK, "--max-iter", "9999").ok()
    write_change(machine, files)
    machine.model.play(send_back(DEFECT), then=send_back(F1="open"))
    machine.review("code", DESCRIPTION).ok()


def next_round(machine):
    machine.write("billing/fix.py", f"ATTEMPT = {next(_requests)}\n")
    machine.review("code", DESCRIPTION).ok()
