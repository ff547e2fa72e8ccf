"""Writes that leave either the old file or the new one, and reads of files that can be done without."""

import os
import stat
import sys
import time
from itertools import count
from pathlib import Path
from typing import TypeVar

import msgspec

from codex_review import platforms

_T = TypeVar("_T")


def replace(path: Path, content: str | bytes, durable: bool = False, mode: int | None = None) -> None:
    temporary = path.with_name(f".{path.name}.tmp")
    try:
        temporary.unlink(missing_ok=True)
        with temporary.open("xb") as file:
            if mode is not None:
                temporary.chmod(mode)
            file.write(content if isinstance(content, bytes) else content.encode(errors="backslashreplace"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        rename(temporary, path)
    except OSError as error:
        if os.path.lexists(temporary):
            temporary.unlink()
        error.filename = str(path)
        raise


def rename(source: Path, target: Path) -> None:
    """Move a file or a directory in one step, outwaiting a reader where the system requires it."""
    for delay in platforms.rename_delays():
        try:
            os.replace(source, target)
            return
        except PermissionError:
            time.sleep(delay)
    os.replace(source, target)


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def read_json(path: Path, shape: type[_T], strict: bool = True) -> _T | None:
    """None where the file is missing or spoilt."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape, strict=strict)
    except (OSError, ValueError, msgspec.MsgspecError):
        return None


def free_stem(directory: Path, stem: str, *suffixes: str) -> str:
    """`stem`, or else `stem.2`, `stem.3` and so on: the first that no file has yet."""
    stems = (stem if number == 1 else f"{stem}.{number}" for number in count(1))
    return next(each for each in stems if not any(os.path.lexists(directory / (each + end)) for end in suffixes))


def remove(path: Path) -> None:
    """Remove whatever is there. Links are never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    import shutil

    shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # Build tools leave read-only directories behind.
        _make_writable(path)
        shutil.rmtree(path)


def _make_writable(directory: Path) -> None:
    directory.chmod(stat.S_IRWXU)
    for entry in list(os.scandir(directory)):
        if entry.is_dir(follow_symlinks=False):
            _make_writable(Path(entry.path))
        # Elsewhere a file's mode does not stop its removal, and a hard link shares it with the original.
        elif sys.platform == "win32" and not entry.is_symlink():
            os.chmod(entry.path, stat.S_IWRITE)


def content_of(file: Path | None) -> bytes:
    """Empty where there is no such file."""
    return file.read_bytes() if file and file.is_file() else b""
