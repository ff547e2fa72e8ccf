"""What a remote has, and which remote a branch is pushed to."""

import os
from collections.abc import Iterable

from codex_review.git.command import Git

# `Git` drops the user's variables. These say how to reach a remote.
_CONNECTION = ("GIT_SSH", "GIT_ASKPASS", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL")


def connected(git: Git) -> Git:
    return git.using(**{name: value for name, value in os.environ.items() if name.startswith(_CONNECTION)})


def push_remote(git: Git, branch: str) -> str | None:
    """None where the repository has no remote."""
    remotes = git.text("remote").split()
    chosen = git.text("for-each-ref", "--format=%(push:remotename)", f"refs/heads/{branch}")
    return next((name for name in (chosen, "origin", *remotes) if name in remotes), None)


def fetched_refs(git: Git, remote: str) -> dict[str, str]:
    """The remote's branches as they were last seen, under their names there. Empty for a URL."""
    prefix = f"refs/remotes/{remote}/"
    listing = git.text("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes/")
    return {f"refs/heads/{ref[len(prefix) :]}": name for ref, name in _refs(listing).items() if ref.startswith(prefix)}


def advertised_refs(git: Git, url: str) -> dict[str, str]:
    """Its branches and tags. Empty where it does not answer."""
    return _refs(connected(git).maybe("ls-remote", "--heads", "--tags", "--end-of-options", url) or "")


def commits_of(git: Git, ids: Iterable[str]) -> dict[str, str]:
    """The commit that each id is, or is a tag of. Leaves out what this clone does not have."""
    asked = list(dict.fromkeys(ids))
    names = "".join(f"{each}^{{commit}}\n" for each in asked)
    answers = git.text("cat-file", "--batch-check=%(objectname)", stdin=names.encode()).splitlines()
    return {each: answer for each, answer in zip(asked, answers, strict=True) if answer.isalnum()}


def _refs(listing: str) -> dict[str, str]:
    rows = (line.replace("\t", " ").partition(" ") for line in listing.split("\n") if line)
    return {ref: name for name, _, ref in rows}
