"""What people do in these stories."""

from testbed.replies import finding

DIVISION = "    return total(prices) / len(prices)"


def division(title="Divides by zero", severity="critical", **fields):
    return finding(title, severity, **{"file": "app.py", "line": 6, "quote": DIVISION} | fields)


def edit(project, old, new, cwd=None, name="long.txt"):
    file = (cwd or project.repo) / name
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def accept_and_commit(project, reason="Mine", **where):
    """An acceptance is a step like an approval, and needs no reviewer."""
    project.review("accept", "--reason", reason, **where).ok()
    return project.commit(reason, **where)


def clone(project, name, *options):
    """Through a URL, so that it gets only the objects that its refs reach."""
    project.git("clone", "--quiet", *options, (project.root / "origin.git").as_uri(), project.root / name)
    return project.root / name


def move_main(project, old="line 2\n", new="line two\n"):
    """A teammate publishes a change."""
    other = clone(project, f"teammate-{len(list(project.root.iterdir()))}")
    edit(project, old, new, other)
    project.commit("Theirs", cwd=other)
    project.git("push", "--quiet", cwd=other)
    project.git("fetch", "--quiet")


def listed(project, *args, **where):
    return project.review("findings", "--json", *args, **where).ok().json["findings"]


def titles(project, *args, **where):
    return [each["title"] for each in listed(project, *args, **where)]
