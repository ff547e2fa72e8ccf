"""The files that follow from `cycle.json`, for people and their scripts."""

from pathlib import Path

from codex_review.store import files
from codex_review.store.record import Cycle


def write_mirror(directory: Path, cycle: Cycle) -> None:
    verdict = cycle.verdict
    # Whoever finds `verdict.txt` also finds its phase.
    contents: dict[str, str | bytes | None] = {
        **({"verdict.phase": f"{verdict.phase}\n"} if verdict else {}),
        "verdict.txt": f"{verdict.status}\n" if verdict else None,
        **({} if verdict else {"verdict.phase": None}),
        "state.json": files.as_json(cycle.state()),
        "STATUS.md": None if cycle.closed else _status_page(cycle),
        "current_session.txt": f"{cycle.claude_session}\n" if cycle.claude_session else None,
        "summary.json": None,
    }
    if cycle.latest_plan and (plan := directory / cycle.latest_plan).is_file():
        contents["plan.md"] = plan.read_bytes()
    for name, content in contents.items():
        if content is None:
            (directory / name).unlink(missing_ok=True)
        else:
            files.replace(directory / name, content)


def remove_verdict(directory: Path) -> None:
    for name in ("verdict.txt", "verdict.phase"):
        (directory / name).unlink(missing_ok=True)


def _status_page(cycle: Cycle) -> str:
    return (
        "# Open review cycle\n\n"
        f"- Task: {cycle.task_description}\n"
        f"- Branch: {cycle.branch}\n"
        f"- Phase: {cycle.phase}\n"
        f"- Iteration: {cycle.iteration}/{cycle.max_iterations}\n"
        f"- Last status: {cycle.last_review_status}\n\n"
        "codex-review rewrites this file. `codex-review status` shows the findings and the next step.\n"
    )
