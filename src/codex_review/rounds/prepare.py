"""From a cycle and a request to the spec of a round. It may refuse, and it stores nothing."""

from pathlib import Path

from msgspec.structs import replace

from codex_review.approvals.branch import Branch
from codex_review.change.code_work import CodeWork
from codex_review.change.plan_work import PlanWork
from codex_review.change.presentation import Work
from codex_review.config import Config
from codex_review.model import counters, rulings
from codex_review.model.change import Names
from codex_review.model.record import Cycle, Round, Scope, note_file, now, request_file
from codex_review.prompts import compose
from codex_review.prompts.compose import Brief, Document
from codex_review.prompts.rules import Rules, mentioned_paths, project_rules
from codex_review.rounds import published, recall
from codex_review.rounds.request import Request, reviewers_for, session_for
from codex_review.rounds.scoping import ScopedChange, scope_change
from codex_review.rounds.spec import Spec
from codex_review.secrets.masker import Masker
from codex_review.secrets.structs import masked
from codex_review.store import files
from codex_review.store.branch import Store, claude_session
from codex_review.store.paths import TASK
from codex_review.store.reading import read_text
from codex_review.text import digest_of, file_name


def prepare(store: Store, config: Config, branch: Branch, cycle: Cycle, request: Request, masker: Masker) -> Spec:
    left_out = cycle.left_out | request.text.left_out(store.paths.location.root)
    change = None
    work: Work
    if request.phase == "code":
        change = scope_change(branch, request.choice, config.base_branch, left_out)
        masker.is_denied = published.denied(branch, change.own_changes + change.snapshot.work)
        masker.recall(cycle.masked_places())
        edited_meanwhile = change.edited_meanwhile if change.is_on_disk else None
        work = CodeWork(branch.objects, change.snapshot, change.reviewed, masker, edited_meanwhile)
        # Only now does the masker know the secrets in the change.
        request = _masked(request, masker)
        base, changed = change.point.own, [each.path for each in change.snapshot.changes]
    else:
        masker.is_denied = published.denied(branch, [])
        request = _masked(request, masker)
        work = PlanWork(request.text, branch.objects, masker)
        base, changed = published.base_commit(branch, config), mentioned_paths(request.text.text)
    config = published.config_at(store, branch, base, config)
    rules = masked(project_rules(branch.git, branch.tree(base), changed), masker)

    reviewers = reviewers_for(cycle, config, request)
    session = session_for(cycle, config, reviewers[0])
    pending = _pending(store.paths.home, cycle, request, work, reviewers[0], rules)
    occasion = rulings.Occasion(cycle.id, pending.number, now())
    findings = recall.with_carried(cycle, recall.carried_in(cycle, branch.ledger, work, change), occasion)
    brief = _brief(store.paths.home, cycle, config, request, pending, rules)
    remembered = recall.remembered(changed, findings, work, change, masker) if change else []
    brief = replace(brief, guide=masker.mask(brief.guide), remembered=remembered)
    wants_depth = request.deep or config.depth == "deep"
    is_first = not counters.tally(cycle, request.phase).reviews_completed
    if request.deep and not is_first:
        pending = replace(pending, notices=["Only a phase's first round is deep. This one was an ordinary round."])
    known = [each for each in cycle.rounds if session.briefed and each.session == session.id and not each.stored]
    last = {each.phase: each for each in known}
    plan = cycle.approved_plan
    told = (brief.task.text, brief.plan and brief.plan.text, brief.guide, brief.calibrated, rules.files)
    settings = (config.session_id, config.model, config.claude_model, config.effort, config.fast_mode, config.yolo)
    asked = (request.phase, request.text.digest, work.digest, work.cache_key(), reviewers, wants_depth)
    return Spec(
        request=request,
        config=config,
        pending=pending,
        key=digest_of(ascii((asked, told, settings))),
        work=work,
        change=change,
        brief=brief,
        reviewers=reviewers,
        deep=wants_depth and is_first,
        pass_key=digest_of(ascii((work.digest, told))),
        session=session,
        previous=last.get(request.phase),
        session_has_plan=plan is not None and "plan" in last and last["plan"].subject == plan.digest,
        findings=findings,
        scope=_scope(cycle, change),
        left_out=left_out,
        claude_session=claude_session(),
    )


def _masked(request: Request, masker: Masker) -> Request:
    return replace(request, text=request.text.masked(masker), focus=masker.mask(request.focus))


def _scope(cycle: Cycle, change: ScopedChange | None) -> Scope | None:
    if cycle.once:
        return None
    return change.scope if change else cycle.scope


def _pending(directory: Path, cycle: Cycle, request: Request, work: Work, reviewer: str, rules: Rules) -> Round:
    iteration = counters.tally(cycle, request.phase).iteration + 1
    is_plan_file = request.phase == "plan" and request.text.path
    return Round(
        number=len(cycle.rounds) + 1,
        phase=request.phase,
        iteration=iteration,
        limit=request.limit or cycle.max_iterations,
        # The shell plugin's attempts may have left only a log.
        attempt=files.free_stem(directory, f"codex-{request.phase}-{iteration}", ".request.md", ".log"),
        subject=work.digest,
        plan_path=file_name(str(request.text.path)) if is_plan_file else "",
        reviewer=reviewer,
        rules=Names.of([file_name(each.path) for each in rules.files]),
        rules_left_out=Names.of([file_name(name) for name in rules.left_out]),
    )


def _brief(directory: Path, cycle: Cycle, config: Config, request: Request, pending: Round, rules: Rules) -> Brief:
    task = "" if cycle.once else read_text(directory / TASK) or cycle.task_description
    brief = Brief(
        phase=request.phase,
        iteration=pending.iteration,
        label=cycle.task_description,
        task=Document(task or compose.unstated_task(request.focus), directory / TASK),
        guide=config.plan_guide if request.phase == "plan" else config.code_guide,
        calibrated=config.calibrated,
        rules=rules,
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
