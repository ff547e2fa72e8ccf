"""Choosing between plain text, a terminal's view and JSON."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from codex_review.cli.process import EXIT_CODES, discard
from codex_review.config import Config, load_config
from codex_review.rounds.result import Result
from codex_review.store import files
from codex_review.store.paths import Paths
from codex_review.text import one_line
from codex_review.views.frame import frame
from codex_review.views.table import wrapped


def on_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def tell(notice: str) -> None:
    try:
        print(one_line(notice, 500), file=sys.stderr, flush=True)
    except OSError:  # Progress that nobody reads must not cost the round.
        discard(sys.stderr)


def say(text: str) -> None:
    """Print for a person. On a terminal, prose is wrapped at spaces. An indented command stays whole."""
    print(wrapped(text) if on_terminal() else text)


def configuration(paths: Paths) -> Config:
    config = load_config(paths.config)
    for notice in config.notices[:10]:
        tell(notice)
    return config


def print_json(value: object) -> None:
    sys.stdout.write(files.as_json(value).decode())


def print_result(result: Result, as_json: bool, exit_code: int | None = None) -> int:
    exit_code = exit_code or EXIT_CODES[result.status]
    if as_json:
        from codex_review.views.data import result_data

        print_json(result_data(result))
    elif on_terminal():
        from codex_review.views.terminal import show_result

        show_result(result)
    else:
        print(frame(result, failing=bool(exit_code)))
    return exit_code


@contextmanager
def watching(paths: Paths) -> Iterator[None]:
    """On a terminal, show what the branch's reviewer is doing, whichever process started it."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    from codex_review.views.terminal import live_view

    with live_view(paths):
        yield
