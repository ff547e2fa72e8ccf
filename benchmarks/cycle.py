"""What reviews cost, beside the usual ways to do the same job."""

import json
import statistics
from functools import partial
from typing import NamedTuple

from benchmarks import workload
from benchmarks.timing import row, seconds, target
from codex_review.text import count
from testbed.replies import Reply, approve, run, send_back

EXPLORING = ("git status --short", "git diff HEAD", "sed -n 1,40p billing/part0.py", "git grep -n rule_0_0")
NO_FAULT = {
    "findings": [],
    "overall_correctness": "patch is correct",
    "overall_explanation": "Checked.",
    "overall_confidence_score": 0.9,
}


class Cost(NamedTuple):
    requests: int
    sent: int
    elapsed: float

    def __str__(self):
        return f"{count(self.requests, 'request')}, {kilobytes(self.sent)}, {self.elapsed:.1f} s"


def kilobytes(size):
    return f"{size / 1000:,.0f} KB"


def reviews(code_defect=workload.DEFECT):
    """Each round's phase, and the model's answer."""
    return (
        ("plan", send_back(workload.DEFECT, delay=1)),
        ("plan", approve(F1="fixed", delay=1)),
        ("code", send_back(code_defect, delay=1)),
        ("code", send_back(F2="open", delay=1)),
        ("code", approve(F2="fixed", delay=1)),
    )


def text_for(phase, number):
    if phase == "code":
        return workload.DESCRIPTION
    return workload.PLAN + "\n# Addressed concerns\n- F1: fixed.\n" * number


def ours(machine, code_defect=workload.DEFECT):
    machine.review("init", workload.TASK).ok()
    for number, (phase, reply) in enumerate(reviews(code_defect)):
        machine.model.play(reply)
        if phase == "code":
            workload.write_change(machine, version=number)
        done = machine.review(phase, "--description-file", "-", stdin=text_for(phase, number).encode())
        assert done.status == reply.answer["verdict"], done.text
        if phase == "code" and code_defect["proof"] and done.status != "APPROVED":
            assert "reproduced" in done.out, done.text


def baseline(machine, switches=()):
    """Bare `codex exec`, with prompts of one line: a turn for init, and a reviewer that fetches and writes."""
    command = ("codex", "exec", "--json", "-s", "workspace-write", "-c", 'model_reasoning_effort="high"', *switches)
    machine.model.play(Reply(text="Ready.", delay=1))
    started = machine.run(*command, "-", stdin=f"You will review this task: {workload.TASK}".encode()).ok()
    session = json.loads(started.out.partition("\n")[0])["thread_id"]
    for number, (phase, reply) in enumerate(reviews()):
        replies = [run(f"echo {reply.answer['verdict']} > verdict.txt", delay=1), reply]
        if phase == "code":
            replies.insert(0, run("git diff HEAD", delay=1))
            workload.write_change(machine, version=number)
            machine.git("add", "--intent-to-add", "billing")
        machine.model.play(*replies)
        prompt = f"Review this {phase}, and write your verdict to verdict.txt.\n\n{text_for(phase, number)}"
        machine.run(*command, "resume", session, "-", stdin=prompt.encode()).ok()
        assert (machine.repo / "verdict.txt").read_text().strip() == reply.answer["verdict"]


def once(machine, commands=(), options=()):
    machine.model.play(*(run(command, delay=1) for command in commands), then=approve(delay=1))
    done = machine.review("once", *options)
    assert done.status == "APPROVED", done.text


def codex_review(machine, commands=()):
    machine.model.play(*(run(command, delay=1) for command in commands), Reply(answer=NO_FAULT, delay=1))
    machine.run("codex", "exec", "--json", "-s", "read-only", "review", "--uncommitted").ok()
    assert not machine.model.script


def one_line_change(machine):
    machine.write("lib/0/m0.py", "VALUE = 1\n")


def standard_change(machine):
    workload.write_change(machine)
    machine.git("add", "--intent-to-add", "billing")


def cost(new_machine, way, prepare=None):
    machine = new_machine(files=200)
    if prepare:
        prepare(machine)
    # Codex's first start in a new home unpacks its skills and creates its databases.
    machine.model.play(Reply(text="ok"))
    machine.run("codex", "exec", "hello").ok()
    model = machine.model
    model.requests, model.bytes_received = [], 0
    elapsed = seconds(lambda: way(machine))
    return Cost(len(model.requests), model.bytes_received, elapsed)


def side_by_side(new_machine, *ways, prepare=None, repeats=3):
    """The median cost of each way. They take turns, so that a busy moment falls on all of them."""
    turns = [[cost(new_machine, way, prepare) for way in ways] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]


def compare(measure, own, other, other_name):
    ratios = f"{own.sent / other.sent:.2f}× the bytes, {own.elapsed / other.elapsed:.2f}× the time"
    row(measure, f"{own}; {other_name} {other}", ratios, "", "")


def standard_cycle(new_machine):
    with_proof = partial(ours, code_defect=workload.PROVED_DEFECT)
    own, usual, proved = side_by_side(new_machine, ours, baseline, with_proof)
    target("Model requests for the cycle", f"baseline {usual.requests}", own.requests, 5, unit="")
    sizes = f"{kilobytes(own.sent)}, baseline {kilobytes(usual.sent)}"
    target("Bytes sent to the model", sizes, own.sent / usual.sent, 0.2)
    compare("The cycle at 1 s a request", own, usual, "baseline")
    trimmed = cost(new_machine, partial(baseline, switches=("-c", "agents.enabled=false")))
    compare("If the baseline also drops sub-agents", own, trimmed, "baseline")
    compare("The cycle with a proof, run in each code round", proved, own, "without")


def single_reviews(new_machine):
    own, theirs = side_by_side(new_machine, once, codex_review, prepare=one_line_change, repeats=1)
    detail = f"`codex exec review` {kilobytes(theirs.sent)}"
    target("The first request for a one-line change", detail, own.sent / 1000, 25, unit=" KB")
    ways = partial(once, commands=EXPLORING), partial(codex_review, commands=EXPLORING)
    own, theirs = side_by_side(new_machine, *ways, prepare=standard_change, repeats=1)
    compare("`once`, with four exploring commands", own, theirs, "`codex exec review`")
    deep, ordinary = side_by_side(new_machine, partial(once, options=["--deep"]), once, prepare=standard_change)
    compare("`once --deep`", deep, ordinary, "`once`")


def report(new_machine):
    standard_cycle(new_machine)
    single_reviews(new_machine)
