import os
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from codex_review import platforms
from codex_review.store import files


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o755)
    return path


@pytest.mark.parametrize(
    ("cited", "expected"),
    [
        (r"src\app.py", "src/app.py"),
        (r".\src\..\app.py", "app.py"),
        (r"C:\Srv\shop\src\app.py", "src/app.py"),
        ("c:/srv/shop/Src/App.py", "Src/App.py"),
        ("/c/Srv/shop/app.py", "app.py"),
        ("/C:/Srv/shop/app.py", "app.py"),
        (r"\\?\C:\Srv\shop\app.py", "app.py"),
        (r"C:\Srv\shopping\app.py", "C:/Srv/shopping/app.py"),
        (r"D:\Srv\shop\app.py", "D:/Srv/shop/app.py"),
    ],
)
def test_a_path_cited_on_windows(cited, expected):
    assert platforms.repository_path(cited, PureWindowsPath(r"C:\Srv\shop"), windows=True) == expected


@pytest.mark.parametrize(
    ("cited", "expected"),
    [
        ("./src//app.py", "src/app.py"),
        ("/srv/shop/src/app.py", "src/app.py"),
        ("/srv/shopping/app.py", "/srv/shopping/app.py"),
        (r"src\app.py", "src/app.py"),
        ("../other/app.py", "../other/app.py"),
    ],
)
def test_a_path_cited_elsewhere(cited, expected):
    assert platforms.repository_path(cited, PurePosixPath("/srv/shop"), windows=False) == expected


def test_a_backslash_that_is_part_of_a_name_stays(tmp_path):
    touch(tmp_path / "odd\\name.py")
    assert platforms.repository_path("odd\\name.py", tmp_path, windows=False) == "odd\\name.py"


@pytest.mark.parametrize(
    ("name", "on_windows"),
    [
        ("a|b", "a_b"),
        ('<a>"', "_a__"),
        ("nul", "_nul"),
        ("COM1.x", "_COM1.x"),
        ("end.", "end_"),
        ("console", "console"),
    ],
)
def test_folder_names(name, on_windows):
    assert platforms.folder_name(name, windows=True) == on_windows
    assert platforms.folder_name(name, windows=False) == name


@pytest.mark.parametrize(
    ("windows", "setting", "takes_profiles", "added"),
    [
        (False, "", True, {}),
        (True, "", False, {"windows.sandbox": "unelevated"}),
        (True, "unelevated", False, {}),
        (True, "elevated", True, {}),
    ],
)
def test_the_sandbox_that_each_system_can_have(windows, setting, takes_profiles, added):
    assert platforms.takes_profiles(setting, windows) == takes_profiles
    assert platforms.sandbox_settings(setting, windows) == added
    assert platforms.has_posix_shell(windows) != windows


def test_paths_in_claudes_rules():
    assert platforms.rule_path(PureWindowsPath(r"C:\Users\me\.env"), windows=True) == "//c/Users/me/.env"
    assert platforms.rule_path(PurePosixPath("/home/me/.env"), windows=False) == "//home/me/.env"


def test_windows_does_not_find_a_program_in_the_repository(tmp_path, monkeypatch):
    repository, installed = tmp_path / "shop", touch(tmp_path / "npm/codex.cmd")
    for planted in ("shop/codex.cmd", "shop/bin/codex.exe", "npm/codex"):
        touch(tmp_path / planted)
    monkeypatch.chdir(repository)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(repository / "bin"), str(installed.parent)]))
    assert platforms.find_executable("codex", repository, windows=True) == installed


def test_a_home_that_is_a_repository_keeps_its_programs(tmp_path, monkeypatch):
    installed = touch(tmp_path / ".local/bin/codex")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(installed.parent))
    assert platforms.find_executable("codex", tmp_path) == installed


@pytest.mark.parametrize(
    ("launcher", "executable"),
    [
        ("codex.cmd", "node_modules/@openai/codex/node_modules/@openai/codex-win32-x64/vendor/x86_64/bin/codex.exe"),
        ("node_modules/.bin/codex.CMD", "node_modules/@openai/codex-win32-x64/vendor/x86_64/bin/codex.exe"),
        ("claude.cmd", "node_modules/@anthropic-ai/claude-code/bin/claude.exe"),
    ],
)
def test_windows_starts_the_executable_behind_npms_batch_file(tmp_path, launcher, executable):
    (tmp_path / "node_modules/@openai/codex").mkdir(parents=True)
    launcher = touch(tmp_path / launcher)
    assert platforms.is_batch_file(platforms.behind_launcher(launcher, windows=True), windows=True)
    executable = touch(tmp_path / executable)
    assert platforms.behind_launcher(launcher, windows=True) == executable


def test_a_rename_outwaits_a_reader_on_windows_only(tmp_path, monkeypatch):
    refusals, replace = [], os.replace

    def refuse_twice(source, target):
        if len(refusals) < 2:
            refusals.append(source)
            raise PermissionError
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_twice)
    with pytest.raises(PermissionError):
        files.replace(tmp_path / "record", "new")
    delays = platforms.rename_delays(windows=True)
    monkeypatch.setattr(platforms, "rename_delays", lambda: delays)
    files.replace(tmp_path / "record", "new")
    assert (tmp_path / "record").read_text() == "new"
