"""What a reviewer would search for first: where the changed names occur, and the short helpers that are called."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from codex_review.change import names
from codex_review.change.diff import Differ, FilePatch
from codex_review.change.parts import reading_order
from codex_review.git.hunks import lines_of
from codex_review.git.tree import Tree
from codex_review.model.changeset import Change
from codex_review.prompts import prompt
from codex_review.prompts.rule_files import folders_above
from codex_review.secrets.masker import Masker
from codex_review.secrets.syntax import Syntax, is_hand_written, syntax_of
from codex_review.text import clip, count, file_name

USES_BYTES = 8_000
HELPERS_BYTES = 6_000
MOST_FILES = 5_000

_MOST_NAMES = 30
_MOST_CALLS = 60
_USES_OF_A_NAME = 10
_HELPER_LINES = 40
_MOST_READ = 60
_FILE_BYTES = 300_000
_LINE_CHARACTERS = 160


class _Hit(NamedTuple):
    path: str
    line: int
    # The name that the line defines, if any.
    defines: str


class Related:
    def __init__(self, tree: Tree, masker: Masker, patches: Sequence[FilePatch]) -> None:
        """`tree` is the content under review. `patches` are as the reviewer gets them."""
        self._tree = tree
        self._objects = tree.blobs.objects
        self._base = self._objects.tree(tree.point)
        self._differ = Differ(self._objects, masker, self._base)
        self._shown = {(patch.path, line.new) for patch in patches for line in lines_of(patch.text)}
        self._source = [
            each for each in patches if syntax_of(each.path) is Syntax.SOURCE and not reading_order(each.path)
        ]
        self._texts: dict[str, list[str]] = {}

    def section(self) -> str:
        # An edit can break a use that exists. A new file has none yet.
        source = sorted(self._source, key=lambda patch: not patch.wide)[:_MOST_READ]
        self._read(patch.path for patch in source)
        found = (names.changed_names(list(lines_of(patch.text)), self._texts.get(patch.path, ())) for patch in source)
        changed = _distinct(chain.from_iterable(found), _MOST_NAMES)
        lines = [line for patch in source for line in lines_of(patch.text)]
        lines.sort(key=lambda line: bool(line.old and line.new))
        called = _distinct((name for name in names.called_names(lines) if name not in changed), _MOST_CALLS)
        if not (changed or called):
            return ""
        paths, total = self._nearest_files()
        hits = self._search([*changed, *called], paths)
        if hits is None:
            return ""
        uses = {name: [hit for hit in hits[name] if hit[:2] not in self._shown] for name in changed}
        helpers = [helper for name in called for helper in self._definition(name, hits[name])]
        self._read(hit.path for hit in chain(helpers, *(listed[:_USES_OF_A_NAME] for listed in uses.values())))
        where = "the source and documents" if len(paths) == total else f"the nearest {len(paths):,} of {total:,} files"
        return prompt.join(*self._uses(uses, where), *self._helpers(helpers)).strip()

    def _nearest_files(self) -> tuple[list[str], int]:
        """Those to search, and how many there are in all."""
        paths = [
            path for path in self._objects.listing(self._base).keys() | self._tree.changes if is_hand_written(path)
        ]
        if len(paths) <= MOST_FILES:
            return paths, len(paths)
        near = {folder for patch in self._source for folder in folders_above(patch.path)}
        folders = {path.rpartition("/")[0] for path in paths}
        shared = {each: next(len(above) for above in folders_above(f"{each}/") if above in near) for each in folders}
        paths.sort(key=lambda path: (-shared[path.rpartition("/")[0]], path))
        return paths[:MOST_FILES], len(paths)

    def _search(self, wanted: list[str], paths: list[str]) -> dict[str, list[_Hit]] | None:
        """Source before tests and documents. None where git cannot say, as in a partial clone."""
        edited = {path: self._tree.changes[path].new for path in paths if path in self._tree.changes}
        # A very large file was not copied.
        stored = self._objects.sizes(entry.id for entry in edited.values() if entry)
        entries = {
            path: entry for path, entry in self._objects.entries(self._base, paths).items() if path not in edited
        }
        entries |= {path: entry for path, entry in edited.items() if entry and entry.id in stored}
        git = self._objects.index(entries).using(GIT_NO_LAZY_FETCH="1")
        options = ("--cached", "--no-column", "--no-recurse-submodules", "-n", "-z", "-I", "-w", "-E")
        output = git.search("grep", *options, "-e", "|".join(map(re.escape, wanted)))
        if output is None:
            return None
        hits: dict[str, list[_Hit]] = defaultdict(list)
        for path, number, text in re.findall(rb"([^\0]+)\0(\d+)\0(.*)\n", output):
            line = text[:1000].decode(errors="replace")
            hit = _Hit(os.fsdecode(path), int(number), names.defined_on(line.rstrip()))
            for name in set(re.findall(r"[\w$]+", line)).intersection(wanted):
                hits[name].append(hit)
        for found in hits.values():
            found.sort(key=lambda hit: (reading_order(hit.path), hit.path not in self._tree.changes, hit))
        return hits

    def _definition(self, name: str, hits: list[_Hit]) -> list[_Hit]:
        """With two, nothing here says which is called."""
        found = [hit for hit in hits if hit.defines == name and not reading_order(hit.path)]
        return found if len(found) == 1 and found[0][:2] not in self._shown else []

    def _read(self, wanted: Iterable[str]) -> None:
        """Masked as whole files, and only those that a diff could show."""
        paths = [path for path in dict.fromkeys(wanted) if path not in self._texts][:_MOST_READ]
        differ = self._differ
        differ.classify([Change(path, self._tree.entry(path), None) for path in paths])
        versions = [differ.versions.get(path, self._tree.entry(path)) for path in paths]
        readable = [version for version in versions if version and not version.reason and version.size <= _FILE_BYTES]
        self._texts |= {path: text.split("\n") for path, text in differ.versions.masked_texts(readable).items()}

    def _uses(self, uses: dict[str, list[_Hit]], where: str) -> list[str]:
        rows, room = [], USES_BYTES
        for name, hits in uses.items():
            shown = [hit for hit in hits if hit.line <= len(self._texts.get(hit.path, ()))][:_USES_OF_A_NAME]
            listed = [f"{file_name(hit.path)}:{hit.line}: {self._line(hit.path, hit.line).strip()}" for hit in shown]
            if len("\n".join(listed).encode()) > room:
                listed = []
            room -= len("\n".join(listed).encode())
            if hits:
                rest = f", {len(listed)} of them here" if len(listed) < len(hits) else ""
                rows += [f"# {name}: {count(len(hits), 'line')}{rest}", *listed]
        if unused := [name for name, hits in uses.items() if not hits]:
            rows.append(f"# Nowhere else: {', '.join(unused)}")
        if not rows:
            return []
        advice = (
            f"A search of {where} for each as a word, outside the diff. Names that are not listed were not searched."
        )
        return ["## Where the changed names occur", advice, prompt.fenced("uses", "\n".join(rows))]

    def _helpers(self, helpers: list[_Hit]) -> list[str]:
        blocks, room = [], HELPERS_BYTES
        for path, start, _ in helpers:
            if start > len(self._texts.get(path, ())):
                continue
            span = names.definition_at(self._texts[path], start)
            block = "\n".join([f"# {file_name(path)}:{start}", *(self._line(path, number) for number in span)])
            if 0 < len(span) <= _HELPER_LINES and len(block.encode()) <= room:
                room -= len(block.encode())
                blocks.append(block)
        return ["## Short helpers that it calls", prompt.fenced("helpers", "\n".join(blocks))] if blocks else []

    def _line(self, path: str, number: int) -> str:
        return clip(self._texts[path][number - 1].rstrip(), _LINE_CHARACTERS)


def _distinct(found: Iterable[str], most: int) -> list[str]:
    """A name of one or two letters is everywhere."""
    distinct: dict[str, None] = {}
    for name in found:
        if len(name) > 2:
            distinct[name] = None
        if len(distinct) == most:
            break
    return list(distinct)
