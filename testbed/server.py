"""A loopback HTTP server that records requests and plays a script."""

import json
import threading
from abc import ABC, abstractmethod
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedServer(ABC):
    """`script` holds the replies still to come. A callable one is given the request's body."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.bytes_received = 0
        # Answers once the script has run out.
        self.otherwise = None
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def play(self, *replies, then=None):
        self.script, self.otherwise = list(replies), then

    def close(self):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def next_reply(self, raw):
        body = json.loads(raw)
        with self._lock:
            self.requests.append(body)
            self.bytes_received += len(raw)
            number = len(self.requests)
            reply = self.script.pop(0) if self.script else self.otherwise
        return (reply(body) if callable(reply) else reply), number

    @abstractmethod
    def respond(self, client, raw):
        """Answer one POST in the API's own format."""


class _Http(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self.server.owner.respond(self, raw)

    def do_GET(self):
        self.send_json(404, {})

    def send_json(self, status, body):
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def begin_stream(self):
        self._begin(200, "text/event-stream")

    def send_event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n".encode())

    def _begin(self, status, content_type):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()

    def log_message(self, *_):
        pass
