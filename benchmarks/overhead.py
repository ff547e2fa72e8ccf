"""What the tool itself adds, in time and in memory."""

import json
import signal
import time

from benchmarks import workload
from benchmarks.timing import medians, ms, row, seconds, target
from testbed.measure import peak_megabytes
from testbed.replies import Reply, approve, run


def hook(machine, name, **event):
    data = json.dumps({"session_id": "claude", "cwd": str(machine.repo)} | event).encode()
    return lambda: machine.review("hook", name, stdin=data).ok()


def start_up(new_machine):
    machine = new_machine(files=200)
    python = (machine.bin / "codex-review").resolve().with_name("python")

    def against_python(measure, action, most):
        unit, taken = medians(lambda: machine.run(python, "-c", "pass"), action, repeats=40)
        target(measure, f"{ms(taken)}, `python -c pass` {ms(unit)}", taken / unit, most)

    against_python("An idle hook, in a project that never used the tool", hook(machine, "gate"), 3)
    machine.write(".codex-review/config.env", "CODEX_MAX_ITERATIONS=9\n")
    machine.review("init", workload.TASK).ok()
    machine.model.play(approve())
    machine.review("plan", "--plan-file", "-", stdin=workload.PLAN.encode()).ok()
    against_python("An idle hook, during a cycle", hook(machine, "stop"), 3)
    against_python("`codex-state get phase`", lambda: machine.state("get", "phase").ok(), 6)
    against_python("`codex-state get session_id`", lambda: machine.state("get", "session_id").ok(), 6)
    against_python("The plan gate, passing", hook(machine, "gate", tool_input={"plan": workload.PLAN}), 6)
    against_python("The plan gate, denying", hook(machine, "gate", tool_input={"plan": "Edited"}), 6)
    machine.write(".codex-review/config.env", "AUTO_REVIEW=false\n")
    against_python("An idle hook, with AUTO_REVIEW=false", hook(machine, "gate"), 3)
    machine.write(".codex-review/config.env", "AUTO_REVIEW=true\n")
    against_python("The plan gate, with AUTO_REVIEW=true", hook(machine, "gate", tool_input={"plan": workload.PLAN}), 6)

    workload.open_cycle(machine)
    session = machine.state("get", "session_id").out.strip()
    resume = ("codex", "exec", "--json", "-s", "read-only", "resume", session, "-")
    unit, bare, whole = medians(
        lambda: machine.run(python, "-c", "pass"),
        lambda: machine.run(*resume, stdin=b"Again").ok(),
        lambda: workload.next_round(machine),
    )
    row(
        "What a round adds to `codex exec resume`", f"{ms(whole)} − {ms(bare)}", f"{(whole - bare) / unit:.3g}×", "", ""
    )


def large_repository(new_machine):
    small, large = new_machine(files=200), new_machine(files=50_000)
    for machine in (small, large):
        workload.open_cycle(machine)
    status, in_small, in_large = medians(
        lambda: large.git("status"), lambda: workload.next_round(small), lambda: workload.next_round(large), repeats=9
    )
    detail = f"{ms(in_large)} − {ms(in_small)}, `git status` {ms(status)}"
    target("What 50,000 files add to a round", detail, (in_large - in_small) / status, 6)


def memory(new_machine):
    machine = new_machine(files=200)
    flood = [run("head -c 1000000 /dev/zero | tr '\\0' x")] * 200
    for name, files, commands in (
        ("an ordinary round", 3, []),
        ("200 MB of events", 3, flood),
        ("a 2.7 MB diff, in parts", 950, []),
    ):
        machine.review("init", workload.TASK).ok()
        workload.write_change(machine, files, version=len(commands))
        machine.model.play(*commands, then=approve())
        done, megabytes = peak_megabytes(machine, "code", name)
        done.ok()
        machine.model.requests.clear()
        target("Peak memory", name, megabytes, 100, unit=" MB")


def interrupt(new_machine):
    machine = new_machine(files=200)
    workload.open_cycle(machine)
    machine.model.play(run("trap '' TERM; sleep 100"), then=Reply(hang=True))
    process = machine.start("codex-review", "code", "To be interrupted")
    while not machine.named("sleep"):
        time.sleep(0.05)

    def end():
        process.send_signal(signal.SIGTERM)
        machine.finish(process)
        while machine.processes():
            time.sleep(0.005)

    target("From SIGTERM until everything is gone", "with a command that ignores it", seconds(end), 1, unit=" s")
