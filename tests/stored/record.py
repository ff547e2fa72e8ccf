"""Records what an earlier release writes. README.md says how to run it."""

import base64
import json
import shutil
import sys
from pathlib import Path

from testbed.openai_model import prompt_of
from testbed.replies import approve, finding, http_error, run, send_back
from tests.project import APP, CHANGED, Project

ROOT = Path("/tmp/fixture")
FIXED = CHANGED.replace("/ len(prices)", "/ max(len(prices), 1)")
LINES = "".join(f"line {number}\n" for number in range(12))
STORIES = {}


def story(function):
    STORIES[function.__name__] = function
    return function


def empty_list(**fields):
    return finding("mean([]) divides by zero", file="app.py", line=6, quote="/ len(prices)", **fields)


def begin(project, branch="mean", *task):
    if branch != "main":
        project.git("switch", "--quiet", "--create", branch)
    project.init(*task)
    project.write("app.py", CHANGED)


def add_remote(project):
    project.git("remote", "add", "origin", "../origin.git")
    project.git("update-ref", "refs/remotes/origin/main", "main")
    project.git("branch", "--set-upstream-to", "origin/main", "main")


def two_tasks(project, branch):
    begin(project, branch)
    project.approve_code()
    project.commit("Add a mean")
    project.init("Add a largest price")
    project.write("largest.py", "largest = max\n")
    project.approve_code()
    project.commit("Add a largest price")


@story
def open_blockers(project):
    begin(project, "feature/mean")
    project.plan(approve()).ok()
    proof = "python3 -B -c 'import app, sys; sys.tracebacklimit = 0; print(app.mean([]))'"
    others = [finding("Цена is not rounded", "important"), finding("No test", "important"), finding("Name", "minor")]
    old = finding("total() takes None", "important", pre_existing=True, file="app.py", line=2)
    project.code(run(proof), send_back(empty_list(proof=proof), *others, old)).ok()
    project.write("test_app.py", "import app\n\nassert app.mean([1, 3]) == 2\n")
    project.code(send_back(F1="open", F2=("open", "Cents are still lost."), F3="fixed")).ok()


@story
def approved_plan(project):
    project.git("switch", "--quiet", "--create", "mean")
    project.init()
    project.plan(send_back(finding("No word on an empty list", "important"))).ok()
    project.plan(approve(F1="fixed"), text="# What\nAdd mean() to app.py. An empty list gives 0.\n").ok()


@story
def waiver(project):
    begin(project)
    project.code(send_back(empty_list())).ok()
    project.review("waive", "F1", "--reason", "The list is never empty").ok()


@story
def deep_round(project):
    begin(project)
    accounts = [
        {"id": "C1", "outcome": "kept", "finding": 1, "reason": "It raises."},
        {"id": "C2", "outcome": "refuted", "finding": None, "reason": "Nothing is logged."},
    ]

    def reply(body):
        if "\n\nCorrectness." in prompt_of(body):
            return send_back(empty_list())
        if "\n\nSecurity and" in prompt_of(body):
            return send_back(finding("Prices are logged"))
        if "## Your focus" in prompt_of(body):
            return approve()
        return send_back(empty_list(), extra={"candidates": accounts})

    project.model.play(then=reply)
    project.review("code", "Added mean()", "--deep").ok()


@story
def once(project):
    project.write("app.py", CHANGED)
    project.model.play(send_back(empty_list()))
    project.review("once", "empty input").ok()


@story
def archives(project):
    begin(project, "abandoned", "A task that was replaced")
    project.code(send_back(empty_list())).ok()
    project.state("reset", "--full").ok()
    project.git("restore", "app.py")
    project.git("switch", "--quiet", "main")
    begin(project)
    project.code(send_back(empty_list())).ok()
    project.write("app.py", FIXED)
    project.code(approve(F1="fixed")).ok()
    project.commit("Add a mean")
    project.init("The next task")


@story
def approved_committed(project):
    add_remote(project)
    begin(project)
    project.approve_code()
    project.commit("Add a mean")


@story
def approved_uncommitted(project):
    begin(project)
    project.write("docs/средняя цена.md", "mean() gives the mean.\r\n")
    project.git("rm", "--quiet", "README.md")
    project.approve_code()


@story
def approved_fixed_elsewhere(project):
    begin(project)
    project.code(send_back(empty_list())).ok()
    project.write("README.md", "Prices. mean() needs at least one.\n")
    project.code(approve(F1="fixed")).ok()


@story
def approved_then_edited(project):
    begin(project)
    project.approve_code()
    project.write("app.py", FIXED)


@story
def approved_then_sent_back(project):
    begin(project)
    project.approve_code()
    project.state("reset").ok()
    project.code(send_back(empty_list())).ok()


@story
def approved_two_tasks(project):
    add_remote(project)
    two_tasks(project, "prices")


@story
def approved_on_trunk(project):
    project.write("old.py", "before = 'any review'\n")
    project.commit("Work before the first cycle")
    two_tasks(project, "main")


@story
def approved_path(project):
    begin(project)
    project.write("README.md", "Edited, and outside the scope.\n")
    project.approve_code("--path", "app.py")


@story
def approved_with_env_and_description(project):
    begin(project)
    project.write(".env", "MODE=test\n")
    project.write("change.md", "Added mean().\n")
    project.model.play(approve())
    project.review("code", "--description-file", "change.md").ok()


@story
def stopped(project):
    begin(project)
    project.code(send_back(empty_list())).ok()
    project.review("stop").ok()


@story
def failed_round(project):
    begin(project)
    project.code(send_back(empty_list())).ok()
    project.write("app.py", FIXED)
    assert project.code(http_error(500)).status == "ERROR"


@story
def committed_before_review(project):
    project.write("list.txt", LINES)
    project.commit("A list")
    add_remote(project)
    project.git("switch", "--quiet", "--create", "list")
    for task, line in (("First", "line 8"), ("Second", "line 10")):
        project.init(task)
        project.write("list.txt", (project.repo / "list.txt").read_text().replace(line, task))
        project.commit(task)
        project.approve_code()


@story
def shared_after_rebase(project):
    project.write("list.txt", LINES)
    project.commit("A list")
    add_remote(project)
    begin(project)
    project.write("list.txt", LINES.replace("line 8", "ours"))
    project.code(send_back(empty_list(), finding("Name", "minor"))).ok()
    project.review("waive", "F1", "--reason", "The list is never empty").ok()
    project.commit("Add a mean")
    project.git("switch", "--quiet", "main")
    project.write("list.txt", LINES.replace("line 1\n", "theirs\n"))
    project.git("update-ref", "refs/remotes/origin/main", project.commit("Theirs"))
    project.git("rebase", "--quiet", "main", "mean")
    project.init("Add a largest price", env={"CLAUDE_CODE_SESSION_ID": "author-1"})
    project.write("largest.py", "largest = max\n")
    project.approve_code(env={"CLAUDE_CODE_SESSION_ID": "author-1"})
    project.write("README.md", "Prices, and more.\n")
    project.review("accept", "--reason", "Only prose").ok()
    project.commit("Add a largest price")
    project.review("share").ok()


@story
def carried_and_decided(project):
    begin(project)
    project.code(send_back(empty_list(), finding("No test"), finding("Slow"), finding("Not rounded"))).ok()
    project.commit("Add a mean")
    project.init("Again")
    (rounding,) = (each for each in project.review("findings", "--json").json["findings"] if "round" in each["title"])
    project.review("waive", rounding["id"], "--reason", "Cents only").ok()
    project.write("app.py", FIXED)
    project.code(send_back(F1="fixed", F2="open", F3="withdrawn"), text="- F3: disputed, it is linear.").ok()


@story
def plan_sent_back(project):
    project.init(env={"CLAUDE_CODE_SESSION_ID": "author-1"})
    project.plan(send_back(finding("No rollback")), env={"CLAUDE_CODE_SESSION_ID": "author-1"}).ok()
    project.state("reset", "--full").ok()
    project.write("app.py", CHANGED)
    project.model.play(send_back(empty_list()))
    project.review("once").ok()


def as_text(content):
    try:
        return [content.decode()]
    except UnicodeDecodeError:
        return base64.b64encode(content).decode()


def recording(project):
    commands = ["report --format json", "status --json", "history --json", "check --json", "check HEAD --json"]
    printed = {command: project.review(*command.split()).json for command in commands}
    for past in printed["history --json"]["cycles"]:
        command = f"report {past['cycle']} --format json"
        printed[command] = project.review(*command.split()).json
    paths = [path for path in sorted(project.repo.rglob("*")) if path.is_file() and ".git" not in path.parts]
    # Nothing reads these again.
    paths = [path for path in paths if not path.name.endswith((".log", ".prompt.md"))]
    paths += [project.repo / ".git/HEAD", project.repo / ".git/config"]
    paths += [path for path in sorted(project.repo.glob(".git/codex-review/**/*")) if path.is_file()]
    return {
        "commits": [project.run("git", "fast-export", "--all").ok().out],
        "files": {str(path.relative_to(project.repo)): as_text(path.read_bytes()) for path in paths},
        "printed": {command: json.dumps(value, ensure_ascii=False) for command, value in printed.items()},
    }


if __name__ == "__main__":
    folder, *names = sys.argv[1:]
    for name in names:
        with Project(ROOT) as project:
            project.start_repository({"app.py": APP, "README.md": "Prices.\n"})
            STORIES[name](project)
            text = json.dumps(recording(project), indent=1, ensure_ascii=False)
        shutil.rmtree(ROOT)
        (Path(__file__).parent / folder / f"{name}.json").write_text(f"{text}\n")
