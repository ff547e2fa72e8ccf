"""Every command: on the usual input, on ten times that, and after a long history."""

import json
import shutil
import statistics
from itertools import count

from benchmarks import workload
from benchmarks.overhead import hook
from benchmarks.timing import heading, medians, ms, row, seconds
from testbed.replies import approve, send_back


def age(machine, archives):
    """Copies of the one archived cycle, each with its own approval in the ledger."""
    (first,) = (machine.repo / ".codex-review/archive").iterdir()
    path = machine.repo / ".git/codex-review/ledger.json"
    ledger = json.loads(path.read_bytes())
    (name,) = ledger["reviews"]
    own = json.dumps([ledger["reviews"], ledger["approvals"]])
    reviews, approvals = {}, []
    for number in range(2, archives + 1):
        shutil.copytree(first, first.with_name(f"20200101T000000Z.{number}"))
        review, (approval,) = json.loads(own.replace(name, f"{number:08x}"))
        reviews |= review
        approvals.append(approval | {"files": len(ledger["changesets"])})
        ledger["changesets"].append({f"earlier{number}.py": f">100644 {number:040x}"})
    aged = {"reviews": reviews | ledger["reviews"], "approvals": approvals + ledger["approvals"]}
    path.write_text(json.dumps(ledger | aged))


def prepared(new_machine, scale=1, archives=1, rounds=1):
    machine = new_machine(files=200 * scale)
    machine.write(".codex-review/config.env", "AUTO_REVIEW=true\n")
    machine.review("init", workload.TASK).ok()
    machine.write("earlier.py", "EARLIER = 1\n")
    machine.model.play(approve())
    machine.review("code", workload.DESCRIPTION).ok()
    machine.state("reset", "--full").ok()
    machine.commit()
    age(machine, archives)
    workload.open_cycle(machine, 3 * scale)
    for _ in range(rounds - 1):
        workload.next_round(machine)
    machine.model.play(approve())
    machine.review("plan", "--plan-file", "-", stdin=(workload.PLAN * scale).encode()).ok()
    machine.state("set", "phase", "implementing").ok()
    machine.model.play(then=send_back(F1="open"))
    return machine, scale


def actions(machine, scale):
    numbers = count()

    def command(*args, codes=(0,), stdin=lambda: ""):
        def action():
            done = machine.review(*args, stdin=stdin().encode())
            assert done.code in codes, done.text

        return action

    def approving(action):
        return lambda: machine.model.play(approve(), then=send_back(F1="open")) or action()

    def plan():
        return f"{workload.PLAN * scale}{next(numbers)}"

    return {
        "state get phase": command("state", "get", "phase"),
        "state show": command("state", "show"),
        "state set": command("state", "set", "phase", "implementing"),
        "hook gate": hook(machine, "gate", tool_input={"plan": workload.PLAN * scale}),
        "hook session": hook(machine, "session"),
        "hook stop": hook(machine, "stop"),
        "--help": command("--help"),
        "status": command("status"),
        "status --all": command("status", "--all"),
        "check": command("check", codes=(0, 1)),
        "history": command("history"),
        "findings": command("findings"),
        **{f"report --format {form}": command("report", "--format", form) for form in ("md", "json", "sarif", "html")},
        "code": lambda: workload.next_round(machine),
        "plan": approving(command("plan", "--plan-file", "-", stdin=plan)),
        "once": approving(command("once")),
        "doctor": command("doctor", codes=(0, 1)),
        "completion bash": command("completion", "bash"),
        "state dir": command("state", "dir"),
    }


def one_way_steps(machine):
    """Commands that change what they work on. Each is timed from a fresh copy of the same state."""
    store, saved = machine.repo / ".codex-review/main", machine.root / "saved"
    workload.next_round(machine)
    shutil.copytree(store, saved)
    ledger = machine.repo / ".git/codex-review/ledger.json"
    recorded = ledger.read_bytes()
    waive, branch = ("waive", "F1", "--reason", "Accepted"), ("git", "switch", "-qC", "other")
    steps = {
        "waive": ([], waive),
        "check, passing": ([("codex-review", *waive)], ("check",)),
        "state reset": ([], ("state", "reset")),
        "state reset --full": ([], ("state", "reset", "--full")),
        "state move": ([branch], ("state", "move", "main")),
        "stop": ([], ("stop",)),
        "init": ([], ("init", workload.TASK)),
    }

    def timed(before, args):
        machine.git("switch", "-q", "main")
        for directory in (store, store.with_name("other")):
            shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree(saved, store)
        ledger.write_bytes(recorded)
        for argv in before:
            machine.run(*argv).ok()
        return seconds(lambda: machine.review(*args).ok())

    return {name: statistics.median(timed(*step) for _ in range(5)) for name, step in steps.items()}


def report(new_machine):
    def show(name, usual, large, aged):
        row(f"`{name}`", ms(usual), ms(large), ms(aged), f"{(aged - usual) * 1000:+.0f} ms")

    setups = (prepared(new_machine), prepared(new_machine, scale=10), prepared(new_machine, archives=1000, rounds=50))
    tables = [actions(*setup) for setup in setups]
    heading("Command", "Usual", "Ten times the size", "Long history", "History adds")
    for name in tables[0]:
        show(name, *medians(*(table[name] for table in tables), repeats=7))
    columns = [one_way_steps(machine) for machine, _ in setups]
    for name in columns[0]:
        show(name, *(column[name] for column in columns))
    machine = setups[0][0]
    assert machine.claude.url
    row("`setup --yes`", *map(ms, medians(lambda: machine.review("setup", "--yes").ok(), repeats=3)), "", "", "")
