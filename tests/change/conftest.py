"""Rounds as far as `change/` goes: real git on a test machine, and no reviewer."""

import os
import re
import zlib
from contextlib import ExitStack
from unittest import mock

import pytest
from msgspec.structs import replace

from codex_review.change.code_work import CodeWork
from codex_review.change.snapshot import take_snapshot
from codex_review.git.blobs import Blobs
from codex_review.git.location import find
from codex_review.git.objects import private_objects
from codex_review.git.tree import Tree
from codex_review.model.change import ReviewedChange
from codex_review.model.record import Round
from codex_review.secrets.masker import Masker
from codex_review.store import files


class Shown:
    def __init__(self, work, attempt, previous, tree):
        self.work = work
        self.presentation = work.show(previous)
        self.parts = self.presentation.parts
        self.text = "\n".join(self.parts)
        self.reviewed = replace(work.reviewed, tree=tree, parts=len(self.parts))
        known = {"number": 1, "position": 1, "iteration": 1, "limit": 5, "phase": "code", "reviewer": "codex"}
        self.as_previous = Round(**known, attempt=attempt, subject=work.digest, change=self.reviewed)
        self.listed_only = self.reviewed.listed_only.first

    @property
    def rows(self):
        return set(re.search(r"<files-\w+>\n(.*?)\n</files", self.text, re.DOTALL)[1].split("\n"))


class Rounds:
    def __init__(self, project, stack):
        self.project = project
        self.directory = project.root / "rounds"
        self.kept = self.directory / "objects"
        self.kept.mkdir(parents=True)
        self._stack = stack
        self._number = 0

    def objects(self):
        return self._stack.enter_context(private_objects(find(self.project.repo), [self.kept], self.project.root))

    def snapshot(self, base="HEAD"):
        objects = self.objects()
        return take_snapshot(objects, objects.git.tree(base))

    def show(self, start="HEAD", after=None, approved=None):
        """A round on everything since `start`, or since the round `approved`, in the session of the round `after`."""
        objects = self.objects()
        point = objects.git.commit(start)
        snapshot = take_snapshot(objects, objects.git.tree(point), keep_text=True)
        if approved:
            base = approved.reviewed.tree
            snapshot = replace(snapshot, base=base, changes=objects.compare(base, snapshot.tree(objects)))
        reviewed = ReviewedChange(base=snapshot.base, base_name=start, start=point, point=point, head=snapshot.head)
        self._number += 1
        attempt = f"code-{self._number}"
        tree = Tree(Blobs(objects), snapshot.base, snapshot.work)
        saved = self.directory / f"{attempt}.diff"
        work = CodeWork(objects, snapshot, reviewed, Masker(self.project.repo), saved, (), tree)
        for name, content in work.files().items():
            files.replace(self.directory / name, content)
        shown = Shown(work, attempt, after and after.as_previous, snapshot.tree(objects))
        objects.keep(self.kept, without=work.unsafe_blobs)
        return shown

    def stored(self):
        """All that the rounds have left on disk."""
        saved = [path.read_bytes() for path in self.directory.glob("*.*")]
        return b"".join(saved + [zlib.decompress(path.read_bytes()) for path in self.kept.glob("??/*")])


@pytest.fixture
def rounds(repo):
    with mock.patch.dict(os.environ, repo.env, clear=True), ExitStack() as stack:
        yield Rounds(repo, stack)
