"""A cycle, as it is stored in `cycle.json`. A change here needs a new format and a migration."""

import time
from typing import Annotated, Literal

from msgspec import Meta, Struct

from codex_review.model.approval import Approval
from codex_review.model.change import NO_NAMES, Names, ObjectId, ReviewedChange
from codex_review.model.finding import Finding, Phase, Severity, by_severity
from codex_review.model.proof import ProjectCheck
from codex_review.model.session import Session, Tokens

FORMAT = 3
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"

Decision = Literal["APPROVED", "CHANGES_REQUESTED"]
Count = Annotated[int, Meta(ge=0)]
# It reaches the file system, so a record cannot make it anything else.
FileName = Annotated[str, Meta(pattern=r"\A[\w-][\w.-]*\Z")]

COUNTERS = ("iteration", "max_iterations", "reviews_completed")
STATE_FIELDS = ("session_id", "phase", *COUNTERS, "last_review_status", "last_review_timestamp", "task_description")


class Moment(Struct, frozen=True):
    """A time for people, and one by which to sort. The pure rules are given it, and read no clock."""

    at: str
    order: int


def now() -> Moment:
    return Moment(time.strftime(TIME_FORMAT, time.gmtime()), time.time_ns())


class Pass(Struct, frozen=True):
    name: str
    reviewer: str
    # Why the round went on without it.
    failure: str = ""
    reused: bool = False
    seconds: float = 0


class Candidate(Struct, frozen=True, kw_only=True):
    id: str
    source: str
    severity: Severity
    title: str
    file: str | None
    line: int | None
    outcome: Literal["kept", "merged", "refuted"]
    finding: str | None
    reason: str


class Round(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # Its place among all of the cycle's rounds, and among those of its phase. `iteration` starts again after a reset.
    number: int
    position: int
    phase: Phase
    iteration: int
    limit: int
    attempt: FileName
    # The plan's digest, or the snapshot's.
    subject: str
    plan_path: str = ""
    change: ReviewedChange | None = None

    reviewer: str
    model: str = ""
    effort: str = ""
    session: str = ""
    sandbox: str = ""
    check: ProjectCheck | None = None
    rules: Names = NO_NAMES
    rules_left_out: Names = NO_NAMES

    verdict: Decision = "CHANGES_REQUESTED"
    blockers: list[str] = []
    summary: str = ""
    ran: list[str] = []
    unverified: list[str] = []
    question: str = ""
    # It repeats the answer to an identical request.
    stored: bool = False
    # Part of the work was left for the reviewer to read, and it ran no command.
    unread: bool = False
    passes: list[Pass] = []
    candidates: list[Candidate] = []
    notices: list[str] = []
    seconds: float = 0
    tokens: Tokens = Tokens()
    at: str = ""
    order: int = 0

    @property
    def request_file(self) -> str:
        return request_file(self.attempt)


class Verdict(Struct, frozen=True):
    status: Decision
    phase: Phase
    subject: str = ""
    plan_path: str = ""
    order: int = 0


class ApprovedPlan(Struct, frozen=True):
    file: FileName
    digest: str
    edited_by_user: bool = False


class Failure(Struct, frozen=True):
    phase: Phase
    cause: str
    fix: str
    order: int = 0


class Scope(Struct, frozen=True):
    # HEAD when the task began. Empty where the repository had no commit.
    start: ObjectId
    # What `--base` and `--path` chose. The base lapses when the published point leaves `base_point`.
    base: ObjectId | None = None
    base_point: ObjectId = ""
    paths: list[str] = []


class Tally(Struct, frozen=True):
    iteration: Count = 0
    reviews_completed: Count = 0


class Cycle(Struct, frozen=True, kw_only=True):
    """Only the functions in `transitions` make a changed one."""

    format: int = FORMAT
    session_id: str = ""
    phase: str = ""
    iteration: Count = 0
    max_iterations: Count = 5
    reviews_completed: Count = 0
    last_review_status: str = ""
    last_review_timestamp: str = ""
    task_description: str = ""

    id: str = ""
    branch: str = ""
    started_at: str = ""
    once: bool = False
    # The branch that a single review is about. Empty for a commit or a plan.
    about: str = ""
    pull_request: str = ""
    closed: bool = False
    # The author's sessions that opened it, and that last got a verdict in it.
    opened_by: str = ""
    author_session: str = ""
    chosen_reviewer: str | None = None
    sessions: dict[str, Session] = {}
    scope: Scope | None = None
    left_out: dict[str, str] = {}

    # The phase that `iteration` counts, and where the other one's count stands.
    counted_phase: Phase | None = None
    other_tally: Tally = Tally()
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

    def state(self) -> dict[str, str | int]:
        return {name: getattr(self, name) for name in STATE_FIELDS}

    def last_round(self, phase: Phase) -> Round | None:
        return next((each for each in reversed(self.rounds) if each.phase == phase), None)

    def blockers(self, phase: Phase | None = None) -> list[Finding]:
        """What its rounds have sent back, and nobody has settled."""
        in_phase = [finding for finding in self.findings if phase in (None, finding.phase)]
        return by_severity(finding for finding in in_phase if finding.needs_ruling)

    def decision(self, phase: Phase) -> Decision:
        return "CHANGES_REQUESTED" if self.blockers(phase) else "APPROVED"

    def masked_places(self) -> set[str]:
        """Each `path:line` at which one of its rounds masked a value."""
        return {place for each in self.rounds if each.change for place in each.change.masked.first}

    def finding(self, id_or_key: str) -> Finding | None:
        return next((each for each in self.findings if id_or_key in (each.id, each.key)), None)

    def inconsistency(self) -> str | None:
        """Why a record that was read from disk cannot be right, if so."""
        if [each.number for each in self.rounds] != list(range(1, len(self.rounds) + 1)):
            return "its rounds are not numbered in order"
        if any((each.phase == "code") != (each.change is not None) for each in self.rounds):
            return "a code round has no scope"
        code_rounds = {each.number for each in self.rounds if each.change}
        if any(approval.round not in code_rounds for approval in self.approvals):
            return "an approval names no code round"
        if any(not 0 <= event.round <= len(self.rounds) for each in self.findings for event in each.history):
            return "a finding names no round"
        claimed = self.verdict
        claims_approval = claimed and claimed.subject and (claimed.status, claimed.phase) == ("APPROVED", "code")
        if claims_approval and not self.approvals:
            return "its verdict has no approval behind it"
        return None


def request_file(attempt: str) -> str:
    return f"{attempt}.request.md"


def script_file(finding: Finding) -> str:
    return f"proofs/{finding.id}.sh"


def note_file(phase: Phase, iteration: int) -> str:
    return f"notes/{phase}-review-{iteration}.md"
