"""`check` on a long branch: as it was approved, with an edit on top, and after rebases."""

from benchmarks.timing import medians, ms, row, target
from testbed.replies import approve

COMMITS_A_TASK = 10


def build(machine, tasks):
    """Each task adds a file and edits one that every task, and later the target, edits too."""
    shared = [f"setting_{number} = 0\n" for number in range(5 * tasks + 10)]
    machine.write("settings.py", "".join(shared))
    machine.commit("Settings")
    machine.git("clone", "--quiet", "--bare", ".", "../origin.git")
    machine.git("remote", "add", "origin", "../origin.git")
    machine.git("fetch", "--quiet", "origin")
    machine.git("switch", "--quiet", "--create", "feature")
    machine.model.play(then=approve())
    for task in range(tasks):
        machine.review("init", f"Task {task}").ok()
        shared[5 * task] = f"setting_{5 * task} = 1\n"
        machine.write("settings.py", "".join(shared))
        commit = f"echo step_$n = 1 >> task{task}.py && git add -A && git commit -qm Step"
        machine.run("sh", "-ec", f"for n in $(seq {COMMITS_A_TASK}); do {commit}; done").ok()
        machine.review("code", "Done").ok()
        machine.model.requests.clear()


def rebase(machine, old, new):
    machine.git("switch", "--quiet", "--force", "main")
    machine.write("settings.py", (machine.repo / "settings.py").read_text().replace(old, new))
    machine.commit("Theirs")
    machine.git("push", "--quiet", "origin", "main")
    machine.git("rebase", "--quiet", "-Xtheirs", "origin/main", "feature", timeout=600)


def measure(machine, name, most):
    python = (machine.bin / "codex-review").resolve().with_name("python")
    settings = machine.repo / "settings.py"

    def timed(state, code):
        def check():
            done = machine.review("check")
            assert done.code == code, done.text

        unit, taken = medians(lambda: machine.run(python, "-c", "pass"), check, repeats=9)
        cells = (f"`check`, {name}, {state}", f"{ms(taken)}, `python -c pass` {ms(unit)}")
        if most:
            target(*cells, taken / unit, most)
        else:
            row(*cells, f"{taken / unit:.3g}×", "", "")

    timed("as approved", 0)
    rebase(machine, "setting_7 = 0", "setting_7 = 7")
    timed("rebased over an edit to their file", 0)
    settings.write_text(settings.read_text().replace("setting_2 = 0", "setting_2 = 2"))
    timed("rebased and edited", 1)
    rebase(machine, "setting_11 = 0", "setting_11 = 11")
    timed("rebased with a conflict", 1)


def report(new_machine):
    for tasks, most in ((20, 20), (200, None)):
        machine = new_machine(files=200)
        build(machine, tasks)
        measure(machine, f"{COMMITS_A_TASK * tasks:,} commits and {tasks} approvals", most)
