"""What the reviewer is told about commits: the change's own, and those that came in by a rebase or merge."""

from collections.abc import Collection, Mapping, Sequence

from codex_review.change.diff import Differ, TooLarge
from codex_review.change.patches import numbered
from codex_review.errors import ReviewError
from codex_review.git.command import Git
from codex_review.git.objects import Objects
from codex_review.model.changeset import Change, Entry
from codex_review.prompts import prompt
from codex_review.secrets.masker import Masker
from codex_review.text import clip, count, file_name, printable, some

_MOST_COMMITS = 40
_MESSAGE_CHARACTERS = 2000
_LOG_BYTES = 8000
_INCOMING_BYTES = 60_000
_INCOMING_FILES = 100
# The most that is worked out in order to show its start.
_INCOMING_DIFF_BYTES = 2_000_000


def log(git: Git, masker: Masker, tip: str, without: Sequence[str], bodies: bool = False) -> str:
    """The newest commits that `tip` has and none of `without` has."""
    form = "--format=%h %B" if bodies else "--format=%h %s"
    options = ("-z", form, "--encoding=UTF-8", "--no-merges", "--ignore-missing", f"--max-count={_MOST_COMMITS + 1}")
    listing = git.maybe("log", *options, tip, *(f"^{commit}" for commit in without if commit), "--") or ""
    messages = [message.strip() for message in listing.split("\0") if message.strip()]
    rows = [clip(printable(masker.mask(each)), _MESSAGE_CHARACTERS) for each in messages[:_MOST_COMMITS]]
    if len(messages) > _MOST_COMMITS:
        rows.append("(and older commits)")
    return first_lines("\n".join(rows), _LOG_BYTES, "(and more: see `git log`)")


def own(git: Git, masker: Masker, head: str, known: Sequence[str]) -> str:
    messages = log(git, masker, head, known, bodies=True)
    if not messages:
        return ""
    return f"The author's commit messages, newest first, are claims to check:\n\n{prompt.fenced('commits', messages)}"


def first_lines(text: str, budget: int, remark: str) -> str:
    """As many whole lines as fit, with a remark if that is not all."""
    if prompt.fits(text, budget):
        return text
    kept = text.encode()[:budget].rpartition(b"\n")[0].decode()
    return f"{kept}\n{remark}"


def incoming(
    objects: Objects, masker: Masker, old: str, new: str, ours: Collection[str], seen: Mapping[str, Entry | None]
) -> str:
    """What came in when the published point moved from `old` to `new`.

    The files in `ours` come first. A version that the session has `seen` is its own work, published since.
    """
    opening = "Since your last review the branch was rebased or merged."
    if not (new and objects.git.commit(old)):
        return f"{opening} What it was based on before cannot be read, so check the change against the code around it."
    changes = [c for c in objects.compare(old, new) if seen.get(file_name(c.path), c.old) != c.new]
    if not changes:
        return "The branch's base has moved since your last review, with no content that is new to you."
    changes.sort(key=lambda change: change.path not in ours)
    subjects = log(objects.git, masker, new, [old])
    patches = _patches(Differ(objects, masker, old), changes[:_INCOMING_FILES], ours)
    rest = f"(The rest: `git diff {old[:12]} {new[:12]} -- PATH`)"
    return prompt.join(
        f"{opening} What came in is not under review, but check that the change still works with it. It touches "
        f"{count(len(changes), 'file')}: {some([change.path for change in changes], limit=30)}.",
        prompt.fenced("commits", subjects) if subjects else "",
        prompt.fenced("incoming", first_lines(patches, _INCOMING_BYTES, rest)) if patches else "",
        rest if len(changes) > _INCOMING_FILES or not patches else "",
    ).strip()


def _patches(differ: Differ, changes: list[Change], ours: Collection[str]) -> str:
    """Other people's work never stops a round: what is too large, or cannot be read, is left out."""
    while changes:
        try:
            patches = differ.diff(changes, _INCOMING_DIFF_BYTES).patches
        except TooLarge as error:
            largest = max(error.sizes.values())
            changes = [change for change in changes if error.sizes.get(change.path, 0) < largest / 2]
        except ReviewError:
            break
        else:
            patches.sort(key=lambda patch: (patch.path not in ours, len(patch.text)))
            return "".join(numbered(patch.text) for patch in patches)
    return ""
