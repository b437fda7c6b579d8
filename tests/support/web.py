"""A loopback web server with scripted routes. It runs on threads, so subprocesses can use it too."""

import json as jsonlib
import ssl
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ARTICLE = """<!doctype html><html lang="en"><head><title>Timeouts</title></head><body><main>
<h1>Timeouts</h1>
<p>A timeout stops a task that has run for too long, and tells the caller that it did so.</p>
<pre><code class="language-python">async with timeout(10):
    await work()</code></pre>
<p>See <a href="/cancel">cancellation</a> for what happens to the task afterwards.</p>
</main></body></html>"""


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    client_port: int
    handler: BaseHTTPRequestHandler

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))

    @property
    def json(self):
        return jsonlib.loads(self.body)

    def write(self, data):
        """Raw bytes to the socket, for a handler that returns None and misbehaves by itself."""
        self.handler.wfile.write(data)
        self.handler.wfile.flush()


@dataclass
class Response:
    body: bytes | str = b""
    status: int = 200
    headers: dict | None = None
    type: str | None = "text/html; charset=utf-8"
    json: object = None


class Web:
    """`reply` scripts a fixed answer and `route` a function of the Request, for a path or a `prefix*`.

    Anything else gets 404. `stopping` is set at the end: a handler that hangs should wait on it.
    """

    def __init__(self, tls: ssl.SSLContext | None = None):
        self.requests = []
        self.stopping = threading.Event()
        self._routes = {}
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.web = self
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    def route(self, path, handler):
        self._routes[path] = handler
        return self.url(path.removesuffix("*"))

    def reply(self, path, body=b"", **response):
        return self.route(path, lambda request: Response(body, **response))

    def redirect(self, path, location, status=302):
        return self.reply(path, status=status, headers={"Location": location})

    def seen(self, path):
        return [request for request in self.requests if request.path == path]

    def close(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def answer(self, request):
        self.requests.append(request)
        prefixes = [key for key in self._routes if key.endswith("*") and request.path.startswith(key[:-1])]
        handler = self._routes.get(request.path) or self._routes.get(max(prefixes, key=len, default=None))
        return handler(request) if handler else Response("No such route", status=404, type="text/plain")


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        import sys

        # Clients hang up on purpose in many tests.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.web.answer(
            Request(self.command, self.path, self.headers, body, self.client_address[1], self)
        )
        if response is None:
            self.close_connection = True
            return
        body, kind = response.body, response.type
        if response.json is not None:
            body, kind = jsonlib.dumps(response.json), "application/json"
        body = body.encode() if isinstance(body, str) else body
        headers = {"content-length": len(body), **({"content-type": kind} if kind else {})}
        headers |= {name.lower(): value for name, value in (response.headers or {}).items()}
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_POST = do_HEAD = do_PUT = do_DELETE = do_OPTIONS = serve

    def log_message(self, *args):
        pass
