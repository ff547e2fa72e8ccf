"""The two commands. Hooks and `get` are called all the time, so they start without the argument parser."""

import gc
import os
import sys


def main() -> int:
    return _run("codex-review")


def state_main() -> int:
    return _run("codex-state")


def _run(program: str) -> int:
    # File and branch names are UTF-8 to git and to the reviewer, whatever the locale says.
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Looking for garbage among imported modules, at the start and again at exit, takes a sixth of a short command.
    gc.set_threshold(100_000)
    try:
        code = _dispatch(program, sys.argv[1:])
    except KeyboardInterrupt:  # While the modules were still loading.
        sys.exit("Interrupted. Nothing was changed.")
    gc.freeze()
    return code


def _dispatch(program: str, args: list[str]) -> int:
    words = args if program == "codex-review" else ["state", *args]
    if words[:1] == ["hook"] and len(words) == 2:
        from codex_review.hosts.claude.hooks.dispatch import run_hook

        return run_hook(words[1])
    from codex_review.cli.boundary import guarded, print_field

    if words[:2] == ["state", "get"] and len(words) == 3 and not words[2].startswith("-"):
        return guarded(lambda: print_field(words[2]), words)
    from codex_review.cli.main import parse_and_run

    return guarded(lambda: parse_and_run(program, args), words)


if __name__ == "__main__":
    sys.exit(main())
