"""The files that follow from `cycle.json`, for people and their scripts."""

from pathlib import Path

from codex_review.model.record import Cycle
from codex_review.store import files
from codex_review.store.paths import SESSION


def write_mirror(directory: Path, cycle: Cycle) -> None:
    if cycle.verdict:
        # In this order, whoever finds `verdict.txt` also finds its phase.
        files.replace(directory / "verdict.phase", f"{cycle.verdict.phase}\n")
        files.replace(directory / "verdict.txt", f"{cycle.verdict.status}\n")
    else:
        remove_verdict(directory)
    contents: dict[str, str | bytes | None] = {
        "state.json": files.as_json(cycle.state()),
        "STATUS.md": None if cycle.closed else _status_page(cycle),
        SESSION: f"{cycle.author_session}\n" if cycle.author_session else None,
        "summary.json": None,
    }
    for name, content in contents.items():
        if content is None:
            (directory / name).unlink(missing_ok=True)
        else:
            files.replace(directory / name, content)
    if cycle.latest_plan and (directory / cycle.latest_plan).is_file():
        _mirror_plan(directory, directory / cycle.latest_plan)


def _mirror_plan(directory: Path, latest: Path) -> None:
    """People keep their own plan under this name, so it changes only with a newer plan, and never loses a text."""
    shown = directory / "plan.md"
    if shown.exists():
        if shown.stat().st_mtime_ns > latest.stat().st_mtime_ns:
            return
        text = shown.read_bytes()
        stored = (latest, *directory.glob("codex-plan-*.request.md"), *directory.glob("plan-edited*.md"))
        if not any(path.stat().st_size == len(text) and path.read_bytes() == text for path in stored):
            files.rename(shown, directory / f"{files.free_stem(directory, 'plan.earlier', '.md')}.md")
    files.replace(shown, latest.read_bytes())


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
