"""Seeded random walks through git and the installed command.

Each line of the branch's work has a value of its own. The model is the set of values that were approved or
accepted, and the set that the reviewer sent back. The target's values tell whether a resolution has lost one.
"""

import random
import re
from collections import Counter

import pytest

from testbed.openai_model import prompt_of
from testbed.replies import approve, finding
from tests.approval.branches import LINES

FILES = ("long.py", "other.py")
OUR_LINE = r"line_(\d+) = (?:good|bad)"
OURS, THEIRS = range(0, 30, 5), range(35, 60, 5)


class Walk:
    def __init__(self, work, seed):
        self.work, self.random, self.taken = work, random.Random(seed), Counter()
        self.approved, self.rejected = set(), set()
        # The target's values that a resolution dropped, until a reviewer or the user has seen that.
        self.dropped = set()
        self.has_cycle, self.passed = True, False
        work.land_on_target(lambda root: (root / "other.py").write_text(LINES.replace("= ", "= 0")))
        work.git("merge", "--quiet", "origin/main")

    def step(self):
        edits = {self.edit: 5, self.partial_commit: 1, self.accept: 1, self.round: 6, self.narrow_round: 1}
        edits[self.conflict] = 2
        replays = {self.commit: 3, self.rebase: 2, self.merge: 1, self.switch: 1, self.archive: 3}
        weights = {
            action: weight * (1 if self.taken[action.__name__] else 30) for action, weight in (edits | replays).items()
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.taken[action.__name__] += 1
        must_pass = action() or (self.passed and action in replays)
        done = self.work.review("check")
        self.passed = done.code == 0
        self.taken["passed"] += self.passed
        # A second opinion on the working tree does not mend a commit that holds only a part of it.
        awaits_commit = action == self.round and "not as approved in HEAD" in done.text
        assert self.passed or awaits_commit or not must_pass, f"{action.__name__}: {done.text}"
        assert not self.passed or self.values() <= self.approved - self.rejected, done.text
        assert not (self.passed and self.dropped), done.text
        if action in (self.commit, self.partial_commit) and self.work.review("check", "HEAD").code == 0:
            assert self.values(committed=True) <= self.approved - self.rejected

    def values(self, names=FILES, committed=False):
        work = self.work
        texts = [work.git("show", f"HEAD:{name}") if committed else (work.repo / name).read_text() for name in names]
        return set(re.findall(r"(?:good|bad)\d+", "\n".join(texts)))

    def edit(self):
        value = self.random.choice(["good", "good", "bad"]) + str(self.taken["edit"])
        name, number = self.random.choice(FILES), self.random.choice(OURS)
        for each in FILES:  # Mostly, the author fixes what was sent back.
            for line, old in re.findall(r"line_(\d+) = (bad\d+)", (self.work.repo / each).read_text()):
                if old in self.rejected and self.random.random() < 0.7:
                    name, number = each, line
        self.work.edit(number, value, name)

    def reviewer(self, body, names):
        """It reports a bad value only once, so nothing but the tool remembers it."""
        blockers = prompt_of(body).partition("## Open blockers")[2].partition("\n## ")[0]
        rulings = {
            name: "open" if value in self.values() else "fixed"
            for name, value in re.findall(r"- (F\d+) \[critical\] (bad\d+)", blockers)
        }
        new = [
            finding(value, file=name, quote=f"= {value}")
            for name in names
            for value in sorted(self.values([name]) - self.rejected - self.approved)
            if value.startswith("bad")
        ]
        self.rejected |= {each["title"] for each in new}
        return approve(*new, **rulings)

    def round(self, names=FILES, args=("--path", ":/")):
        if not self.has_cycle:
            self.work.init()
            self.has_cycle = True
        self.work.state("reset").ok()
        done = self.work.code(lambda body: self.reviewer(body, names), args=args)
        assert done.code == 0 or "nothing to review" in done.out, done.text
        if done.status != "APPROVED":
            return False
        self.taken["approved"] += 1
        self.approved |= {value for value in self.values(names) if f"= {value}\\n" in str(self.work.model.requests)}
        self.dropped = {(name, value) for name, value in self.dropped if name not in names}
        return names == FILES

    def narrow_round(self):
        self.round(FILES[:1], ("--path", FILES[0]))

    def accept(self):
        if self.work.review("accept", "--reason", "Mine").code == 0:
            self.approved |= self.values()
            self.dropped = set()

    def commit(self):
        self.work.commit()

    def partial_commit(self):
        self.work.git("commit", "--quiet", "--allow-empty", "-m", "Part", self.random.choice(FILES))

    def rebase(self):
        # A rebase meets again the conflicts that a merge has resolved.
        self.catch_up("rebase", "-Xtheirs")

    def merge(self):
        self.catch_up("merge", "--no-edit")

    def catch_up(self, *how):
        number, name = self.random.choice(THEIRS), self.random.choice(FILES)
        self.work.land_on_target(lambda root: self.work.edit(number, self.taken.total(), name, root))
        self.work.git(*how, "--quiet", "--autostash", "origin/main")

    def conflict(self):
        """The target edits the line after one of ours. The resolution keeps our side, and so loses theirs."""
        work, was_covered = self.work, self.passed
        lines = [(name, int(line)) for name in FILES for line in re.findall(OUR_LINE, (work.repo / name).read_text())]
        if not lines:
            self.taken["conflict"] -= 1
            return self.edit()
        name, number = self.random.choice(lines)
        value = f"theirs{self.taken['conflict']}"
        work.commit()
        work.land_on_target(lambda root: work.edit(number + 1, value, name, root))
        work.git(*self.random.choice([("rebase", "-Xtheirs"), ("merge", "-Xours", "--no-edit")]), "origin/main")
        assert f"= {value}\n" not in (work.repo / name).read_text()
        self.dropped.add((name, value))
        if was_covered:
            (difference,) = work.review("check", "--json").json["differences"]
            assert difference.startswith(f"modified: {name} (its approved change met a conflict")
            self.taken["conflict in approved work"] += 1
        return None

    def switch(self):
        self.work.git("switch", "--quiet", "--create", f"branch-{self.taken['switch']}")
        self.has_cycle = False

    def archive(self):
        commands = ("codex-review init Next", "codex-state reset --full", "codex-review stop", "git clean -fdxq")
        command = commands[self.taken["archive"] % len(commands)]
        self.work.run("sh", "-c", command).ok()
        self.has_cycle = "init" in command


def walk(work, seed, steps):
    walker = Walk(work, seed)
    for _ in range(steps):
        walker.step()
    return +walker.taken


def test_what_passes_was_approved_or_accepted_and_a_clean_replay_of_it_passes(work):
    actions = {"edit", "round", "narrow_round", "accept", "commit", "partial_commit", "rebase", "merge", "switch"}
    assert walk(work, 2, 24).keys() >= actions | {"conflict in approved work", "archive", "approved", "passed"}


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(200, 212))
def test_longer_walks_through_a_branch(work, seed):
    assert walk(work, seed, 60)["passed"]
