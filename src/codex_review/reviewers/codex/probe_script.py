"""Runs inside the sandbox, on its own, and prints the name of each thing that it was able to do."""

import os
import socket
import sys
from collections.abc import Callable


def write(folder: str) -> None:
    path = os.path.join(folder, f".codex-review-probe-{os.urandom(8).hex()}")
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
    os.unlink(path)


def read(path: str) -> None:
    """A hidden file is unreadable or empty, depending on Codex's version."""
    with open(path, "rb") as file:
        if not file.read(1):
            raise OSError("empty")


def connect(port: int) -> socket.socket:
    client = socket.socket()
    client.settimeout(5)
    client.connect(("127.0.0.1", port))
    return client


def ask_proxy(port: int) -> None:
    proxy = os.environ.get("HTTP_PROXY", "")
    # Any other proxy is the user's own.
    if "CODEX_NETWORK_PROXY_ACTIVE" not in os.environ or not proxy.startswith("http://127.0.0.1:"):
        return
    with connect(int(proxy.rpartition(":")[2])) as client:
        client.sendall(f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode())
        client.recv(1)


def serve() -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect(server.getsockname()[1]).close()


def attempt(name: str, action: Callable[[], object]) -> None:
    try:
        action()
    except OSError:
        return
    print(name)


def main(root: str, scratch: str, canary: str, port: str) -> None:
    attempt("write-repository", lambda: write(root))
    attempt("write-scratch", lambda: write(scratch))
    attempt("read-hidden", lambda: read(canary))
    attempt("serve", serve)
    # Whether these two arrive is for the listener to say.
    attempt("connect", lambda: connect(int(port)).close())
    attempt("ask-proxy", lambda: ask_proxy(int(port)))
    print("finished")


if __name__ == "__main__":
    main(*sys.argv[1:])
