"""Running a reviewer program so that it never outlives the command, and never hangs it."""

import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from codex_review import processes
from codex_review.errors import ReviewError

RETRY = "run the same command again"

_NOISE = ("WARNING: proceeding", "warning: Untrusted project-local configuration")
_TICK_SECONDS = 0.05
_LINE_BYTES = 8 * 1024 * 1024
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)]

_interrupted = threading.Event()


class TimedOut(ReviewError):
    """The process was still running at its time limit."""


@contextmanager
def orderly_interrupts() -> Iterator[None]:
    """Make Ctrl-C and SIGTERM end the reviewers, in every thread, and let the round record what it has."""
    before = {
        number: signal.signal(number, lambda *_: _interrupted.set())
        for number in _SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def raise_if_interrupted() -> None:
    if _interrupted.is_set():
        raise ReviewError("The review was interrupted.", f"When you are ready, {RETRY}.")


class Process:
    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str], cwd: Path, adopt: Callable[[int], None], timeout: float
    ) -> None:
        raise_if_interrupted()
        pipe = subprocess.PIPE
        try:
            self._child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise ReviewError(
                f"{argv[0]} could not be started: {error.strerror}.", "Install it again, then retry."
            ) from None
        self.pid = self._child.pid
        self._adopt = adopt
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._lines: queue.Queue[bytes | None] = queue.Queue(maxsize=4)
        self._stderr = b""
        _in_background(lambda: self._read_lines(self._child.stdout))
        self._stderr_reader = _in_background(lambda: self._read_stderr(self._child.stderr))

    def __enter__(self) -> "Process":
        # Before it gets any input: a process that nobody has recorded exits when its stdin closes.
        try:
            self._adopt(self.pid)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._child.poll() is None:
            processes.end_tree(self.pid)
        processes.end_group(self.pid)
        self._child.wait()
        self._stderr_reader.join(0.2)

    @property
    def exit_code(self) -> int | None:
        return self._child.returncode

    @property
    def stderr(self) -> str:
        lines = self._stderr.decode(errors="replace").splitlines()
        return "\n".join(line for line in lines if not line.startswith(_NOISE)).strip()

    def send(self, data: bytes, last: bool = False) -> None:
        """Write from another thread, because a program that does not read must not block the timeout."""

        def write() -> None:
            assert self._child.stdin
            with suppress(OSError, ValueError):
                self._child.stdin.write(data)
                self._child.stdin.flush()
                if last:
                    self._child.stdin.close()

        _in_background(write)

    def lines(self) -> Iterator[bytes]:
        """Each line of output until the program ends, and an empty one now and then while it is silent."""
        ticks_since_exit = 0
        # A child that it left behind may keep the pipe open.
        while ticks_since_exit < 10:
            try:
                line = self._lines.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                line = b""
                ticks_since_exit += self._child.poll() is not None
            if line is None:
                with suppress(subprocess.TimeoutExpired):
                    self._child.wait(0.5)
                return
            yield line
            raise_if_interrupted()
            if time.monotonic() > self._deadline:
                raise TimedOut(
                    f"The reviewer had not finished after {self._timeout} seconds (CODEX_TIMEOUT).",
                    f"Raise CODEX_TIMEOUT in .codex-review/config.env if it needs longer, and {RETRY}.",
                )

    def output(self) -> bytes:
        self.send(b"", last=True)
        output = b"".join(self.lines())
        self._stderr_reader.join(0.2)
        return output

    def _read_lines(self, stream: IO[bytes] | None) -> None:
        assert stream
        # An overlong line comes in pieces, none of which parses as an event.
        while line := stream.readline(_LINE_BYTES):
            self._lines.put(line)
        self._lines.put(None)

    def _read_stderr(self, stream: IO[bytes] | None) -> None:
        assert stream
        while line := stream.readline(4096):
            self._stderr = (self._stderr + line)[-4096:]


def _in_background(work: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
