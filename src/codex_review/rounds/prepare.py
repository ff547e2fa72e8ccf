"""From a cycle and a request to the spec of a round. It may refuse, and it stores nothing."""

from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.change.code_work import CodeWork
from codex_review.change.denied import DenyRules
from codex_review.change.plan_work import PlanWork
from codex_review.change.presentation import Work
from codex_review.config import Config
from codex_review.findings import recall
from codex_review.findings.locate import located
from codex_review.findings.plans import blockers_of_plan
from codex_review.findings.rulings import Stamp
from codex_review.lab.stock import Stock
from codex_review.model import counters
from codex_review.model.change import Names
from codex_review.model.finding import Finding
from codex_review.model.ledger import Ledger
from codex_review.model.record import Cycle, Round, Scope, note_file, now, request_file
from codex_review.prompts import compose
from codex_review.prompts.compose import Brief, Document
from codex_review.prompts.rules import Rules, mentioned_paths, project_rules
from codex_review.rounds import published
from codex_review.rounds.evidence import Examiner
from codex_review.rounds.project_check import check_key
from codex_review.rounds.request import Request, reviewers_for, session_for
from codex_review.rounds.scope import ScopedChange, scope_change
from codex_review.rounds.spec import Spec
from codex_review.sandbox.settings import claude
from codex_review.secrets.masker import Masker
from codex_review.secrets.structs import with_texts
from codex_review.store import files
from codex_review.store.branch import Store
from codex_review.store.paths import TASK
from codex_review.store.reading import read_text
from codex_review.text import digest_of, file_name


def prepare(store: Store, config: Config, branch: Branch, request: Request, masker: Masker) -> tuple[Spec, Examiner]:
    """The examiner holds the reviewer's answer against the work."""
    assert branch.cycle
    directory, objects = store.paths.home, branch.objects
    cycle = replace(branch.cycle, left_out=branch.cycle.left_out | request.text.left_out(objects.location.root))
    branch = replace(branch, cycle=cycle)
    reviewers = reviewers_for(cycle, config, request)
    pending = _pending(directory, cycle, request, reviewers[0])
    configured = claude.configured_folders(objects.location.root)
    change = None
    work: Work
    if request.phase == "code":
        change = scope_change(branch, request.choice, config.base_branch)
        denials = DenyRules(branch.blobs, [*change.whole.changes.values(), *change.snapshot.work], configured)
        masker.is_denied = denials.covers
        masker.recall(cycle.masked_places())
        saved = directory / f"{pending.attempt}.diff"
        work = code = CodeWork(
            objects, change.snapshot, change.reviewed, masker, saved, change.approved_files, change.whole
        )
        # Only now does the masker know the secrets in the change.
        request = _masked(request, masker)
        unseen = [path for path in code.denied if denials.stays_uncovered(path)]
        change = replace(change, reviewed=code.reviewed).without(unseen)
        pending = replace(pending, change=change.reviewed, notices=change.notices)
        base, changed = change.coverage.point.own, [each.path for each in change.snapshot.changes]
        stock = _stock(branch, config, request, change, masker)
        stock.hidden += [stock.root / path for path in code.secret]
    else:
        masker.is_denied = DenyRules(branch.blobs, [], configured).covers
        request = _masked(request, masker)
        work = PlanWork(request.text, objects, masker, directory / pending.request_file)
        base, changed = published.base_commit(branch, config), mentioned_paths(request.text.text)
        # A plan has no change, so both sides of its lab are HEAD.
        stock = published.stocked(branch, branch.git.commit("HEAD") or "", [], None, base, masker)
    as_written, config = config, request.applied_to(published.config_at(store, branch, base, config), reviewers[0])
    if change and as_written.check != config.check:
        notice = "CODEX_CHECK counts as the base has it. Your edit to it applies once that is merged."
        pending = replace(pending, notices=[*pending.notices, notice])
    rules = with_texts(project_rules(objects, objects.tree(base), changed, masker.is_denied), masker.mask)
    pending = replace(
        pending,
        subject=work.digest,
        effort=config.effort,
        rules=Names.of([file_name(rule.path) for rule in rules.files]),
        rules_left_out=Names.of([file_name(name) for name in rules.left_out]),
    )
    findings = _findings(cycle, branch.ledger, pending, change, config.calibrated)
    brief = _brief(directory, cycle, config, request, pending, rules)
    remembered = recall.remembered(branch.ledger, findings, changed, change.coverage.tree) if change else []
    brief = replace(brief, guide=masker.mask(brief.guide), remembered=remembered)

    wants_depth = request.deep or config.depth == "deep"
    is_first = not counters.tally(cycle, request.phase).reviews_completed
    is_deep = wants_depth and is_first
    if request.deep and not is_first:
        pending = replace(
            pending, notices=[*pending.notices, "Only a phase's first round is deep. This one was an ordinary round."]
        )
    session = session_for(cycle, config, reviewers[0])
    last = {
        done.phase: done for done in cycle.rounds if session.briefed and done.session == session.id and not done.stored
    }
    previous, plan = last.get(request.phase), cycle.approved_plan
    checked = check_key(config.check, stock) if change else ""
    told = (brief.task.text, brief.plan and brief.plan.text, brief.guide, brief.calibrated, rules.files, checked)
    settings = (config.session_id, config.model, config.claude_model, config.effort, config.fast_mode, config.yolo)
    asked = (request.phase, request.text.digest, work.digest, work.cache_key(), reviewers, wants_depth)
    spec = Spec(
        request=request,
        config=config,
        pending=pending,
        brief=brief,
        reviewers=reviewers,
        session=session,
        # Otherwise it is only for a session that turns out to be lost, which is too rare to search for.
        whole=work.show(None, searching=previous is None or is_deep),
        update=work.show(previous) if previous else None,
        known_sandbox=previous.sandbox if previous else None,
        session_has_plan=plan is not None and "plan" in last and last["plan"].subject == plan.digest,
        stock=stock,
        files=work.files() | rules.saved_files(),
        findings=findings,
        deep=is_deep,
        key=digest_of(ascii((asked, told, settings))),
        pass_key=digest_of(ascii((work.digest, told))),
        check_key=checked,
        scope=_scope(cycle, change),
        left_out=cycle.left_out,
        author_session=store.author_session,
    )
    return spec, Examiner(pending, work, change, objects, masker)


def _stock(branch: Branch, config: Config, request: Request, change: ScopedChange, masker: Masker) -> Stock:
    whole, point = change.whole, change.coverage.point.own
    # The base of a single commit is its parent, which may be unpublished work.
    if request.choice.commit and point:
        latest = published.base_commit(branch, config)
        if not (latest and branch.git.is_ancestor(point, latest)):
            point = latest
    return published.stocked(branch, whole.point, whole.changes.values(), change.coverage.head, point, masker)


def _findings(
    cycle: Cycle, ledger: Ledger, pending: Round, change: ScopedChange | None, calibrated: bool
) -> list[Finding]:
    """The cycle's, and those of other cycles that the reviewer must rule on."""
    if change is None:
        carried = [] if cycle.once else blockers_of_plan(ledger, pending.subject)
    elif cycle.once:
        is_narrowed = bool(change.scope.paths)
        carried = recall.of_earlier_single_reviews(ledger, cycle.about, pending.subject, change.whole, is_narrowed)
    else:
        carried = change.coverage.blockers
    findings = recall.with_carried(cycle.findings, carried, Stamp(cycle.id, pending.number, now()))
    if change:
        findings = [replace(each, located_in=pending.number) for each in located(findings, change.coverage.tree)]
    return [replace(finding, calibrated=calibrated) for finding in findings]


def _masked(request: Request, masker: Masker) -> Request:
    return replace(request, text=request.text.masked(masker), focus=masker.mask(request.focus))


def _scope(cycle: Cycle, change: ScopedChange | None) -> Scope | None:
    if cycle.once:
        return None
    return change.scope if change else cycle.scope


def _pending(directory: Path, cycle: Cycle, request: Request, reviewer: str) -> Round:
    iteration = counters.tally(cycle, request.phase).iteration + 1
    previous = cycle.last_round(request.phase)
    is_plan_file = request.phase == "plan" and request.text.path
    return Round(
        number=len(cycle.rounds) + 1,
        # The shell plugin's rounds are counted, but not recorded.
        position=previous.position + 1 if previous else iteration,
        phase=request.phase,
        iteration=iteration,
        limit=request.limit or cycle.max_iterations,
        # The shell plugin's attempts may have left only a log.
        attempt=files.free_stem(directory, f"codex-{request.phase}-{iteration}", ".request.md", ".log"),
        subject="",
        plan_path=file_name(str(request.text.path)) if is_plan_file else "",
        reviewer=reviewer,
    )


def _brief(directory: Path, cycle: Cycle, config: Config, request: Request, pending: Round, rules: Rules) -> Brief:
    task = "" if cycle.once else read_text(directory / TASK) or cycle.task_description
    brief = Brief(
        phase=request.phase,
        position=pending.position,
        label=cycle.task_description,
        task=Document(task or compose.unstated_task(request.focus), directory / TASK),
        guide=config.plan_guide if request.phase == "plan" else config.code_guide,
        calibrated=config.calibrated,
        rules=rules,
        directory=directory,
    )
    note = directory / note_file(request.phase, pending.iteration - 1)
    if not cycle.last_round(request.phase) and (inherited := read_text(note)):
        brief = replace(brief, inherited_note=Document(inherited, note))
    if request.phase == "plan":
        return brief
    if request.text.text:
        brief = replace(brief, description=Document(request.text.text, directory / request_file(pending.attempt)))
    if approved := cycle.approved_plan:
        text = read_text(directory / approved.file) or "(Its file has been removed.)"
        plan = Document(text, directory / approved.file)
        return replace(brief, plan=plan, plan_edited_by_user=approved.edited_by_user)
    if not cycle.latest_plan and (directory / "plan.md").is_file():
        return replace(brief, inherited_plan=directory / "plan.md")
    return brief
