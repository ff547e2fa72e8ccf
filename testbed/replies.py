"""What a scripted model can do, whichever API it speaks."""

from dataclasses import dataclass, field


@dataclass
class Reply:
    text: str | None = None
    # A structured answer: a final message for Codex, a StructuredOutput call for Claude.
    answer: dict | None = None
    commentary: str | None = None
    command: str | None = None
    # The shell that Codex is asked to run it in.
    shell: str | None = None
    # A call of one of Claude Code's tools, as name and input.
    tool: tuple[str, dict] | None = None
    delay: float = 0
    # End the stream early: by hanging up, with this error, or not at all.
    cut: bool = False
    fail: dict | None = None
    hang: bool = False
    status: int = 200
    error: dict = field(default_factory=dict)


def finding(title="Wrong total", severity="critical", **fields):
    return {
        "severity": severity,
        "pre_existing": False,
        "title": title,
        "file": None,
        "line": None,
        "quote": None,
        "scenario": f"A user meets this: {title}.",
        "fix": "Correct it.",
        "proof": None,
        "edits": [],
        "rule": None,
        "repeats": None,
        "caused_by_last_change": False,
    } | fields


def answer(verdict, *findings, summary="Checked.", extra=None, **rulings):
    """Rulings are given as `F1="fixed"`, or as `F1=("open", "the reason")`."""
    pairs = {name: (said, f"It is {said}.") if isinstance(said, str) else said for name, said in rulings.items()}
    return {
        "rulings": [{"id": name, "status": status, "reason": reason} for name, (status, reason) in pairs.items()],
        "findings": list(findings),
        "ran": [],
        "unverified": [],
        "question": None,
        "summary": summary,
        "verdict": verdict,
    } | (extra or {})


def approve(*findings, delay=0, **rest):
    return Reply(answer=answer("APPROVED", *findings, **rest), delay=delay)


def send_back(*findings, delay=0, **rest):
    return Reply(answer=answer("CHANGES_REQUESTED", *findings, **rest), delay=delay)


def run(command, delay=0, shell=None):
    return Reply(command=command, delay=delay, shell=shell)


def http_error(status, **error):
    return Reply(status=status, error={"message": "scripted failure"} | error)
