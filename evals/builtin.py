"""The `builtin` mode: `codex exec review`. Its events hold only prose and 0 tokens, so the session files are read."""

import json
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path

from codex_review.config import Config
from codex_review.errors import ReviewError
from codex_review.model.session import Session, Tokens
from codex_review.reviewers.codex import rollout
from codex_review.reviewers.codex.reviewer import Codex
from codex_review.sandbox.workspace import Workspace
from evals import builtin_answer
from evals.case import Case
from evals.environment import codex_home
from evals.review import Review


class _BuiltInReview(Codex):
    """The product's own command line, so that sandbox, model, effort and time limit are those of the other modes."""

    def __init__(self, config: Config, brief: str) -> None:
        super().__init__(config)
        # `--uncommitted` cannot be combined with a prompt.
        self._extra = {"developer_instructions": brief} | ({"review_model": config.model} if config.model else {})

    def _folder(self, session: Session, workspace: Workspace) -> Path:
        """It reviews the folder that it starts in."""
        return workspace.root

    def _exec(self, schema: None, session: Session, workspace: Workspace) -> list[str]:
        *command, _prompt = super()._exec(schema, session, workspace)
        for key, value in self._extra.items():
            command += ["-c", f"{key}={json.dumps(value, ensure_ascii=False)}"]
        # The brief has replaced the line that names the working directory.
        return [*command, "-c", "include_environment_context=true", "review", "--uncommitted"]


def require_same_model(config: Config) -> None:
    path = codex_home() / "config.toml"
    try:
        theirs = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise ReviewError(
            f"Codex's configuration {path} cannot be read: {error}.", "Correct it, then run the same command again."
        ) from None
    if not config.model and "review_model" in theirs:
        raise ReviewError(
            f"{path} sets review_model, which only the built-in review would use.",
            "Set CODEX_MODEL to the model that every mode is to use.",
        )


def review(case: Case, root: Path, config: Config) -> Review:
    scratch = root.with_name("scratch")
    scratch.mkdir()
    workspace = Workspace(root, scratch, scratch, Path(os.devnull), adopt=lambda _: None, activity=lambda _: None)
    try:
        codex = _BuiltInReview(config, case.brief)
        turn = codex.ask("", None, Session(), workspace)
        # Its prompt holds no diff, so in a broken sandbox it would pass a change that it never saw.
        failure = turn.failure or (None if turn.has_read else codex.sandbox_fault(workspace))
    except ReviewError as error:
        return Review(error=error.cause)
    if failure:
        return Review(error=failure.cause)
    output, tokens = _recorded(turn.session.id)
    return builtin_answer.read(output, root, tokens)


def _recorded(thread: str) -> tuple[dict | None, Tokens | None]:
    """The answer is in the thread's own file. The tokens are in that of the child that did the review."""
    output = None
    files = sorted((codex_home() / "sessions").glob("*/*/*/rollout-*.jsonl"))
    own = next((path for path in files if thread in path.name), None)
    if own is None:
        return None, None
    for payload in _payloads(own):
        output = payload.get("item", payload).get("review_output") or output
    # Names start with the time to the second, and then an id that grows with the time.
    for later in files[files.index(own) + 1 :]:
        about = next(_payloads(later), {})
        if about.get("parent_thread_id") == thread:
            return output, rollout.total_tokens(about["id"])
    return output, None


def _payloads(path: Path) -> Iterator[dict]:
    with path.open("rb") as file:
        for line in file:
            yield json.loads(line)["payload"]
