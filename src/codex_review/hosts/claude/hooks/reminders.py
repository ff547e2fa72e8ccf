"""The unreviewed contents of which Claude needs no reminder, or no second one."""

from codex_review.approvals.coverage import Coverage
from codex_review.store import files
from codex_review.store.paths import Paths
from codex_review.store.reading import read_word
from codex_review.text import digest_of

_KEPT = 100


def remember(paths: Paths, found: Coverage) -> bool:
    """Record what no approval covers. Returns whether there is some, and it was not recorded before."""
    content = digest_of(ascii([(change.path, change.new) for change in found.uncovered]))
    file = paths.run / "reminded"
    known = read_word(file).split()
    if not found.uncovered or content in known:
        return False
    file.parent.mkdir(parents=True, exist_ok=True)
    files.replace(file, "\n".join([*known[-_KEPT:], content]))
    return True
