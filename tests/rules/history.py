"""Histories on real git, with answers entered in place of a reviewer's.

A history is a list of steps with `;` between them. A step is a method of `History` with its arguments, or else a
shell command. The repository starts on the branch `feature`, and its target `origin/main` has `a.py`, `b.py` and
`CHANGES.md`. Line N of `a.py` is `a_N = N`.
"""

import re
import shlex

from msgspec.structs import replace

from codex_review.approvals import ledger
from codex_review.change.request import Text, from_file
from codex_review.commands import accept, lifecycle, share, waive
from codex_review.commands.check import Question, check
from codex_review.config import load_config
from codex_review.git.location import find
from codex_review.git.notes import REF
from codex_review.model import transitions
from codex_review.model.finding import SEVERITIES
from codex_review.model.proof import Reproduction, Run
from codex_review.model.record import Scope, now
from codex_review.model.session import Session
from codex_review.prompts.answer import Claim, Ruling
from codex_review.rounds.prepare import prepare
from codex_review.rounds.request import Choice, Request
from codex_review.rounds.result import Observer
from codex_review.rounds.round import record
from codex_review.rounds.spec import Outcome
from codex_review.secrets.masker import Masker
from codex_review.store import files
from codex_review.store.archive import archive
from codex_review.store.branch import Store
from codex_review.store.paths import Paths
from testbed.replies import finding

FILES = {f"{name}.py": "".join(f"{name}_{number} = {number}\n" for number in range(1, 41)) for name in "ab"}
FILES["CHANGES.md"] = "# Changes\n\n- The first release\n"
REGRESSION = Reproduction(Run("failed", 1), Run("passed", 0))


class History:
    def __init__(self, project):
        self.project = project
        self.root = project.repo
        self.spec = self.result = None

    def play(self, steps):
        for step in filter(None, map(str.strip, steps.split(";"))):
            name, *args = shlex.split(step)
            if hasattr(self, name):
                getattr(self, name)(*args)
            else:
                self.project.run("sh", "-ec", step, cwd=self.root, env={"GIT_EDITOR": "true"}).ok()
        return self

    @property
    def store(self):
        return Store(Paths(find(self.root)), "author")

    def check(self, revision=None, **question):
        return check(self.store, Question(revision, **question))

    def shared(self, revision=None):
        return self.check(revision, notes=[REF]).coverage

    def shown(self):
        """The added and removed lines in the last round's diff."""
        return set(re.findall(r"(?m)^[-+](?![-+]{2} ).+", self.spec.files[f"{self.spec.pending.attempt}.diff"]))

    # Work.

    def edit(self, line, value, name=None):
        """`line` is such as a5. It is in a.py, unless a file is named."""
        path = self.root / (name or f"{line[0]}.py")
        text, count = re.subn(rf"(?m)^{line[0]}_{line[1:]} = .*", f"{line[0]}_{line[1:]} = {value}", path.read_text())
        assert count == 1
        path.write_text(text)

    def add(self, name, *lines):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(f"{line}\n" for line in lines)

    def commit(self):
        self.project.commit(cwd=self.root)

    def target(self, *step):
        """Somebody else publishes this step."""
        theirs = self.project.root / "theirs"
        self.project.git("worktree", "add", "--quiet", "--detach", theirs, "origin/main", cwd=self.root)
        other = History(self.project)
        other.root = theirs
        other.play(step[0] if len(step) == 1 else shlex.join(step))
        self.play(f"git update-ref refs/remotes/origin/main {self.project.commit(cwd=theirs)}")
        self.project.git("worktree", "remove", theirs, cwd=self.root)

    def publish(self, revision="HEAD"):
        self.play(f"git update-ref refs/remotes/origin/main {revision}")

    def rebase(self, resolution=None):
        """A conflict is resolved with `ours`, `theirs` or `both`: the branch's side, the target's, or the two."""
        self._catch_up("rebase", resolution, {"ours": 3, "theirs": 1})

    def merge(self, resolution=None, other="origin/main"):
        self._catch_up("merge", resolution, {"ours": 1, "theirs": 3}, other)

    def _catch_up(self, how, resolution, sides, other="origin/main"):
        where = {"cwd": self.root, "env": {"GIT_EDITOR": "true"}}
        done = self.project.run("git", "-c", "merge.conflictStyle=diff3", how, "--autostash", other, **where)
        assert (done.code != 0) == bool(resolution), done.text
        while done.code:
            names = self.project.git("diff", "--name-only", "--diff-filter=U", cwd=self.root).splitlines()
            assert names, done.text
            for path in (self.root / name for name in names):
                kept = rf"\{sides[resolution]}" if resolution in sides else r"\1\3"
                conflict = r"(?ms)^<{7}[^\n]*\n(.*?)^\|{7}[^\n]*\n(.*?)^={7}\n(.*?)^>{7}[^\n]*\n"
                if resolution != "markers" and path.exists():
                    path.write_text(re.sub(conflict, kept, path.read_text()))
            self.project.git("add", "--all", cwd=self.root)
            done = self.project.run("git", "-c", "merge.conflictStyle=diff3", how, "--continue", **where)

    def forget(self):
        """Git drops all that no ref reaches, and the cycles' directories go too."""
        self.play("git clean -fdxq -e '*.py' && git reflog expire --expire=now --all && git gc -q --prune=now")

    # Reviews.

    def task(self, label):
        store = self.store
        lifecycle.archive_present(store, store.load())
        start = Scope(self.project.git("rev-parse", "HEAD", cwd=self.root))
        cycle = transitions.begin(transitions.blank(99, now()), label, start, {}, None, "")
        ledger.save(store, transitions.set_field(cycle, "session_id", "scripted"))
        return store.load()

    def approve(self, *words):
        assert self.review(*words).status == "APPROVED"

    def reject(self, *words):
        assert self.review(*words).status == "CHANGES_REQUESTED"

    def review(self, *words):
        """Words are options, rulings such as F1=fixed, and findings such as Bug@a.py:5+minor."""
        options = dict(word[2:].split("=", 1) for word in words if word.startswith("--"))
        rulings = dict(word.split("=") for word in words if re.match(r"F\d+=", word))
        claims = [word for word in words if "=" not in word]
        store, phase = self.store, options.get("phase", "code")
        if "once" in options:
            store = Store(Paths(store.paths.location, once=True))
            about = store.paths.branch if phase == "code" else ""
            cycle = transitions.begin_once("Once", about, now())
        else:
            cycle = transitions.reset(store.load() or self.task("Task"), 99)
        choice = Choice(options.get("base"), (options["path"],) if "path" in options else ())
        text = from_file(str(self.root / options["text"])) if "text" in options else Text()
        request = Request(phase=phase, text=text, choice=choice)
        config = load_config(store.paths.config)
        with ledger.open_branch(store, cycle) as branch:
            spec, examiner = prepare(store, config, branch, request, Masker(self.root))
            blockers = {each.id for each in spec.findings if each.needs_ruling and each.phase == phase}
            assert blockers <= rulings.keys(), spec.findings
            store.claim()
            for name, content in spec.files.items():
                files.replace(store.paths.home / name, content)
            outcome = Outcome(
                done=replace(spec.pending, sandbox="none"),
                session=Session(),
                findings=spec.findings,
                rulings={name: Ruling(name, status, "Why") for name, status in rulings.items()},
                raised=[_raised(examiner, word) for word in claims],
                shown=spec.whole,
                positions={},
                replies=[""],
            )
            self.spec = spec
            self.result = record(store, branch, spec, examiner, outcome, examiner.tree_id(), Observer(print, str))
        if cycle.once:
            archive(store.paths, store.load())
        return self.result

    def plan(self, text, *words):
        self.project.write(self.project.plan_file, text)
        return self.review("--phase=plan", f"--text={self.project.plan_file}", *words)

    def stop(self):
        lifecycle.stop(self.store)

    def accept(self):
        return accept.accept(self.store, "Mine")

    def share(self):
        return share.share(self.store, "HEAD")

    def waive(self, name, undo=""):
        waive.decide(self.store, name, "Known", bool(undo))


def _raised(examiner, word):
    cited, *flags = word.split("+")
    title, _, place = cited.partition("@")
    file, _, line = place.partition(":")
    fields = {"file": file or None, "line": int(line) if line else None, "pre_existing": "old" in flags}
    severity = next((flag for flag in flags if flag in SEVERITIES), "critical")
    raised = examiner.finding(Claim(**finding(title, severity, **fields)))
    return replace(raised, reproduction=REGRESSION) if "regression" in flags else raised


def verdict(coverage):
    """As words: the credited tasks if it is covered, and otherwise the uncovered files and the blockers."""
    if coverage.covered:
        return "by " + " ".join(credit.approval.task or "user" for credit in coverage.credits)
    words = [change.path + "!" * (change.path in coverage.conflicts) for change in coverage.uncovered]
    words += [f"HEAD:{change.path}" for change in coverage.miscommitted]
    words += dict.fromkeys(f"secret:{secret.path}" for secret in coverage.secrets)
    return " ".join(words + [blocker.title for blocker in coverage.blockers]) or "nothing"
