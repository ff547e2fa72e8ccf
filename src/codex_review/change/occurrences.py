"""Searching the content under review for some names."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from typing import NamedTuple

from codex_review.change.definitions import defined_on
from codex_review.change.parts import reading_order
from codex_review.git.objects import LARGE_BYTES, SUBMODULE_MODE
from codex_review.git.tree import Tree
from codex_review.model.changeset import Entry
from codex_review.prompts.rule_files import folders_above
from codex_review.secrets.syntax import is_hand_written

MOST_FILES = 5_000

_SETTINGS = (".toml", ".yaml", ".yml", ".json", ".xml", ".ini", ".cfg", ".conf", ".properties")
_NOISE = re.compile(
    r"(?i)(^|/)((dist|vendor|node_modules|third_party)/|(changelog|changes|history)\.(md|rst)$)|\.min\.|-lock\."
)


class Hit(NamedTuple):
    path: str
    line: int
    # The name that the line defines, if any.
    defines: str


class Found(NamedTuple):
    # By name. Source comes before tests and documents.
    hits: dict[str, list[Hit]]
    # How many files were searched, and how many there are.
    searched: int
    total: int


def search(tree: Tree, names: Collection[str], is_denied: Callable[[str], bool]) -> Found | None:
    """None where git could not look everywhere."""
    objects = tree.blobs.objects
    base = objects.tree(tree.point)
    tracked = {path for path, header in objects.listing(base).items() if " blob " in header}
    paths = list(filter(_is_searched, tracked | tree.changes.keys()))
    paths = [path for path in paths if path not in tree.changes or tree.changes[path].new]
    entries = _readable(tree, base, _nearest(paths, tree.changes), is_denied)
    git = objects.index(entries)
    options = ("--cached", "--no-column", "--no-recurse-submodules", "-n", "-z", "-I", "-w", "-E")
    output = git.search("grep", *options, "-e", "|".join(map(re.escape, names)))
    if output is None:
        return None
    hits: dict[str, list[Hit]] = defaultdict(list)
    for path, number, text in re.findall(rb"([^\0]+)\0(\d+)\0(.*)\n", output):
        line = text.decode(errors="replace").rstrip()
        hit = Hit(os.fsdecode(path), int(number), defined_on(line))
        for name in set(re.findall(r"[\w$]+", line)).intersection(names):
            hits[name].append(hit)
    for same_name in hits.values():
        same_name.sort(key=lambda hit: (reading_order(hit.path), hit.path not in tree.changes, hit))
    return Found(hits, len(entries), len(paths))


def _is_searched(path: str) -> bool:
    is_setting = path.endswith(_SETTINGS) or "." not in path.rpartition("/")[2]
    return (is_hand_written(path) or is_setting) and not _NOISE.search(path)


def _nearest(paths: list[str], changed: Collection[str]) -> list[str]:
    """By the deepest folder that each shares with a changed file."""
    near = {folder for path in changed for folder in folders_above(path)} | {""}
    folders = {path.rpartition("/")[0] for path in paths}
    shared = {folder: next(len(above) for above in folders_above(f"{folder}/") if above in near) for folder in folders}
    return sorted(paths, key=lambda path: (-shared[path.rpartition("/")[0]], path))[:MOST_FILES]


def _readable(tree: Tree, base: str, paths: list[str], is_denied: Callable[[str], bool]) -> dict[str, Entry]:
    """Without what is very large or not fetched, and what is denied, also where that has been moved."""
    objects = tree.blobs.objects
    in_the_base = objects.entries(base, paths)
    denied = {change.old for change in tree.changes.values() if is_denied(change.path)}
    entries = {}
    for path in paths:
        entry = tree.changes[path].new if path in tree.changes else in_the_base[path]
        if entry and entry.mode != SUBMODULE_MODE and entry not in denied and not is_denied(path):
            entries[path] = entry
    sizes = objects.sizes(objects.present(entry.id for entry in entries.values()))
    return {path: entry for path, entry in entries.items() if sizes.get(entry.id, LARGE_BYTES) < LARGE_BYTES}
