"""The filter: runs a command, and passes on its output masked. If the filter fails, nothing is passed on."""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from codex_review.sandbox.output.masking import OutputMasker

# What gives a credential away may be on another line, so lines are masked in batches, each behind the last one's end.
_BATCH_SECONDS = 0.2
_BATCH_BYTES = 4 * 1024 * 1024
_CONTEXT_LINES = 40
_CONTEXT_CHARACTERS = 8000
_TICK_SECONDS = 0.02
# The reviewer's program passes far less of an output on to its model.
_KEPT_AT_EACH_END = 128 * 1024
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_FILE_NAME = r"""[^\s"'`;|&<>()=:]*[./][^\s"'`;|&<>()=:]+"""


def main(settings_file: Path, command: list[str]) -> int:
    # Ctrl-C is for the command.
    signal.signal(signal.SIGINT, lambda *_: None)
    settings = json.loads(settings_file.read_bytes())
    if os.getcwd() == settings["start"]:
        os.chdir(settings["root"])
        os.environ["PWD"] = settings["root"]
    os.environ["PATH"] = os.pathsep.join([settings["programs"], *os.get_exec_path()])
    masker = OutputMasker(settings["digests"], settings["root"])
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    masker.read_files(re.findall(_FILE_NAME, command[-1]))
    context = ""
    for batch in filter(None, _batches(child)):
        text = context + _COLOUR.sub("", _shortened(batch).decode(errors="surrogateescape"))
        fresh = masker.mask(text).split("\n", context.count("\n"))[-1]
        sys.stdout.buffer.write(fresh.encode(errors="surrogateescape"))
        sys.stdout.buffer.flush()
        last_lines = text[-_CONTEXT_CHARACTERS:].split("\n")[-_CONTEXT_LINES:-1]
        context = "".join(f"{line}\n" for line in last_lines)
    code = child.wait()
    return 128 - code if code < 0 else code


def _shortened(batch: bytes) -> bytes:
    """Without the lines in the middle of a very large one."""
    start = batch.rfind(b"\n", 0, _KEPT_AT_EACH_END) + 1
    end = batch.find(b"\n", max(start, len(batch) - _KEPT_AT_EACH_END), -1) + 1
    if end - start < _KEPT_AT_EACH_END:
        return batch
    return batch[:start] + f"[{end - start:,} bytes left out]\n".encode() + batch[end:]


def _batches(child: subprocess.Popen[bytes]) -> Iterator[bytes]:
    """Whole lines, until the command ends. A server that it leaves behind may keep the pipe open."""
    assert child.stdout
    pipe = child.stdout.fileno()
    pending = bytearray()
    due = time.monotonic() + _BATCH_SECONDS
    while True:
        has_ended = child.poll() is not None
        is_readable = select.select([pipe], [], [], 0 if has_ended else _TICK_SECONDS)[0]
        # One read empties a pipe.
        data = os.read(pipe, _BATCH_BYTES) if is_readable else b""
        pending += data
        if has_ended or (is_readable and not data):
            break
        if time.monotonic() >= due or len(pending) >= _BATCH_BYTES:
            end = pending.rfind(b"\n") + 1
            if not end and len(pending) >= 4 * _BATCH_BYTES:
                end = pending.rfind(b" ") + 1 or len(pending)
            yield bytes(pending[:end])
            del pending[:end]
            due = time.monotonic() + _BATCH_SECONDS
    yield bytes(pending)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
