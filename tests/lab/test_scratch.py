"""The lab's place: private, outside the repository, and gone afterwards."""

import os
import shutil
import stat
import tempfile

import pytest
from filelock import FileLock

from codex_review.git.location import Location
from codex_review.store.paths import Paths
from codex_review.store.scratch import clear, scratch_directory


@pytest.fixture(autouse=True)
def own_places(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))


def branch(root, name="main", once=False):
    (root / ".git").mkdir(parents=True, exist_ok=True)
    paths = Paths(Location(root, root / ".git"), name, once)
    paths.run.mkdir(parents=True, exist_ok=True)
    return paths


def test_each_repository_and_lock_has_one_private_directory(tmp_path):
    all_paths = [branch(tmp_path / "a"), branch(tmp_path / "a", "other"), branch(tmp_path / "a", once=True)]
    all_paths.append(branch(tmp_path / "b"))
    directories = [scratch_directory(paths) for paths in all_paths]
    assert len(set(directories)) == 4
    assert directories == [scratch_directory(paths) for paths in all_paths]
    for directory in directories:
        assert directory.is_relative_to(tmp_path / "home")
        assert stat.S_IMODE(directory.stat().st_mode) == 0o700


@pytest.mark.parametrize("home", ["project", "project/home", "file", "with space", "with:colon"])
def test_an_unusable_cache_gives_way_to_the_temporary_directory(tmp_path, monkeypatch, home):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / home))
    paths = branch(tmp_path / "project")
    directory = scratch_directory(paths)
    assert directory.is_relative_to(tmp_path / "tmp")
    clear(paths)
    assert not directory.exists()


def test_clearing_follows_no_link_and_is_not_stopped_by_modes(tmp_path):
    paths = branch(tmp_path / "project")
    source = tmp_path / "project/src"
    source.mkdir()
    (source / "app.py").write_text("kept")
    (source / "app.py").chmod(0o444)
    directory = scratch_directory(paths)
    locked = directory / "read-only/closed"
    locked.mkdir(parents=True)
    (locked / "folder").symlink_to(source)
    os.link(source / "app.py", locked / "file")
    locked.chmod(0)
    locked.parent.chmod(0o500)
    clear(paths)
    assert list(directory.parent.iterdir()) == []
    assert (source / "app.py").read_text() == "kept"
    assert stat.S_IMODE((source / "app.py").stat().st_mode) == 0o444


def test_any_writer_sweeps_the_labs_of_dead_holders_and_only_those(tmp_path):
    alive, killed, deleted = (branch(tmp_path / name) for name in ("alive", "killed", "deleted"))
    kept, *_ = (scratch_directory(paths) for paths in (alive, killed, deleted))
    foreign = kept.with_name("notes")
    foreign.mkdir()
    os.utime(foreign, (0, 0))
    shutil.rmtree(tmp_path / "deleted")
    with FileLock(alive.run / "lock"):
        clear(branch(tmp_path / "another"))
    assert set(kept.parent.iterdir()) == {kept, foreign}
    assert not (tmp_path / "deleted").exists()
