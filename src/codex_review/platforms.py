"""Every decision that depends on the operating system. Each takes the system as a parameter, to be tested on any."""

import ntpath
import os
import posixpath
import re
import sys
from pathlib import Path, PurePath

WINDOWS = sys.platform == "win32"
LINUX = sys.platform == "linux"
MACOS = sys.platform == "darwin"

# Where each npm package keeps the executable that its launcher starts.
_NPM_PACKAGES = {
    "codex": (
        "@openai/codex",
        ("node_modules/@openai/codex-*/vendor/*/bin/codex", "../codex-*/vendor/*/bin/codex", "vendor/*/bin/codex"),
    ),
    "claude": ("@anthropic-ai/claude-code", ("bin/claude",)),
}


def find_executable(name: str, repository: Path | None, windows: bool = WINDOWS) -> Path | None:
    """A path is taken as given. A bare name is looked up on PATH, but never among the repository's own files.

    `shutil.which` tries the current directory first on Windows, and everywhere if PATH has `.` or an empty entry.
    """
    if "/" in name or (windows and "\\" in name):
        places = [Path(name).absolute()]
    else:
        places = [Path(folder, name) for folder in search_path(repository)]
    for place in places:
        for ending in _endings(name, windows):
            path = Path(f"{place}{ending}")
            if os.path.isfile(path) and (windows or os.access(path, os.X_OK)):
                return path
    return None


def search_path(repository: Path | None) -> list[str]:
    """PATH without the folders in which a repository could put a program."""
    return [each for each in os.get_exec_path() if os.path.isabs(each) and not _belongs_to(Path(each), repository)]


def behind_launcher(path: Path, windows: bool = WINDOWS) -> Path:
    """The executable that an npm launcher would start, or else the path itself.

    On Windows the launcher is a batch file, which parses its arguments again. Elsewhere it costs a start of Node.
    """
    if path.stem.lower() not in _NPM_PACKAGES:
        return path
    package, patterns = _NPM_PACKAGES[path.stem.lower()]
    if is_batch_file(path, windows):
        homes = [path.parent / "node_modules" / package, path.parent.parent / package]
    elif path.resolve().match(f"{package}/bin/*.js"):
        homes = [path.resolve().parent.parent]
    else:
        return path
    ending = ".exe" if windows else ""
    for home in homes:
        for pattern in patterns:
            found = list(home.resolve().glob(pattern + ending))
            # With builds for several processors, only the launcher knows which one is right.
            if len(found) == 1:
                return found[0].resolve()
    return path


def is_batch_file(path: Path, windows: bool = WINDOWS) -> bool:
    return windows and path.suffix.lower() in (".cmd", ".bat")


def repository_path(cited: str, root: PurePath, windows: bool = WINDOWS) -> str:
    """A path that a reviewer cited, as git names it. One outside the repository stays absolute, or starts with `..`."""
    top = root.as_posix().rstrip("/") + "/"
    if not windows:
        # A backslash is a legal character here, so it separates folders only if no file has that very name.
        if not os.path.lexists(posixpath.join(top, cited)):
            cited = cited.replace("\\", "/")
        return posixpath.normpath(cited).removeprefix(top)
    path = ntpath.normpath(cited).replace("\\", "/").removeprefix("//?/")
    # Git Bash writes C:\ as /c/, and editors write it as /C:/.
    path = re.sub(r"^/([A-Za-z]):?/", r"\1:/", path)
    if path.lower().startswith(top.lower()):
        return path[len(top) :]
    return path


def rule_path(path: PurePath, windows: bool = WINDOWS) -> str:
    """An absolute path as Claude Code's permission rules spell it."""
    if windows:
        return re.sub(r"^([A-Za-z]):", lambda drive: f"//{drive[1].lower()}", path.as_posix())
    return f"/{path.as_posix()}"


def folder_name(text: str, windows: bool = WINDOWS) -> str:
    """The text itself where a folder can have that name, and otherwise the nearest name that it can have."""
    if not windows:
        return text
    name = re.sub(r'[<>:"|?*\\\x00-\x1f]|[. ]$', "_", text)
    if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name):
        return f"_{name}"
    return name


def rename_delays(windows: bool = WINDOWS) -> tuple[float, ...]:
    """The seconds to wait between attempts. Windows refuses a rename while another process has the file open."""
    if windows:
        return (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
    return ()


def takes_profiles(windows_sandbox: str, windows: bool = WINDOWS) -> bool:
    """Whether Codex can enforce a profile of ours, given the user's `[windows] sandbox`.

    The probe cannot tell: `codex sandbox` passes where the reviewer's own commands would all be refused.
    """
    return not windows or windows_sandbox == "elevated"


def sandbox_settings(windows_sandbox: str, windows: bool = WINDOWS) -> dict[str, str]:
    """With no `[windows] sandbox` setting, Codex rejects every command. This one needs no administrator."""
    if windows and not windows_sandbox:
        return {"windows.sandbox": "unelevated"}
    return {}


def has_posix_shell(windows: bool = WINDOWS) -> bool:
    return not windows


def has_private_loopback(system: str) -> bool:
    """On macOS the only setting that lets a server start, `allow_local_binding`, opens the user's own services too."""
    return system == "linux"


def claude_policy_folder(system: str = sys.platform) -> Path:
    folders = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    return Path(folders.get(system, "/etc/claude-code"))


def shell_functions(macos: bool = MACOS) -> str:
    """For the reviewer's start-up file. Without a template, macOS's `mktemp` ignores TMPDIR."""
    if not macos:
        return ""
    return """
mktemp() {
    case "$*" in *XXX*) command mktemp "$@" ;; *-d*) command mktemp -d "$TMPDIR/tmp.XXXXXX" ;;
    *) command mktemp "$TMPDIR/tmp.XXXXXX" ;; esac
}
"""


def xcrun_shims(repository: Path, macos: bool = MACOS, folder: Path = Path("/usr/bin")) -> list[str]:
    """The programs for which PATH finds one of macOS's launchers. In the sandbox, those print errors on each call."""
    names = ("git", "python3", "make", "cc") if macos else ()
    return [name for name in names if find_executable(name, repository) == folder / name]


def _endings(name: str, windows: bool) -> list[str]:
    if not windows:
        return [""]
    endings = [".exe", ".com", ".cmd", ".bat"]
    if name.lower().endswith(tuple(endings)):
        return [""]
    return endings


def _belongs_to(folder: Path, repository: Path | None) -> bool:
    if repository is None:
        return False
    folder = folder.resolve()
    # A home directory that is a repository of dotfiles still holds the user's own programs.
    if Path.home().resolve().is_relative_to(repository):
        return False
    return folder.is_relative_to(repository)
