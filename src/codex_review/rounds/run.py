"""Running a round: the open proofs, any deep passes, the conversation, and the checks of its answer."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from codex_review.change.code_work import CodeWork
from codex_review.change.presentation import Previous
from codex_review.errors import ReviewError, explain
from codex_review.git.objects import Objects
from codex_review.model import verdict
from codex_review.model.finding import Finding
from codex_review.model.record import Round
from codex_review.model.session import Session, Tokens
from codex_review.prompts import compose, listing
from codex_review.prompts.answer import Answer, Expected, Ruling
from codex_review.rounds import recall
from codex_review.rounds.conversation import Conversation, Objection
from codex_review.rounds.evidence import Evidence
from codex_review.rounds.proofs import Prover, stock_change
from codex_review.rounds.site import Site
from codex_review.rounds.spec import Failed, Outcome, Spec
from codex_review.secrets.structs import masked
from codex_review.store import files
from codex_review.store.paths import OBJECTS


def run(spec: Spec, site: Site, objects: Objects, tell: Callable[[str], None]) -> Outcome | Failed:
    attempt = _Attempt(spec, site, objects)
    try:
        return attempt.run(tell)
    except (ReviewError, OSError) as error:
        return attempt.failed(explain(error))


class _Attempt:
    def __init__(self, spec: Spec, site: Site, objects: Objects) -> None:
        self._spec = spec
        self._site = site
        self._objects = objects
        self._directory = site.paths.home
        self._started = time.monotonic()
        self._conversation: Conversation | None = None
        self._passes = None
        if spec.deep:
            from codex_review.rounds.deep import Passes

            self._passes = Passes(spec, site)

    def run(self, tell: Callable[[str], None]) -> Outcome:
        spec, site, pending = self._spec, self._site, self._spec.pending
        log = self._directory / f"{pending.attempt}.log"
        # Passes must not come across the description.
        if not spec.deep or pending.phase == "plan":
            self._save_request()
        files.replace(log, "")
        spec.work.save(self._directory, pending.attempt)
        # The probe may still be running, so the work is made ready to show first.
        self._shown = spec.work.show(_as_previous(spec.previous) if spec.previous else None)
        workspace = site.workspace(log)
        self._stock_the_lab()
        if self._passes:
            names = ", ".join(f"{each.name} ({each.reviewer})" for each in self._passes.planned)
            tell(f"Deep review: {len(self._passes.planned)} passes in parallel, then one merge. Passes: {names}")
            self._passes.run()
            self._save_request()
        evidence = Evidence(spec, self._objects, Prover(site.lab, workspace, pending.phase), site.masker)
        findings = [evidence.brought_up_to_date(finding) for finding in spec.findings]
        self._conversation = Conversation(site.reviewer(pending.reviewer), replace(spec.session), workspace)
        answer = self._conversation.review(
            lambda session: self._messages(session, findings),
            self._expected(findings),
            lambda answer: self._objection(answer, findings, evidence),
        )
        return self._outcome(self._conversation, answer, findings, evidence)

    def failed(self, error: ReviewError) -> Failed:
        conversation = self._conversation
        cause = " ".join([*(conversation.notices if conversation else ()), error.cause])
        if self._passes and self._passes.records:
            cause += " A retry reuses the finished passes."
        session = conversation.session if conversation else self._spec.session
        replies = conversation.replies if conversation else []
        return Failed(ReviewError(cause, error.fix), session, self._seconds(), self._tokens(), replies)

    def _stock_the_lab(self) -> None:
        """A plan has no change, so both sides of its lab are HEAD."""
        lab, objects = self._site.lab, self._objects
        lab.hide(self._site.sandbox().hidden)
        if self._spec.change:
            stock_change(lab, objects, self._spec.change)
        else:
            lab.stock(objects, objects.git.tree(objects.git.commit("HEAD")), [])

    def _messages(self, session: Session, findings: list[Finding]) -> list[str]:
        spec = self._spec
        reviewer = self._site.reviewer(spec.pending.reviewer)
        is_known = session.briefed and session.id == spec.session.id
        previous = spec.previous if is_known else None
        is_told = previous is not None and previous.sandbox == self._site.sandbox().description
        audience = compose.Audience(
            has_instructions=reviewer.takes_instructions(session),
            has_task=session.briefed,
            has_plan=is_known and spec.session_has_plan,
            has_rules=session.rules,
            abilities="" if is_told else self._site.abilities(reviewer),
        )
        if spec.previous and not is_known:
            self._shown = spec.work.show(None)
        candidates = self._passes.for_merging() if self._passes else ""
        return compose.round_messages(spec.brief, audience, self._shown.parts, findings, candidates)

    def _expected(self, findings: list[Finding]) -> Expected:
        blockers = [each for each in findings if self._blocks(each)]
        return Expected(
            blockers=[each.id for each in blockers],
            candidates=list(self._passes.claims) if self._passes else (),
            calibrated=self._spec.brief.calibrated,
            failing=[each.id for each in blockers if each.rerun and each.rerun.outcome == "failed"],
        )

    def _objection(self, answer: Answer, findings: list[Finding], evidence: Evidence) -> Objection | None:
        """A new blocker whose own proof says that the behaviour is right."""
        standing = {name for each in findings if each.status in ("open", "waived") for name in (each.id, each.key)}
        new = [claim for claim in answer.findings if claim.proof and claim.repeats not in standing]
        checked = [(claim, evidence.finding(claim)) for claim in new]
        passed = [
            (claim, finding)
            for claim, finding in checked
            if self._blocks(finding) and finding.reproduction and finding.reproduction.change.outcome == "passed"
        ]
        if not passed:
            return None
        return Objection(listing.unreproduced([finding for _, finding in passed]), [claim for claim, _ in passed])

    def _outcome(
        self, conversation: Conversation, unmasked: Answer, findings: list[Finding], evidence: Evidence
    ) -> Outcome:
        spec, site = self._spec, self._site
        raised = [evidence.finding(claim) for claim in unmasked.findings]
        answer = masked(replace(unmasked, findings=[]), site.masker)
        # Of two rulings on one finding, `open` counts.
        rulings = {each.id: each for each in sorted(answer.rulings, key=lambda each: each.status == "open")}
        findings = [self._retraced(finding, rulings.get(finding.id), evidence) for finding in findings]
        unread = self._refuse_an_unread_approval(conversation, [*raised, *_still_open(findings, rulings)])
        notices = [*spec.pending.notices, *conversation.notices]
        if fault := conversation.reviewer.sandbox_fault(conversation.workspace):
            notices.append(f"The reviewer could run no command, and saw only its prompt. {fault.cause} {fault.fix}")
        candidates, positions = self._passes.accounted(answer) if self._passes else ([], {})
        done = replace(
            spec.pending,
            change=spec.work.finish(),
            model=conversation.model,
            session=conversation.session.id,
            sandbox=site.sandbox().description,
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
        if isinstance(spec.work, CodeWork):
            self._objects.keep(self._directory / OBJECTS, without=spec.work.unsafe_blobs)
        sent = [*conversation.session.rules, *(each.digest for each in spec.brief.rules.files)]
        cited = sorted({each.file for each in raised if each.file})
        return Outcome(
            done=done,
            session=replace(conversation.session, rules=list(dict.fromkeys(sent))),
            findings=findings,
            rulings=rulings,
            raised=raised,
            known=recall.remembered(cited, findings, spec.work, spec.change, site.masker) if spec.change else [],
            seen_before={each.file for each in raised if self._shown.seen_before(each.file)},
            answers=_answers(spec.request.text.text, findings),
            positions=positions,
            replies=conversation.replies,
        )

    def _retraced(self, finding: Finding, ruling: Ruling | None, evidence: Evidence) -> Finding:
        if finding.status != "open" or finding.phase != self._spec.pending.phase:
            return finding
        return evidence.retraced(finding, is_fixed=ruling is not None and ruling.status == "fixed")

    def _refuse_an_unread_approval(self, conversation: Conversation, standing: list[Finding]) -> bool:
        """Returns whether part of the work went unread."""
        unread = bool(self._shown.must_read) and not conversation.has_read
        if unread and not any(map(self._blocks, standing)):
            raise conversation.reviewer.sandbox_fault(conversation.workspace) or ReviewError(
                "The reviewer approved without running one successful command, though this did not fit "
                f"in its prompt: {self._shown.must_read}.",
                "Run the same command again, or review the work in smaller parts.",
            )
        return unread

    def _blocks(self, finding: Finding) -> bool:
        return finding.phase == self._spec.pending.phase and verdict.blocks(finding, self._spec.brief.calibrated)

    def _save_request(self) -> None:
        files.replace(self._directory / self._spec.pending.request_file, self._spec.request.text.data)

    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 2)

    def _tokens(self) -> Tokens:
        return sum((part.tokens for part in (self._conversation, self._passes) if part), Tokens())


def _answers(text: str, findings: list[Finding]) -> dict[str, str]:
    ids = [each.id for each in findings if each.status == "open"]
    if not any(name in text.upper() for name in ids):
        return {}
    from codex_review.rounds.responses import responses

    return responses(text, ids)


def _still_open(findings: list[Finding], rulings: dict[str, Ruling]) -> list[Finding]:
    return [each for each in findings if each.id not in rulings or rulings[each.id].status == "open"]


def _as_previous(done: Round) -> Previous:
    if done.change is None:
        return Previous(done.attempt, done.subject, unread=done.unread)
    return Previous(done.attempt, done.subject, done.change.point, done.unread, done.change.head)
