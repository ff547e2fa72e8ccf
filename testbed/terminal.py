"""A command on a pseudo-terminal of a given width."""

import os
import pty
import termios
import threading
from contextlib import suppress


class Terminal:
    def __init__(self, machine, *argv, columns=100, env=None):
        self._machine, self._received = machine, b""
        self._keyboard, screen = pty.openpty()
        termios.tcsetwinsize(screen, (40, columns))
        variables = {"TERM": "xterm-256color"} | (env or {})
        self._process = machine.start(*argv, env=variables, stdin=screen, stdout=screen, stderr=screen)
        os.close(screen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def output(self):
        return self._received.decode(errors="replace").replace("\r\n", "\n")

    def type(self, keys):
        os.write(self._keyboard, keys.encode())
        return self

    def finish(self):
        code = self._machine.finish(self._process, None).code
        self._reader.join()
        os.close(self._keyboard)
        return code

    def _read(self):
        with suppress(OSError):  # Linux reports a closed terminal as an error.
            while data := os.read(self._keyboard, 65_536):
                self._received += data
