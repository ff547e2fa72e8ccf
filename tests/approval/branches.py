"""A branch, its target, and what people do to them."""

import re

from testbed.replies import approve

LINES = "".join(f"line_{number} = {number}\n" for number in range(60))


class Work:
    def __init__(self, project):
        self.project = project

    def __getattr__(self, name):
        return getattr(self.project, name)

    def edit(self, number, value, name="long.py", root=None):
        path = (root or self.repo) / name
        path.write_text(re.sub(rf"(?m)^line_{number} = .*", f"line_{number} = {value}", path.read_text()))

    def land_on_target(self, change):
        """Someone else's commit on origin/main. `change` edits their clone."""
        theirs = self.root / "theirs"
        if not theirs.exists():
            self.git("clone", "--quiet", "../origin.git", theirs)
        self.git("pull", "--quiet", cwd=theirs)
        change(theirs)
        self.commit("Theirs", cwd=theirs)
        self.git("push", "--quiet", cwd=theirs)
        self.git("fetch", "--quiet", "origin")

    def target_edits(self, number, value):
        self.land_on_target(lambda root: self.edit(number, value, root=root))

    def passes(self, *args):
        return self.review("check", *args).ok().out

    def fails(self, *args):
        done = self.review("check", *args)
        assert (done.code, done.out[:13]) == (1, "NOT APPROVED:"), done.text
        return done.out

    def follow_next(self, said, *replies):
        """Run the commands that a `Next:` line names, in their order."""
        self.model.play(*replies or [approve()])
        line = said.rpartition("Next: ")[2]
        commands = re.findall(r"`(codex-[^`]+)`|((?:codex-review code|git add) .*)", line)
        assert commands, line
        for quoted, last in commands:
            self.run("sh", "-c", quoted or last, env={"GIT_EDITOR": "echo Message >"}).ok()

    def shown(self):
        """The added and removed lines in the reviewer's last prompt."""
        return set(re.findall(r"(?m)^[-+](?![-+ ]).+", self.model.prompt))
