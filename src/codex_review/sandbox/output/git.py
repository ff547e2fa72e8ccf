"""The reviewer's `git`, for the commands that print files. The sandbox hides a file, but not its versions in git."""

import os
import subprocess
import sys

# The attribute that a hidden file has.
MARK = "hidden-from-the-reviewer"
PRINTING = (
    "show",
    "log",
    "diff",
    "diff-tree",
    "grep",
    "blame",
    "annotate",
    "cat-file",
    "stash",
    "whatchanged",
    "format-patch",
)


def main(git: str, common_dir: str, shadow: str, arguments: list[str]) -> None:
    """`shadow` is the repository's git directory over again, with attributes that make the hidden files binary."""
    options = _gits_own_options(arguments)
    where = _ask(git, *options, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix").split("\n")
    if os.path.realpath(where[0] or os.devnull) == common_dir:
        os.environ["GIT_COMMON_DIR"] = shadow
        command, *words = arguments[len(options) :]
        for path in _printed_whole(command, words, where[1]):
            if _ask(git, *options, "check-attr", "-z", MARK, "--", path).endswith("\0set\0"):
                sys.exit(f"git: {path} is hidden from you, also in git's history.")
    os.execv(git, [git, *arguments])


def _gits_own_options(arguments: list[str]) -> list[str]:
    """Those before the command."""
    end = 0
    while end < len(arguments) - 1 and arguments[end].startswith("-"):
        end += 2 if arguments[end] in ("-C", "-c", "--git-dir", "--work-tree") else 1
    return arguments[: min(end, len(arguments) - 1)]


def _printed_whole(command: str, words: list[str], prefix: str) -> list[str]:
    """Git shows no line of a binary file in a diff or a search, but it does with these. `prefix` is the folder."""
    if command in ("blame", "annotate"):
        return [word for word in words if not word.startswith("-")]
    if command == "log":
        ranges = [word for before, word in zip(["", *words], words, strict=False) if "-L" in (before, word[:2])]
        return [word.rpartition(":")[2] for word in ranges if ":" in word]
    if command not in ("show", "cat-file"):
        return []
    names = [word.rpartition(":")[2] for word in words if ":" in word and not word.startswith("-")]
    return [name if name.startswith(("./", "../")) else "../" * prefix.count("/") + name for name in names]


def _ask(*command: str) -> str:
    return os.fsdecode(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:])
