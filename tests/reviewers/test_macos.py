"""Each decision about macOS, tried on Linux."""

import subprocess

import pytest

from codex_review import platforms
from codex_review.git.command import Git
from codex_review.lab import description, xcode
from codex_review.lab.ignored import Ignored
from codex_review.lab.stock import Stock
from codex_review.sandbox import probe
from codex_review.sandbox.profile import CodexSandbox
from codex_review.sandbox.settings.codex import UserSettings
from codex_review.sandbox.workspace import Workspace


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def test_no_loopback_is_tried_and_no_setting_opens_local_services(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path)})
    workspace = Workspace(tmp_path, tmp_path, tmp_path, tmp_path / "log", print, print)
    candidates = list(probe.candidates(CodexSandbox("offline", "codex", UserSettings(), "ours"), "darwin"))
    assert [candidate.kind for candidate in candidates] == ["offline", "read-only", "read-only"]
    options = " ".join(option for candidate in candidates for option in candidate.options(workspace))
    assert not any(setting in options for setting in ("allow_local_binding", '"network"', "network_proxy=true"))


def test_the_reviewer_is_told_of_this_systems_limits_and_not_of_linuxs(tmp_path):
    Git(tmp_path).run("init", "--quiet")
    stock = Stock(tmp_path, tmp_path, "", [])
    told = description.describe(stock, Ignored(stock), "offline", macos=True)
    assert all(words in told for words in ("No server can start", "only through `lab`", "zsh", "bash 3.2", "BSD"))
    assert "asyncio" not in told
    assert "asyncio" in description.describe(stock, Ignored(stock), "offline", macos=False)


def test_only_xcodes_launchers_are_wrapped_so_homebrews_python_stays(tmp_path, monkeypatch):
    for name in ("usr/git", "usr/python3", "brew/python3"):
        script(tmp_path / name, "echo a cache error")
    script(tmp_path / "Xcode 16/git", 'echo "real $1 with $SDKROOT"')
    xcrun = script(tmp_path / "xcrun", f'[ "$1" = --find ] && echo "{tmp_path}/Xcode 16/$2" || echo /sdk')
    monkeypatch.setattr("os.environ", {"PATH": f"{tmp_path}/brew:{tmp_path}/usr", "HOME": "/"})
    shims = platforms.xcrun_shims(tmp_path / "shop", True, tmp_path / "usr")
    xcode.write_wrappers(shims, tmp_path / "wrappers", str(xcrun))
    assert [path.name for path in (tmp_path / "wrappers").iterdir()] == ["git"]
    assert subprocess.check_output([tmp_path / "wrappers/git", "log"], env={}) == b"real log with /sdk\n"
    assert platforms.xcrun_shims(tmp_path / "shop", False, tmp_path / "usr") == []


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_mktemp_always_gets_a_template_in_tmpdir(tmp_path, shell):
    script(tmp_path / "mktemp", 'echo "$*"')
    commands = platforms.shell_functions(macos=True) + "mktemp; mktemp -d; mktemp own.XXXX"
    output = subprocess.check_output([shell, "-c", commands], env={"PATH": f"{tmp_path}:/usr/bin", "TMPDIR": "/lab"})
    assert output == b"/lab/tmp.XXXXXX\n-d /lab/tmp.XXXXXX\nown.XXXX\n"
