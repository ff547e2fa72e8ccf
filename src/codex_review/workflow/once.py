"""One round in a cycle of its own, which goes straight to the archive and approves nothing."""

from collections.abc import Callable

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.git.base import from_root
from codex_review.git.command import Git
from codex_review.model.record import Cycle, Scope
from codex_review.rounds.prepare import Request
from codex_review.rounds.round import conduct
from codex_review.store.archive import archive
from codex_review.store.branch import Store
from codex_review.workflow.result import Result, of_once


def review_once(store: Store, config: Config, request: Request, tell: Callable[[str], None]) -> Result:
    paths, git = store.paths, Git(store.paths.location.root)
    store.require_writable()
    cycle = Cycle(once=True, max_iterations=1)
    about = "the plan" if request.phase == "plan" else f"the change on {paths.branch}"
    if request.commit is not None:
        request.commit = git.named_commit(request.commit)
        cycle.scope = Scope(_parent(git, request.commit), "", [from_root(p, git.root) for p in request.paths])
        about = f"commit {request.commit[:12]}"
    cycle.task_description = " ".join(f"Review of {about}{': ' * bool(request.focus)}{request.focus}".split())[:200]
    config.session_id = ""  # An attached session belongs to the branch's cycle.

    def finish(result: Result) -> Result:
        # A failure is not archived. It stays where `wait` finds it.
        if result.note is None:
            return result
        archived = archive(paths, store.load())
        return of_once(result, archived)

    return conduct(store, config, lambda: cycle, request, tell, finish)


def _parent(git: Git, commit: str) -> str:
    parent = git.commit(f"{commit}^")
    if parent is None and "\nparent " in git.text("cat-file", "commit", commit).partition("\n\n")[0]:
        raise ReviewError(
            f"The parent of {commit[:12]} is not in this shallow clone.", "Run `git fetch --deepen 1` first."
        )
    return parent or ""
