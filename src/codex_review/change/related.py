"""What a reviewer would search for first: where the changed names occur, and the short helpers that are called."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import PurePosixPath

from codex_review.change import definitions
from codex_review.change.diff import Differ, FilePatch, is_source
from codex_review.change.occurrences import Hit, search
from codex_review.change.parts import reading_order
from codex_review.git.hunks import lines_of
from codex_review.git.tree import Tree
from codex_review.model.changeset import Change
from codex_review.prompts import prompt
from codex_review.secrets.masker import Masker
from codex_review.text import clip, count, file_name

USES_BYTES = 8_000
HELPERS_BYTES = 6_000

_MOST_NAMES = 30
_MOST_CALLS = 60
_USES_OF_A_NAME = 10
_HELPER_LINES = 40
_MOST_READ = 60
_FILE_BYTES = 300_000
_LINE_CHARACTERS = 160


class Related:
    def __init__(self, tree: Tree, differ: Differ, masker: Masker, patches: Sequence[FilePatch]) -> None:
        """`tree` is the content under review. `patches` are as the reviewer gets them."""
        self._tree = tree
        self._differ = differ
        self._is_denied = masker.is_denied
        self._shown = {(patch.path, line.new) for patch in patches for line in lines_of(patch.text)}
        self._source = [each for each in patches if is_source(each.path) and not reading_order(each.path)]
        self._texts: dict[str, list[str]] = {}

    def section(self) -> str:
        changed, called = self._names()
        found = search(self._tree, {*changed, *called}, self._is_denied) if changed or called else None
        if found is None:
            return ""
        uses = {name: [hit for hit in found.hits[name] if hit[:2] not in self._shown] for name in changed}
        helpers = [helper for name in called for helper in self._definition(name, found.hits[name])]
        self._read(hit.path for hit in chain(helpers, *(hits[:_USES_OF_A_NAME] for hits in uses.values())))
        where = "source, documents and settings"
        if found.searched < found.total:
            where = f"the nearest {found.searched:,} of {found.total:,} files"
        return prompt.join(*self._uses(uses, where), *self._helpers(helpers)).strip()

    def _names(self) -> tuple[list[str], list[str]]:
        """Those that the patches change, and those that they call."""
        if not self._source:
            return [], []
        # An edit can break a use that exists. A new file has none yet.
        source = sorted(self._source, key=lambda patch: not patch.wide)[:_MOST_READ]
        patches = {patch.path: list(lines_of(patch.text)) for patch in source}
        self._read(patches)
        edited = (definitions.changed_names(lines, self._texts.get(path, ())) for path, lines in patches.items())
        changed = _distinct(chain(self._lost_modules(), *edited), _MOST_NAMES)
        edits_first = sorted(chain(*patches.values()), key=lambda line: bool(line.old and line.new))
        return changed, _distinct(
            (name for name in definitions.called_names(edits_first) if name not in changed), _MOST_CALLS
        )

    def _lost_modules(self) -> list[str]:
        """Others import a file by its name, and the change has removed or renamed it."""
        gone = [path for path, change in self._tree.changes.items() if not change.new and is_source(path)]
        return [name for path in gone if (name := PurePosixPath(path).stem).isidentifier()][: _MOST_NAMES // 3]

    def _definition(self, name: str, hits: list[Hit]) -> list[Hit]:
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

    def _uses(self, uses: dict[str, list[Hit]], where: str) -> list[str]:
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
        advice = f"A search of {where} for each as a word, outside the diff. No other name was searched."
        return ["## Where the changed names occur", advice, prompt.fenced("uses", "\n".join(rows))]

    def _helpers(self, helpers: list[Hit]) -> list[str]:
        blocks, room = [], HELPERS_BYTES
        for path, start, _ in helpers:
            if start > len(self._texts.get(path, ())):
                continue
            span = definitions.definition_at(self._texts[path], start)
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
