"""Runs inside the sandbox, on its own, and prints the name of each thing that it was able to do.

Every round waits for it, and importing `socket` or `contextlib` would double its time.
"""

import _socket
import os
import sys

LOOPBACK = "127.0.0.1"


def write(folder: str) -> bool:
    path = os.path.join(folder, f".codex-review-probe-{os.urandom(8).hex()}")
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
    os.unlink(path)
    return True


def read(path: str) -> bool:
    """A hidden file is unreadable or empty, depending on Codex's version."""
    with open(path, "rb") as file:
        return bool(file.read(1))


def connect(port: str) -> _socket.socket:
    client = _socket.socket()
    client.settimeout(5)
    client.connect((LOOPBACK, int(port)))
    return client


def ask_proxy(port: str) -> bool:
    proxy = os.environ.get("HTTP_PROXY", "")
    # Any other proxy is the user's own.
    if "CODEX_NETWORK_PROXY_ACTIVE" not in os.environ or not proxy.startswith(f"http://{LOOPBACK}:"):
        return False
    client = connect(proxy.rpartition(":")[2])
    client.sendall(f"CONNECT {LOOPBACK}:{port} HTTP/1.1\r\nHost: {LOOPBACK}:{port}\r\n\r\n".encode())
    return bool(client.recv(1))


def serve(port: str) -> _socket.socket:
    server = _socket.socket()
    server.bind((LOOPBACK, int(port)))
    server.listen()
    return connect(server.getsockname()[1])


def main(root: str, scratch: str, canary: str, port: str) -> None:
    attempts = (
        ("write-repository", write, root),
        ("write-scratch", write, scratch),
        ("read-hidden", read, canary),
        ("serve", serve, "0"),
        # Whether these two arrive is for the listener to say.
        ("connect", connect, port),
        ("ask-proxy", ask_proxy, port),
    )
    for name, action, target in attempts:
        try:
            if action(target):
                print(name)
        except OSError:
            continue
    print("finished")


if __name__ == "__main__":
    main(*sys.argv[1:])
