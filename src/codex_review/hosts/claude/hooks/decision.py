"""Before a shell command: what is the user's to decide brings up Claude Code's dialog, which says what it is."""

from collections.abc import Iterator
from contextlib import suppress

from codex_review.config import Config, load_config
from codex_review.errors import ReviewError
from codex_review.hosts.claude.hooks.calls import REVIEWS, Call, calls_of
from codex_review.hosts.claude.hooks.cycles import left_behind
from codex_review.hosts.claude.hooks.event import Event, Reply, question
from codex_review.model import counters
from codex_review.model.record import COUNTERS, Cycle
from codex_review.store.branch import Store
from codex_review.text import count, one_line


def handle(event: Event) -> Reply | None:
    reasons = [reason for call in calls_of(event) for reason in _decisions(call, event.session)]
    if not reasons:
        return None
    return question("\n".join(dict.fromkeys(reasons)))


def _decisions(call: Call, session: str) -> Iterator[str]:
    if call.args in (["--help"], ["-h"]):
        return
    if call.name in ("waive", "accept"):
        from codex_review.hosts.claude.hooks.subjects import describe

        yield describe(call)
    if "$" in call.name:
        yield "Run a codex-review command whose name is not spelt out. It may be one that is yours to decide."
    if call.name == "stop":
        yield "Give up on the review, with nothing approved, and silence its hooks for this session."
    if call.name == "setup":
        yield "Change how codex-review is installed: its plugin, its settings or its pre-push hook."
    if call.name == "state set" and (counter := next((word for word in call.args if word in COUNTERS), None)):
        yield f"Set {counter} to {one_line(call.args[-1], 40)}, which changes how many review rounds are left."
    if call.name in (*REVIEWS, "state reset"):
        yield from _about_the_cycle(call, session)


def _about_the_cycle(call: Call, session: str) -> Iterator[str]:
    config, cycle = _present(call)
    continued = cycle if call.name in ("plan", "code") else None
    yield from _raised_limit(call, config, continued)
    yield from _other_vendor(call, config, continued)
    yield from _other_settings(call, config)
    if call.name not in ("init", "state reset"):
        return
    paths = call.paths()
    if call.name == "init" and paths and (cycle is None or cycle.closed):
        cycle = left_behind(paths, session)
    if cycle is None or cycle.closed:
        return
    task = one_line(cycle.task_description, 200)
    if (cycle.author_session or cycle.opened_by) not in ("", session):
        verb = "Replace" if call.name == "init" or "--full" in call.args else "Take over"
        yield f"{verb} another Claude session's open cycle, for the task '{task}'."
    if _stands_at_its_limit(cycle):
        rounds = count(cycle.max_iterations, "round")
        blockers = count(len(cycle.blockers()), "open blocker")
        yield f"Start the count afresh. The task '{task}' has reached its limit of {rounds}, with {blockers}."


def _present(call: Call) -> tuple[Config, Cycle | None]:
    """What cannot be read counts as absent. The command itself reports it."""
    config, cycle = Config(), None
    if paths := call.paths():
        with suppress(ReviewError):
            config = load_config(paths.config)
        with suppress(ReviewError):
            cycle = Store(paths).load()
    return config, cycle


def _raised_limit(call: Call, config: Config, cycle: Cycle | None) -> Iterator[str]:
    limit = cycle.max_iterations if cycle and not cycle.closed else config.max_iterations
    for value in _asked_for(call, "--max-iter", "CODEX_MAX_ITERATIONS"):
        if not value.isdecimal() or int(value) > limit:
            yield f"Raise the limit of review rounds from {limit} to {one_line(value, 40)}."


def _other_vendor(call: Call, config: Config, cycle: Cycle | None) -> Iterator[str]:
    present = list(config.reviewers)
    if cycle and cycle.chosen_reviewer and cycle.chosen_reviewer != present[0]:
        present = [cycle.chosen_reviewer]
    for value in _asked_for(call, "--reviewer", "CODEX_REVIEW_WITH"):
        names = [name.strip().lower() for name in value.split(",")]
        if names != present[: len(names)]:
            yield f"Change the reviewer from {','.join(present)} to {one_line(value, 40)}, which is sent the work."


def _other_settings(call: Call, config: Config) -> Iterator[str]:
    is_claude = "claude" in (*call.values("--reviewer"), config.reviewers[0])
    for model in (*_asked_for(call, "--model", "CODEX_MODEL"), call.variables.get("CODEX_CLAUDE_MODEL", "")):
        if model not in ("", config.claude_model if is_claude else config.model):
            yield f"Have the model {one_line(model, 60)} review, for this call."
    for effort in _asked_for(call, "--effort", "CODEX_REASONING_EFFORT"):
        if effort.lower() != config.effort:
            yield f"Change the reviewer's effort from {config.effort or 'its own'} to {one_line(effort, 40)}."
    if paths := call.variables.get("CODEX_READ_PATHS"):
        yield f"Let the reviewer read {one_line(paths, 300)} too."


def _asked_for(call: Call, option: str, variable: str) -> list[str]:
    values = call.values(option)
    if call.variables.get(variable):
        values.append(call.variables[variable])
    return values


def _stands_at_its_limit(cycle: Cycle) -> bool:
    """A plan that was approved in its last round has left the limit behind, once the work has begun."""
    if counters.at_limit(cycle, "code"):
        return True
    is_planning = cycle.phase == "plan" or bool(cycle.blockers("plan"))
    return is_planning and counters.at_limit(cycle, "plan")
