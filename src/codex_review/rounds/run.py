"""Running a round: the open proofs, any deep passes, the conversation, and the checks of its answer."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from codex_review.errors import ReviewError, explain
from codex_review.model.finding import Finding
from codex_review.model.proof import Mark, ProjectCheck
from codex_review.model.session import Session, Tokens
from codex_review.prompts import compose, listing
from codex_review.prompts.answer import Answer, Claim, Expected, Ruling
from codex_review.rounds.conversation import Conversation, Objection
from codex_review.rounds.deep import Passes
from codex_review.rounds.project_check import run_check
from codex_review.rounds.proofs import Prover
from codex_review.rounds.runner import Runner
from codex_review.rounds.spec import Failed, Outcome, Spec
from codex_review.secrets.structs import with_texts
from codex_review.store import files

# Makes a finding of what the reviewer claims, with its place checked.
Examine = Callable[[Claim], Finding]


def run(spec: Spec, runner: Runner, examine: Examine, tell: Callable[[str], None]) -> Outcome | Failed:
    attempt = _Attempt(spec, runner, examine)
    try:
        return attempt.run(tell)
    except (ReviewError, OSError) as error:
        return attempt.failed(explain(error))


class _Attempt:
    def __init__(self, spec: Spec, runner: Runner, examine: Examine) -> None:
        self._spec = spec
        self._runner = runner
        self._examine = examine
        self._directory = runner.paths.home
        self._started = time.monotonic()
        self._shown = spec.update or spec.whole
        self._conversation: Conversation | None = None
        self._passes = Passes(spec, runner) if spec.deep else None
        self._check: ProjectCheck | None = None

    def run(self, tell: Callable[[str], None]) -> Outcome:
        spec, runner, pending = self._spec, self._runner, self._spec.pending
        log = self._directory / f"{pending.attempt}.log"
        # Passes must not come across the description.
        if not spec.deep or pending.phase == "plan":
            self._save_request()
        files.replace(log, "")
        for name, content in spec.files.items():
            files.replace(self._directory / name, content)
        workspace = runner.workspace(log)
        runner.lab.stock(spec.stock, runner.sandbox().hidden)
        if spec.check_key:
            self._check = run_check(spec, runner, workspace, tell)
        if self._passes:
            names = ", ".join(f"{planned.name} ({planned.reviewer})" for planned in self._passes.planned)
            tell(f"Deep review: {len(self._passes.planned)} passes in parallel, then one merge. Passes: {names}")
            self._passes.run(self._check)
            self._save_request()
        prover = Prover(runner.lab, workspace, pending.phase)
        findings = []
        for finding in spec.findings:
            is_open_on_code = finding.status == "open" and finding.phase == pending.phase == "code"
            findings.append(prover.proved_again(finding) if is_open_on_code and not finding.is_demoted else finding)
        self._conversation = Conversation(runner.reviewer(pending.reviewer), replace(spec.session), workspace)
        answer = self._conversation.review(
            lambda session: self._messages(session, findings),
            self._expected(findings),
            lambda answer: self._objection(answer, findings, prover),
        )
        raised = [self._checked(claim, prover) for claim in answer.findings]
        return self._outcome(self._conversation, answer, findings, raised)

    def failed(self, error: ReviewError) -> Failed:
        conversation = self._conversation
        cause = " ".join([*(conversation.notices if conversation else ()), error.cause])
        if self._passes and self._passes.records:
            cause += " A retry reuses the finished passes."
        session = conversation.session if conversation else self._spec.session
        replies = conversation.replies if conversation else []
        return Failed(ReviewError(cause, error.fix), session, self._seconds(), self._tokens(), replies)

    def _messages(self, session: Session, findings: list[Finding]) -> list[str]:
        spec, runner = self._spec, self._runner
        reviewer = runner.reviewer(spec.pending.reviewer)
        is_known = session.briefed and session.id == spec.session.id
        is_told = is_known and spec.known_sandbox == runner.sandbox().description
        audience = compose.Audience(
            has_instructions=reviewer.takes_instructions(session),
            has_task=session.briefed,
            has_plan=is_known and spec.session_has_plan,
            has_rules=session.rules,
            abilities="" if is_told else runner.abilities(reviewer),
        )
        if not is_known:
            self._shown = spec.whole
        candidates = self._passes.for_merging() if self._passes else ""
        return compose.round_messages(
            replace(spec.brief, check=self._check), audience, self._shown.parts, findings, candidates
        )

    def _expected(self, findings: list[Finding]) -> Expected:
        blockers = [finding for finding in findings if self._blocks(finding)]
        return Expected(
            blockers=[finding.id for finding in blockers],
            candidates=list(self._passes.claims) if self._passes else (),
            calibrated=self._spec.brief.calibrated,
            failing=[finding.id for finding in blockers if finding.still_fails],
        )

    def _checked(self, claim: Claim, prover: Prover) -> Finding:
        finding = replace(self._examine(claim), calibrated=self._spec.brief.calibrated)
        return prover.proved(finding, claim.proof)

    def _objection(self, answer: Answer, findings: list[Finding], prover: Prover) -> Objection | None:
        """A new blocker whose own proof says that the behaviour is right."""
        unsettled = {name for each in findings if each.status in ("open", "waived") for name in (each.id, each.key)}
        claims, passed = [], []
        for claim in answer.findings:
            if claim.proof and claim.repeats not in unsettled:
                finding = self._checked(claim, prover)
                if self._blocks(finding) and finding.proof_mark is Mark.NOT_REPRODUCED:
                    claims.append(claim)
                    passed.append(finding)
        return Objection(listing.unreproduced(passed), claims) if passed else None

    def _outcome(
        self, conversation: Conversation, unmasked: Answer, findings: list[Finding], raised: list[Finding]
    ) -> Outcome:
        spec, runner = self._spec, self._runner
        answer = with_texts(replace(unmasked, findings=[]), runner.masker.mask)
        # Of two rulings on one finding, `open` counts.
        rulings = {each.id: each for each in sorted(answer.rulings, key=lambda each: each.status == "open")}
        unread = self._refuse_an_unread_approval(conversation, [*raised, *_still_open(findings, rulings)])
        notices = [*spec.pending.notices, *conversation.notices]
        if fault := conversation.reviewer.sandbox_fault(conversation.workspace):
            notices.append(f"The reviewer could run no command, and saw only its prompt. {fault.cause} {fault.fix}")
        elif fault := runner.sandbox().fault:
            notices.append(f"The reviewer could only read. {fault.cause} {fault.fix}")
        if failure := runner.lab.failure(conversation.workspace):
            notices.append(f"A copy in the reviewer's lab could not be made, so it may have run no test. {failure}")
        candidates, positions = self._passes.accounted(answer) if self._passes else ([], {})
        done = replace(
            spec.pending,
            change=spec.pending.change and replace(spec.pending.change, parts=len(self._shown.parts)),
            model=conversation.model,
            session=conversation.session.id,
            sandbox=runner.sandbox().description,
            check=self._check,
            summary=answer.summary,
            ran=answer.ran,
            unverified=answer.unverified,
            question=(answer.question or "").strip(),
            unread=unread,
            passes=self._passes.records if self._passes else [],
            candidates=candidates,
            notices=notices,
            seconds=self._seconds(),
            tokens=self._tokens(),
        )
        sent = [*conversation.session.rules, *(rule.digest for rule in spec.brief.rules.files)]
        return Outcome(
            done=done,
            session=replace(conversation.session, rules=list(dict.fromkeys(sent))),
            findings=findings,
            rulings=rulings,
            raised=raised,
            shown=self._shown,
            positions=positions,
            replies=conversation.replies,
        )

    def _refuse_an_unread_approval(self, conversation: Conversation, findings: list[Finding]) -> bool:
        """Returns whether part of the work went unread."""
        unread = bool(self._shown.must_read) and not conversation.has_read
        if unread and not any(map(self._blocks, findings)):
            raise conversation.reviewer.sandbox_fault(conversation.workspace) or ReviewError(
                "The reviewer approved without running one successful command, though this did not fit "
                f"in its prompt: {self._shown.must_read}.",
                "Run the same command again, or review the work in smaller parts.",
            )
        return unread

    def _blocks(self, finding: Finding) -> bool:
        return finding.phase == self._spec.pending.phase and finding.needs_ruling

    def _save_request(self) -> None:
        files.replace(self._directory / self._spec.pending.request_file, self._spec.request.text.data)

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 2)

    def _tokens(self) -> Tokens:
        return sum((part.tokens for part in (self._conversation, self._passes) if part), Tokens())


def _still_open(findings: list[Finding], rulings: dict[str, Ruling]) -> list[Finding]:
    return [each for each in findings if each.id not in rulings or rulings[each.id].status == "open"]
