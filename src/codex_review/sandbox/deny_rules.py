"""Which paths the user's own deny rules cover."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from codex_review import globs, platforms

# A rule, or what is left of it below some folder, as its names.
Rule = tuple[str, ...]


def is_glob(text: str) -> bool:
    return bool(re.search(r"[*?[]", text))


def below(rules: Iterable[Rule], name: str) -> set[Rule]:
    """What is left of each rule inside the entry of this name. An empty rule covers the entry and all in it."""
    left = set()
    for rule in rules:
        if not rule:
            left.add(rule)
        elif rule[0] == "**":
            left |= {rule} | below([rule[1:]], name)
        # A folder such as `app/[id]` may be meant as it is written.
        elif rule[0] == name or (is_glob(rule[0]) and _matcher(rule[0])(name)):
            left.add(rule[1:])
    return left


def covers(rules: Iterable[Rule]) -> bool:
    """Whether one of them has nothing left to match."""
    return any(set(rule) <= {"**"} for rule in rules)


def inside(root: Path, patterns: Iterable[Path]) -> set[Rule]:
    """What is left of the patterns inside the repository."""
    # A repository inside a denied folder is still the one that the user asked to have reviewed.
    return {rule for rule in _walked({path.parts for path in patterns}, root.parts) if not covers([rule])}


def denied_in(root: Path, patterns: Iterable[Path]) -> Callable[[str], bool]:
    """Whether a file of the repository is denied."""
    rules = inside(root, patterns)
    return lambda path: covers(_walked(rules, path.split("/")))


def _walked(rules: set[Rule], names: Iterable[str]) -> set[Rule]:
    for name in names:
        rules = below(rules, name)
    return rules


@cache
def _matcher(pattern: str) -> Callable[[str], bool]:
    return globs.matcher([pattern], ignore_case=platforms.WINDOWS)
