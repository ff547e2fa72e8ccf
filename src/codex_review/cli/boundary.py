"""The one place where errors become messages and exit codes."""

import io
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from codex_review.cli.process import EXIT_CODES, discard, open_store
from codex_review.errors import ReviewError, explain
from codex_review.model.record import Cycle
from codex_review.store.state import get_field
from codex_review.text import clip, inert

_FRAMED = ("plan", "code", "once", "wait")


def guarded(work: Callable[[], int | None], words: list[str]) -> int:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or io.TextIOWrapper(io.BytesIO())  # None where the caller closed it.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        setattr(sys, name, stream)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            code = work() or 0
        except BrokenPipeError:
            raise
        except (ReviewError, OSError, KeyboardInterrupt) as error:
            code = _report(explain(error), words)
        sys.stdout.flush()
    except OSError:  # Nobody is reading, as in `codex-review report | head`.
        discard(sys.stdout)
        return 1
    return code


def print_field(name: str) -> None:
    print(get_field(open_store(), name))


def _report(error: ReviewError, words: list[str]) -> int:
    from codex_review.secrets.masker import Masker

    # An error quotes what it refuses, such as a line of config.env.
    error.cause, error.fix = map(Masker().mask, (error.cause, error.fix))
    command, as_json = words[0] if words else "", "--json" in words
    if command in _FRAMED:
        from codex_review.cli.output import print_result
        from codex_review.rounds.result import refused

        cycle = None
        with suppress(ReviewError, OSError):
            cycle = Cycle(max_iterations=1) if command == "once" else open_store().load_or_blank()
        is_plan = command == "plan" or any(word.startswith("--plan-file") for word in words)
        return print_result(refused(error, "plan" if is_plan else "code", cycle), as_json)
    if as_json:
        from codex_review.cli.output import print_json

        print_json({"status": error.status, "error": error.cause, "next": error.fix})
    else:
        print(f"Error: {clip(inert(error.cause), 4000)}\nNext: {clip(inert(error.fix), 4000)}", file=sys.stderr)
    return EXIT_CODES[error.status]
