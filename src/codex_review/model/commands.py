"""How commands are spelt wherever a message names one."""

import shlex

INIT = 'codex-review init "TASK"'
CODE = 'codex-review code "DESCRIPTION"'
ONCE = "codex-review once"
WAIT = "codex-review wait"
STOP = "codex-review stop"
CHECK = "codex-review check"
FINDINGS = "codex-review findings"
HISTORY = "codex-review history"
SHARE = "codex-review share"
REPRO = "codex-review repro"
FIX = "codex-review fix"
ACCEPT = 'codex-review accept --reason "WHY"'
DOCTOR = "codex-review doctor"
SETUP = "codex-review setup"
RESET = "codex-state reset"
RESET_FULLY = "codex-state reset --full"
IMPLEMENT = "codex-state set phase implementing"


def send(phase: str, plan_path: str = "") -> str:
    if phase == "code":
        return CODE
    return f"codex-review plan --plan-file {shlex.quote(plan_path) if plan_path else 'PLAN_FILE'}"


def move(branch: str) -> str:
    return shlex.join(["codex-state", "move", branch])


def waive(finding: str, reason: str = "WHY") -> str:
    return f'codex-review waive {finding} --reason "{reason}"'


def report(name: str) -> str:
    return f"codex-review report {name}"
