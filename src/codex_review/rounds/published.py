"""The reviewer's instructions come from what is published, so that a change cannot write its own."""

from collections.abc import Iterable

from codex_review.approvals.branch import Branch
from codex_review.approvals.point import published_point
from codex_review.config import Config, load_config
from codex_review.errors import ReviewError
from codex_review.lab.stock import Stock, stock_of
from codex_review.lab.tracked_secrets import published_secrets
from codex_review.model.changeset import Change, blob_of
from codex_review.secrets.masker import Masker
from codex_review.store.branch import Store
from codex_review.store.trust import CONFIG


def base_commit(branch: Branch, config: Config) -> str:
    """For work that has no change yet. A plan can be reviewed in a clone that lacks the history."""
    head = branch.git.commit("HEAD")
    try:
        return published_point(branch, head, config.base_branch).own
    except ReviewError:
        return head or ""


def config_at(store: Store, branch: Branch, base: str, config: Config) -> Config:
    """Where git tracks `config.env`, here or in the base, the guides, the calibration and the check are the base's."""
    entry = branch.objects.entries(branch.objects.tree(base), [CONFIG]).get(CONFIG)
    if entry is None and CONFIG not in store.tracked:
        return config
    published = load_config(store.paths.config, branch.blobs.content(blob_of(entry)) or b"")
    published.session_id = config.session_id
    return published


def stocked(
    branch: Branch, base: str, changes: Iterable[Change], head: str | None, published: str, masker: Masker
) -> Stock:
    """What the lab's copies are made from. Of the files of secrets, they get those in the commit `published`."""
    stock = stock_of(branch.objects, base, changes, head)
    stock.hidden = [stock.root / path for path in stock.changed if masker.is_denied(path)]
    stock.published_secrets = published_secrets(branch.objects, published, stock.changed, masker)
    return stock
