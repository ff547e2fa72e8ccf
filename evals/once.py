"""The `ordinary` and `deep` modes: `codex-review once`, as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

from codex_review.model.session import Tokens
from evals.case import Case
from evals.review import Finding, Review


def review(case: Case, root: Path, deep: bool) -> Review:
    command = [sys.executable, "-m", "codex_review", "once", "--json", case.brief]
    if deep:
        command.append("--deep")
    if case.plan:
        command += ["--plan-file", "-"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        try:
            out, err = process.communicate(case.plan)
        except KeyboardInterrupt:
            # Killing it, as `subprocess.run` does, would leave its reviewers running.
            process.terminate()
            process.communicate()
            raise
    if not out:
        return Review(error=f"codex-review ended with code {process.returncode}: {err.strip()[-500:]}")
    return _read(json.loads(out))


def _read(result: dict) -> Review:
    if result["status"] == "ERROR":
        return Review(error=result["error"])
    done = result["round"]
    tokens = Tokens(**done["tokens"])
    return Review(done["verdict"] != "APPROVED", [_finding(each) for each in result["blocking"]], tokens)


def _finding(found: dict) -> Finding:
    text = "\n".join((found["title"], found["scenario"], found["fix"]))
    if found["phase"] == "plan":
        return Finding(found["file"], text)
    return Finding(found["file"], text, found["confirmed"])
