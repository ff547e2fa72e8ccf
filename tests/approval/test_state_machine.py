"""Seeded random walks through the installed command, held against a small model of the contract."""

import json
import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from testbed.replies import Reply, answer, finding, http_error
from tests.project import APP, as_claude

LIMIT = 3


@dataclass
class Expected:
    iteration: int = 0
    completed: int = 0
    counted: str | None = None
    other: tuple = (0, 0)
    closed: bool = False
    findings: int = 0
    blockers: dict = field(default_factory=dict)
    last: tuple | None = None
    plan_passes: str | None = None


class Walk:
    def __init__(self, project, seed):
        self.project, self.random = project, random.Random(seed)
        self.cycle = None
        self.code, self.plan = "v0", "plan 0"
        self.approved_code = set()
        self.taken = Counter()
        self.sent = 0
        project.configure(f"AUTO_REVIEW=true\nCODEX_MAX_ITERATIONS={LIMIT}")
        self.edit()

    def step(self):
        if self.cycle is None:
            weights = {self.init: 6, self.round: 1, self.edit: 1}
        elif self.cycle.closed:
            weights = {self.init: 1, self.reset: 3, self.edit: 2, self.round: 1, self.set: 1, self.stop: 1}
        else:
            weights = {self.round: 12, self.error: 2, self.edit: 3, self.set: 2, self.reset: 1, self.move: 2}
            weights |= {self.init: 0.5, self.stop: 0.5, self.waive: 6 * bool(self.cycle.blockers)}
        favoured = [weight * (1 if self.taken[action.__name__] else 4) for action, weight in weights.items()]
        (action,) = self.random.choices(list(weights), favoured)
        self.taken[action.__name__] += 1
        action()
        self.verify()

    def settle(self):
        """Blockers that outlive their cycle are the subject of the walks through a branch."""
        while self.cycle and self.cycle.blockers:
            self.waive()

    def init(self):
        self.settle()
        self.project.init(env=as_claude())
        self.cycle = Expected()

    def edit(self):
        self.code, self.plan = f"v{self.taken['edit']}", f"plan {self.random.randrange(2)}"
        self.project.write("app.py", APP + self.code)
        self.project.plan_file.write_text(self.plan)

    def send(self, phase, reply):
        """Returns the result only if the contract lets the round reach the reviewer."""
        self.sent += 1
        where = {"env": as_claude() | {"CODEX_PLAN_GUIDE": f"request {self.sent}"}}
        project, cycle = self.project, self.cycle
        done = project.plan(reply, text=self.plan, **where) if phase == "plan" else project.code(reply, **where)
        refusal = 3 if cycle is None else 1 if cycle.closed else 2 if self.counters(phase)[0] >= LIMIT else None
        if refusal is None:
            cycle.plan_passes = None
            return done
        assert (done.code, len(project.model.script)) == (refusal, 1), done.text
        return None

    def counters(self, phase):
        return (self.cycle.iteration, self.cycle.completed) if self.cycle.counted in (None, phase) else self.cycle.other

    def blocking(self, phase):
        return [name for name, its_phase in self.cycle.blockers.items() if its_phase == phase] if self.cycle else []

    def round(self):
        phase, cycle = self.random.choice(["plan", "code"]), self.cycle
        rulings = {name: self.random.choice(["fixed", "withdrawn", "open"]) for name in self.blocking(phase)}
        raised = [finding(f"Defect {self.sent}")] * (self.random.random() < 0.5)
        # The reviewer's own word is always APPROVED: only the ledger may decide.
        done = self.send(phase, Reply(answer=answer("APPROVED", *raised, **rulings)))
        if done is None:
            return
        spent = self.counters(phase)
        if cycle.counted not in (None, phase):
            cycle.other = (cycle.iteration, cycle.completed) if self.blocking(cycle.counted) else (0, 0)
        cycle.iteration, cycle.completed = (number + 1 for number in spent)
        cycle.counted, cycle.last = phase, (phase, self.content(phase))
        cycle.blockers = {name: its for name, its in cycle.blockers.items() if rulings.get(name, "open") == "open"}
        cycle.findings += len(raised)
        cycle.blockers |= {f"F{cycle.findings}": phase} if raised else {}
        assert done.status == ("CHANGES_REQUESTED" if self.blocking(phase) else "APPROVED"), done.text
        if not self.blocking(phase):
            self.approve(phase)

    def content(self, phase):
        return self.plan if phase == "plan" else self.code

    def approve(self, phase):
        self.taken[f"approved {phase}"] += 1
        if phase == "plan":
            self.cycle.plan_passes = self.plan
        else:
            self.cycle.closed, self.cycle.plan_passes = True, None
            self.approved_code.add(self.code)

    def error(self):
        done = self.send(self.random.choice(["plan", "code"]), http_error(400))
        assert done is None or done.status == "ERROR"

    def waive(self):
        cycle, name = self.cycle, self.random.choice(sorted(self.cycle.blockers))
        self.project.review("waive", name, "--reason", "Accepted", env=as_claude()).ok()
        phase = cycle.blockers.pop(name)
        if not self.blocking(phase) and cycle.completed and cycle.last == (phase, self.content(phase)):
            self.approve(phase)

    def set(self):
        self.project.state(
            "set", *self.random.choice([("phase", "implementing"), ("last_review_status", "APPROVED")])
        ).ok()

    def reset(self):
        self.project.state("reset").ok()
        self.cycle.iteration = self.cycle.completed = 0
        self.cycle.other = (0, 0)
        self.cycle.closed, self.cycle.plan_passes = False, None

    def move(self):
        old = self.project.git("branch", "--show-current")
        self.project.git("switch", "-c", f"branch-{self.taken['move']}")
        self.project.state("move", old).ok()

    def stop(self):
        self.settle()
        self.project.review("stop", env=as_claude("someone else")).ok()
        self.cycle = None

    def verify(self):
        project, cycle = self.project, self.cycle
        assert (project.review("check").code == 0) == (self.code in self.approved_code and not self.blocking("code"))
        assert (project.gate(self.plan) is None) == bool(cycle and cycle.plan_passes == self.plan)
        assert (project.dir / "STATUS.md").exists() == bool(cycle and not cycle.closed)
        if cycle:
            record = json.loads((project.dir / "cycle.json").read_bytes())
            assert (record["iteration"], record["reviews_completed"]) == (cycle.iteration, cycle.completed)
            assert [each["id"] for each in record["findings"]] == [f"F{n + 1}" for n in range(cycle.findings)]
            assert {each["id"] for each in record["findings"] if each["status"] == "open"} == cycle.blockers.keys()


def walk(project, seed, steps):
    walker = Walk(project, seed)
    for _ in range(steps):
        walker.step()
    return walker.taken


@pytest.mark.slow
def test_a_walk_through_every_action_never_passes_unapproved_content(repo):
    actions = {"init", "round", "error", "edit", "waive", "set", "reset", "move", "stop"}
    assert walk(repo, 0, 24).keys() >= actions | {"approved plan", "approved code"}


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(100, 112))
def test_longer_walks_never_pass_unapproved_content(repo, seed):
    walk(repo, seed, 50)
