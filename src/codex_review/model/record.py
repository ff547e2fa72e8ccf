"""The shape of `cycle.json`. It is stored data: a change here needs a new format and a migration."""

import time
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from codex_review.model.change import ObjectId, ReviewedChange
from codex_review.model.session import Session, Tokens

FORMAT = 1
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

Phase = Literal["plan", "code"]
Severity = Literal["critical", "important", "minor"]
Outcome = Literal["APPROVED", "CHANGES_REQUESTED"]
ReviewerName = Literal["codex", "claude"]
Count = Annotated[int, Meta(ge=0)]
# These reach the file system and git's command line, so a record cannot make them anything else.
FileName = Annotated[str, Meta(pattern=r"\A[\w-][\w.-]*\Z")]

SEVERITIES: tuple[Severity, ...] = ("critical", "important", "minor")
COUNTERS = ("iteration", "max_iterations", "reviews_completed")
STATE_FIELDS = ("session_id", "phase", *COUNTERS, "last_review_status", "last_review_timestamp", "task_description")


def now() -> str:
    return time.strftime(TIME_FORMAT, time.gmtime())


class Event(Struct):
    round: int
    kind: Literal["raised", "answered", "upheld", "repeated", "fixed", "withdrawn", "waived"]
    text: str
    at: str = field(default_factory=now)


class Proof(Struct):
    exit_code: int
    output: str


class Finding(Struct, kw_only=True):
    id: str = ""
    phase: Phase
    severity: Severity
    pre_existing: bool = False
    title: str
    file: str | None = None
    line: int | None = None
    quote: str | None = None
    place: Literal["unchecked", "confirmed", "corrected", "not found"] = "unchecked"
    code: str = ""
    scenario: str = ""
    fix: str = ""
    proof: str | None = None
    ran: Proof | None = None
    repeats: str | None = None
    caused_by_last_change: bool = False
    late: bool = False
    repeats_waived: bool = False
    status: Literal["open", "fixed", "withdrawn", "waived"] = "open"
    history: list[Event] = []

    def last_word(self) -> str:
        return self.history[-1].text if self.history else ""


class Pass(Struct):
    name: str
    reviewer: ReviewerName
    failure: str = ""
    reused: bool = False
    seconds: float = 0


class Candidate(Struct, kw_only=True):
    id: str
    source: str
    severity: Severity
    title: str
    file: str | None
    line: int | None
    outcome: Literal["kept", "merged", "refuted"]
    finding: str | None
    reason: str


class Round(Struct, kw_only=True):
    number: int
    phase: Phase
    iteration: int
    limit: int
    attempt: FileName
    # The plan's digest, or the snapshot's.
    subject: str
    plan_path: str = ""
    verdict: Outcome = "CHANGES_REQUESTED"
    summary: str = ""
    blockers: list[str] = []
    reviewer: ReviewerName = "codex"
    session: str = ""
    stored: bool = False
    # Part of the work was left for the reviewer to read, and it ran no command.
    unread: bool = False
    extent: ReviewedChange | None = None
    passes: list[Pass] = []
    candidates: list[Candidate] = []
    notices: list[str] = []
    seconds: float = 0
    tokens: Tokens = Tokens()
    at: str = field(default_factory=now)
    order: int = field(default_factory=time.time_ns)


class Verdict(Struct):
    status: Outcome
    phase: Phase
    subject: str = ""
    plan_path: str = ""


class Approval(Struct):
    round: int
    at: str = field(default_factory=now)
    order: int = field(default_factory=time.time_ns)


class ApprovedPlan(Struct):
    file: FileName
    digest: str
    edited_by_user: bool = False


class Failure(Struct):
    phase: Phase
    cause: str
    fix: str


class Scope(Struct):
    # Empty where the repository had no commit.
    start: ObjectId
    fork: ObjectId
    paths: list[str] = []
    # The start was taken over from a cycle that `init` replaced while it had code blockers.
    inherited: bool = False


class Cycle(Struct, kw_only=True):
    format: int = FORMAT
    session_id: str = ""
    phase: str = ""
    iteration: Count = 0
    max_iterations: Count = 5
    reviews_completed: Count = 0
    last_review_status: str = ""
    last_review_timestamp: str = ""
    task_description: str = ""

    branch: str = ""
    started_at: str = field(default_factory=now)
    once: bool = False
    closed: bool = False
    claude_session: str = ""
    chosen_reviewer: ReviewerName | None = None
    sessions: dict[ReviewerName, Session] = {}
    scope: Scope | None = None
    left_out: dict[str, str] = {}
    calibrated: bool = True

    counted_phase: Phase | None = None
    last_attempt: str = ""
    last_request: str = ""
    verdict: Verdict | None = None
    failure: Failure | None = None
    latest_plan: FileName | None = None
    approved_plan: ApprovedPlan | None = None
    approvals: list[Approval] = []
    rounds: list[Round] = []
    findings: list[Finding] = []
    # Everything spent, including `init` and attempts that gave no verdict.
    seconds: float = 0
    tokens: Tokens = Tokens()

    def __post_init__(self) -> None:
        numbers = range(1, len(self.rounds) + 1)
        code_rounds = {each.number for each in self.rounds if each.extent}
        if [each.number for each in self.rounds] != list(numbers):
            raise ValueError("its rounds are not numbered in order")
        if code_rounds != {each.number for each in self.rounds if each.phase == "code"}:
            raise ValueError("a code round has no scope")
        if any(each.round not in code_rounds for each in self.approvals):
            raise ValueError("an approval names no code round")
        if any(event.round not in numbers for finding in self.findings for event in finding.history):
            raise ValueError("a finding names no round")
        claimed = self.verdict
        if (
            claimed
            and claimed.subject
            and (claimed.status, claimed.phase) == ("APPROVED", "code")
            and not self.approvals
        ):
            raise ValueError("its verdict has no approval behind it")

    def state(self) -> dict[str, str | int]:
        return {name: getattr(self, name) for name in STATE_FIELDS}

    def last_round(self, phase: Phase) -> Round | None:
        return next((each for each in reversed(self.rounds) if each.phase == phase), None)

    def fail(self, attempt: str, failure: Failure) -> None:
        self.last_attempt, self.failure, self.verdict = attempt, failure, None
        self.last_review_status, self.last_review_timestamp = "ERROR", now()
