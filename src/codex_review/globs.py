"""Matching glob patterns against paths with forward slashes."""

from collections.abc import Callable, Collection


def matcher(patterns: Collection[str], ignore_case: bool = False, as_a_shell: bool = False) -> Callable[[str], bool]:
    """`*` also matches a leading dot, and `**` any folders. `as_a_shell` adds `{a,b}` and `!pattern`."""
    if not patterns:
        return lambda _: False
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
    if ignore_case:
        flags |= glob.IGNORECASE
    if as_a_shell:
        flags |= glob.BRACE | glob.NEGATE
    return glob.compile(list(patterns), flags=flags, limit=0).match


def with_contents(patterns: Collection[str]) -> list[str]:
    """The patterns, and each as a folder with all that is in it."""
    return [*patterns, *(f"{pattern}/**" for pattern in patterns)]
