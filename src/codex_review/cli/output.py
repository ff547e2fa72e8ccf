"""Choosing between plain text, a terminal's view and JSON."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from codex_review.cli.boundary import EXIT_CODES
from codex_review.report.frame import frame
from codex_review.review.result import Result
from codex_review.store import files
from codex_review.store.config import Config, load_config
from codex_review.store.paths import Paths
from codex_review.text import one_line


def on_terminal() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def tell(notice: str) -> None:
    print(one_line(notice, 500), file=sys.stderr, flush=True)


def configuration(paths: Paths) -> Config:
    config = load_config(paths.config)
    for notice in config.notices[:10]:
        tell(notice)
    return config


def print_json(value: object) -> None:
    sys.stdout.write(files.as_json(value).decode())


def print_result(result: Result, as_json: bool) -> int:
    if as_json:
        from codex_review.report.data import result_data

        print_json(result_data(result))
    elif on_terminal():
        from codex_review.report.terminal import show_result

        show_result(result)
    else:
        print(frame(result))
    return EXIT_CODES[result.status]


@contextmanager
def watching(paths: Paths) -> Iterator[None]:
    """On a terminal, show what the branch's reviewer is doing, whichever process started it."""
    if not (on_terminal() and sys.stderr.isatty()):
        yield
        return
    from codex_review.report.terminal import live_view

    with live_view(paths):
        yield
