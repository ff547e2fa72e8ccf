"""The standard cycle, beside the usual way to do the same job."""

import json
import statistics

from benchmarks import workload
from benchmarks.timing import seconds, target
from testbed.replies import Reply, approve, run, send_back

REVIEWS = (
    ("plan", send_back(workload.DEFECT, delay=1)),
    ("plan", approve(F1="fixed", delay=1)),
    ("code", send_back(workload.DEFECT, delay=1)),
    ("code", send_back(F2="open", delay=1)),
    ("code", approve(F2="fixed", delay=1)),
)


def plan_text(number):
    return workload.PLAN + "\n# Addressed concerns\n- F1: fixed.\n" * number


def ours(machine):
    machine.review("init", workload.TASK).ok()
    for number, (phase, reply) in enumerate(REVIEWS):
        machine.model.play(reply)
        if phase == "code":
            workload.write_change(machine, version=number)
        text = plan_text(number) if phase == "plan" else workload.DESCRIPTION
        done = machine.review(phase, "--description-file", "-", stdin=text.encode())
        assert done.status == reply.answer["verdict"], done.text


def baseline(machine, *switches):
    """Bare `codex exec`, with prompts of one line: a turn for init, and a reviewer that fetches and writes."""
    command = ("codex", "exec", "--json", "-s", "workspace-write", "-c", 'model_reasoning_effort="high"', *switches)
    machine.model.play(Reply(text="Ready.", delay=1))
    started = machine.run(*command, "-", stdin=f"You will review this task: {workload.TASK}".encode()).ok()
    session = json.loads(started.out.partition("\n")[0])["thread_id"]
    for number, (phase, reply) in enumerate(REVIEWS):
        fetch = [run("git diff HEAD", delay=1)] * (phase == "code")
        machine.model.play(*fetch, run(f"echo {reply.answer['verdict']} > verdict.txt", delay=1), reply)
        if phase == "code":
            workload.write_change(machine, version=number)
            machine.git("add", "--intent-to-add", "billing")
        text = plan_text(number) if phase == "plan" else workload.DESCRIPTION
        prompt = f"Review this {phase}, and write your verdict to verdict.txt.\n\n{text}"
        machine.run(*command, "resume", session, "-", stdin=prompt.encode()).ok()
        assert (machine.repo / "verdict.txt").read_text().strip() == reply.answer["verdict"]


def cost(new_machine, way):
    machine = new_machine(files=200)
    # Codex's first start in a new home unpacks its skills and creates its databases.
    machine.model.play(Reply(text="ok"))
    machine.run("codex", "exec", "hello").ok()
    model = machine.model
    model.requests, model.bytes_received = [], 0
    elapsed = seconds(lambda: way(machine))
    return len(model.requests), model.bytes_received, elapsed


def report(new_machine):
    runs = [(*cost(new_machine, ours), *cost(new_machine, baseline)) for _ in range(3)]
    requests, sent, elapsed, usual_requests, usual_sent, usual_elapsed = map(statistics.median, zip(*runs, strict=True))
    target("Model requests for the cycle", f"baseline {usual_requests}", requests, 5, unit="")
    target(
        "Bytes sent to the model",
        f"{sent / 1000:,.0f} KB, baseline {usual_sent / 1000:,.0f} KB",
        sent / usual_sent,
        0.45,
    )
    target(
        "Wall time at 1 s a request", f"{elapsed:.1f} s, baseline {usual_elapsed:.1f} s", elapsed / usual_elapsed, 0.5
    )
    _, trimmed, _ = cost(new_machine, lambda machine: baseline(machine, "-c", "agents.enabled=false"))
    target("Bytes, if the baseline also drops sub-agents", f"baseline {trimmed / 1000:,.0f} KB", sent / trimmed, 0.45)
