"""The branch that work is going into, and where the work left it."""

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.git.command import Git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_USUAL_REMOTES = ("origin", "upstream")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


class Target(Struct, frozen=True):
    branch: str
    # As the remotes have it, or else the local branch alone.
    refs: list[str]

    @property
    def is_remote(self) -> bool:
        return self.refs[0].startswith(_REMOTE)

    @property
    def name(self) -> str:
        return self.refs[0].removeprefix(_LOCAL).removeprefix(_REMOTE)


def find_target(git: Git, branch: str, configured: str) -> Target | None:
    """`configured`, or else the default branch. None where the repository has neither."""
    if configured:
        return _configured(git, configured)
    refs = _refs(git, "HEAD", *_USUAL_DEFAULTS, branch)
    pointers = sorted(
        (ref for ref in refs if ref.endswith("/HEAD") and refs[ref]), key=lambda ref: "/origin/" not in ref
    )
    if pointers:
        name = refs[pointers[0]].split("/", 3)[-1]
        return _named(name, refs if name in _USUAL_DEFAULTS else _refs(git, name))
    usual = [target for name in _USUAL_DEFAULTS if (target := _named(name, refs))]
    if usual:
        return next((target for target in usual if target.is_remote), usual[0])
    own = _named(branch, refs)
    if own and own.is_remote and not _is_all_that_the_remote_has(git, own):
        deepen = " --unshallow" if is_shallow(git) else ""
        raise ReviewError(
            "This clone has no default branch, so it is not known where the work begins.",
            f"Fetch it, as in `git fetch{deepen} origin main:{_REMOTE}origin/main`, "
            "or name the branch that the work goes into in CODEX_BASE_BRANCH.",
        )
    return own


def fork_point(git: Git, head: str, target: Target) -> str:
    """Empty where the two have no history in common."""
    fork = git.maybe("merge-base", head, *target.refs)
    if fork is None:
        _refuse_if_shallow(git, target.name)
    return fork or ""


def named_start(git: Git, name: str, head: str | None) -> str:
    """`--base main` means where this work left main, not wherever main has got to since."""
    commit = git.named_commit(name)
    fork = head and git.maybe("merge-base", commit, head)
    if not fork:
        _refuse_if_shallow(git, name)
    return fork or commit


def parent_of(git: Git, commit: str) -> str:
    """Empty for a first commit."""
    parent = git.commit(f"{commit}^")
    if parent is None and "\nparent " in git.text("cat-file", "commit", commit).partition("\n\n")[0]:
        raise ReviewError(
            f"The parent of {commit[:12]} is not in this shallow clone.", "Run `git fetch --deepen 1` first."
        )
    return parent or ""


def is_shallow(git: Git) -> bool:
    return git.text("rev-parse", "--is-shallow-repository") == "true"


def _is_all_that_the_remote_has(git: Git, target: Target) -> bool:
    """A clone of a single branch cannot tell."""
    remote = target.name.partition("/")[0]
    fetched = git.maybe("config", "--get-all", f"remote.{remote}.fetch") or ""
    return "*" in fetched and git.text("for-each-ref", "--format=%(refname)", _REMOTE + remote) == target.refs[0]


def _refuse_if_shallow(git: Git, name: str) -> None:
    if is_shallow(git):
        raise ReviewError(
            f"This shallow clone does not reach back to where the work left {name}.",
            "Run `git fetch --unshallow` first. In GitHub Actions, give the checkout `fetch-depth: 0`.",
        )


def _configured(git: Git, name: str) -> Target:
    if target := _named(name, _refs(git, name)):
        return target
    if git.commit(_REMOTE + name):
        return Target(name.partition("/")[2], [_REMOTE + name])
    raise ReviewError(
        f"CODEX_BASE_BRANCH is {name}, and git knows no such branch.",
        f"Correct it, or run `git fetch origin {name}:{_REMOTE}origin/{name}`.",
    )


def _named(name: str, refs: dict[str, str]) -> Target | None:
    remote = [ref for ref in refs if ref.startswith(_REMOTE) and ref.split("/", 3)[-1] == name]
    # A fork's own default branch is often behind the one that the work is based on.
    preferred = [refs.get(_LOCAL + name), *(f"{_REMOTE}{each}/{name}" for each in _USUAL_REMOTES)]
    chosen = list(dict.fromkeys(ref for ref in preferred if ref and ref in remote)) or remote[:1]
    if chosen:
        return Target(name, chosen)
    return Target(name, [_LOCAL + name]) if _LOCAL + name in refs else None


def _refs(git: Git, *names: str) -> dict[str, str]:
    """The local and remote branches of these names, each with what it points to or tracks."""
    patterns = [pattern for name in names for pattern in (_LOCAL + name, f"{_REMOTE}*/{name}")]
    listing = git.text("for-each-ref", "--format=%(refname) %(symref)%(upstream)", *patterns)
    return {line.partition(" ")[0]: line.partition(" ")[2] for line in listing.split("\n") if line}


def ref_named(git: Git, revision: str) -> str | None:
    ref = git.maybe("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", revision)
    return ref if ref and ref.startswith("refs/") else None


def branch_named(git: Git, revision: str | None) -> str | None:
    ref = revision and ref_named(git, revision)
    return ref.removeprefix("refs/heads/") if ref and ref.startswith("refs/heads/") else None
