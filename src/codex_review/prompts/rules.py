"""The project's own rules. They are read from the base, so that a change cannot instruct its reviewer."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from codex_review.errors import ReviewError
from codex_review.git.objects import Objects
from codex_review.prompts import rule_syntax
from codex_review.prompts.prompt import fenced
from codex_review.prompts.rule_files import Found, RuleFiles, folders_above
from codex_review.secrets.files import START_BYTES, is_secret_file
from codex_review.text import decode, digest_of, file_name, some, unix_lines

RULES_BYTES = 100_000
_SHORTEST_PART_BYTES = 1_000
_MOST_NAMED = 20
# As in Claude Code.
_IMPORT_HOPS = 5

# In order of precedence within one folder.
_KINDS = ("review.md", "agents.md", "claude.md", ".claude/claude.md", ".claude")
_RULE_PLACE = re.compile(
    r"(?is)(?:(?P<folder>.*?)/)??(?P<name>(review|agents|(\.claude/)?claude)\.md|\.claude(/rules(/.+)?)?)"
)


class RuleFile(Struct, frozen=True):
    path: str
    text: str
    digest: str


class Rules(Struct, frozen=True):
    # What is sent, and the whole of each file that did not fit.
    files: list[RuleFile] = []
    long: list[RuleFile] = []
    # Secret, denied, or no text.
    unusable: list[str] = []

    @property
    def left_out(self) -> list[str]:
        begun = {rule.path for rule in self.files}
        return [f"the end of {rule.path}" if rule.path in begun else rule.path for rule in self.long] + self.unusable

    def saved_files(self) -> dict[str, str | bytes]:
        """The change may have edited the file itself, so the reviewer needs a copy of the base's."""
        return {_saved_name(rule): rule.text for rule in self.long}

    def section(self, already_sent: Collection[str], directory: Path) -> str:
        """`directory` has the saved files."""
        if not (self.files or self.left_out):
            return "The base has no rule file for this work (REVIEW.md, AGENTS.md, CLAUDE.md), so do not look for one."
        new = [rule for rule in self.files if rule.digest not in already_sent]
        parts = [f"{file_name(rule.path)}:\n{fenced('rules', rule.text)}" for rule in new]
        for rule in self.long[:_MOST_NAMED]:
            parts.append(
                f"{file_name(rule.path)} is too long to send whole. Read it in {directory / _saved_name(rule)}"
            )
        if self.unusable and (new or not already_sent):
            parts.append(f"Left out, as secret, denied or no text: {some(self.unusable, limit=_MOST_NAMED)}")
        if not parts:
            return ""
        return "\n\n".join(
            ["## The project's rules", "From the base, the nearest first. Judge the work by them.", *parts]
        )


def _saved_name(rule: RuleFile) -> str:
    return f"rules-{rule.digest[:12]}.md"


class _Source(NamedTuple):
    """A place to read rules from, and the folder that they govern."""

    path: str
    folder: str
    kind: str
    hops: int = 0

    def precedence(self) -> tuple[int, int, int, str]:
        depth = len(list(folders_above(self.folder)))
        return -depth, self.hops, _KINDS.index(self.kind), self.path


def project_rules(objects: Objects, base: str, changed: Sequence[str], is_denied: Callable[[str], bool]) -> Rules:
    """The rules in the tree `base` that govern the changed paths, or those that a plan mentions."""
    paths = [posixpath.normpath(path.removeprefix(f"{objects.git.root.as_posix()}/")) for path in changed]
    reader = _Reader(RuleFiles(objects, base), paths, is_denied)
    reader.read_all()
    texts = sorted(reader.texts, key=lambda pair: pair[0].precedence())
    # CLAUDE.md is often a copy of the AGENTS.md beside it.
    distinct: dict[tuple[str, str], str] = {}
    for source, text in texts:
        distinct.setdefault((source.folder, text), source.path)
    capped = _capped([(path, text) for (_, text), path in distinct.items()])
    return Rules(capped.files, capped.long, reader.unusable)


def mentioned_paths(text: str) -> list[str]:
    """Whatever in a plan could be a path. One that the repository lacks selects no rule."""
    text = text.replace("\\", "/")
    words = re.findall(r"(?:\b[A-Za-z]:(?=/))?[\w.@+/-]+", text)
    names = [word.rstrip(".") for word in words if re.search(r"/|\.\w", word)]
    # A code span also gives a bare folder, and a path with spaces or brackets.
    spans = re.findall(r"`([^`\n]{1,300})`", text)
    return list(dict.fromkeys(name.removeprefix("./").rstrip("/") for name in names + spans if name.strip("./")))


class _Reader:
    def __init__(self, tree: RuleFiles, changed: list[str], is_denied: Callable[[str], bool]) -> None:
        self._is_denied = is_denied
        self._tree = tree
        self._changed = changed
        self._seen: set[str] = set()
        self.texts: list[tuple[_Source, str]] = []
        self.unusable: list[str] = []

    def read_all(self) -> None:
        sources = list(self._governing())
        while sources:
            found = self._tree.read(source.path for source in sources)
            # A file goes before a link to it, so that it keeps its own name and folder.
            sources.sort(key=lambda source: (self._tree.is_link(source.path), source.precedence()))
            sources = [more for each in sources if each.path in found for more in self._take(each, found[each.path])]

    def _governing(self) -> Iterator[_Source]:
        folders = {""}
        for path in map(str.lower, self._changed):
            folders.update([path, *folders_above(path)])
        likely = (path for path in self._tree.paths if path[-3:].lower() == ".md" or ".claude" in path.lower())
        for path in likely:
            source = self._source_at(path, path)
            if source and source.folder.lower() in folders:
                yield source

    def _source_at(self, seen_at: str, path: str) -> _Source | None:
        place = _RULE_PLACE.fullmatch(seen_at)
        if not place:
            return None
        name = place["name"].lower()
        if not (name.endswith(".md") or self._tree.is_link(path)):
            return None
        if name not in _KINDS:
            name = ".claude"
        return _Source(seen_at, place["folder"] or "", name)

    def _take(self, source: _Source, found: Found) -> list[_Source]:
        """Keep the file's text if it applies, and return what it leads to."""
        path = found.paths[0]
        if not self._seen.isdisjoint(found.paths):
            return []
        if found.content is None:
            self._seen.add(path)
            return self._behind_link(source, path)
        text = None if any(map(self._is_denied, [source.path, *found.paths])) else _text(found.paths, found.content)
        if text is None:
            self._seen.add(path)
            self.unusable.append(source.path)
            return []
        if not text or not self._applies(source, text):
            return []
        self._seen.add(path)
        self.texts.append((source._replace(path=path), text))
        if source.hops == _IMPORT_HOPS:
            return []
        names = rule_syntax.imports(path, text, lambda name: self._tree.spelling(name) is not None)
        imported = filter(None, map(self._tree.spelling, names))
        return [source._replace(path=name, hops=source.hops + 1) for name in imported if name not in self._seen]

    def _behind_link(self, link: _Source, target: str) -> list[_Source]:
        if link.kind != ".claude" or link.hops:
            return []
        inside = (path for path in self._tree.paths if path.startswith(f"{target}/"))
        sources = (self._source_at(link.path + path.removeprefix(target), path) for path in inside)
        return [source for source in sources if source]

    def _applies(self, source: _Source, text: str) -> bool:
        patterns = rule_syntax.path_patterns(text)
        if source.kind != ".claude" or source.hops or not patterns:
            return True
        prefix = posixpath.join(source.folder, "").lower()
        inside = (path[len(prefix) :] for path in self._changed if path.lower().startswith(prefix))
        return rule_syntax.any_matches(patterns, inside)


def _text(paths: list[str], content: bytes) -> str | None:
    if any(is_secret_file(path, content[:START_BYTES]) for path in paths):
        return None
    try:
        return unix_lines(decode(content, paths[0], errors="replace")).strip()
    except ReviewError:
        return None


def _capped(texts: list[tuple[str, str]]) -> Rules:
    rules = Rules()
    room = RULES_BYTES
    for position, (path, text) in enumerate(texts, 1):
        size = len(text.encode())
        if size > room:
            rules.long.append(_rule_file(path, text))
            # A long file gives its beginning, and leaves room for the files after it.
            later = sum(len(each.encode()) for _, each in texts[position:])
            size = room - min(later, room // 2)
            if size < _SHORTEST_PART_BYTES:
                continue
            text = text.encode()[:size].decode(errors="ignore")
            text = text.rpartition("\n")[0] or text
        room -= size
        rules.files.append(_rule_file(path, text))
    return rules


def _rule_file(path: str, text: str) -> RuleFile:
    return RuleFile(path, text, digest_of(f"{path}\n{text}"))
