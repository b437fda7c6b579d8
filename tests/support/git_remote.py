"""Real repositories behind `git http-backend`, on loopback."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


class Link(str):
    """In a commit's files: a symbolic link to this target."""


class Submodule(str):
    """In a commit's files: a submodule at this commit."""


class GitRemote:
    """`requests` holds (path, headers). With `token` set, every repository is private."""

    def __init__(self, root):
        self.root = root
        self.requests = []
        self.token = ""
        self.moved = {}
        self.failing = False
        self.hold_downloads = None
        self.downloads = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.remote = self
        self._server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def git(self, name, *args, stdin=b""):
        folder = self.root / f"{name}.git"
        if not folder.exists():
            init = ["git", "init", "-q", "--bare", "--template=", "-b", "main", str(folder)]
            subprocess.run(init, env=ENV, check=True)
        done = subprocess.run(
            ["git", *args], cwd=folder, env=ENV, input=stdin, check=True, capture_output=True
        )
        return done.stdout.decode().strip()

    def commit(self, name, files, branch="main", tag=""):
        """Make `files` the whole of `branch`, and return the commit. `tag` is annotated."""
        ref = f"refs/heads/{branch}"
        parent = self.git(name, "for-each-ref", "--format=%(objectname)", ref)
        signed = "test <test@example.com> 1700000000 +0000\ndata 0\n"
        script = f"commit {ref}\nmark :1\ncommitter {signed}{f'from {parent}' if parent else ''}\n"
        stream = script.rstrip("\n").encode() + b"\ndeleteall\n"
        for path, content in files.items():
            if isinstance(content, Submodule):
                stream += f"M 160000 {content} {path}\n".encode()
                continue
            data = content if isinstance(content, bytes) else content.encode()
            mode = 120000 if isinstance(content, Link) else 100644
            stream += f"M {mode} inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
        if tag:
            stream += f"tag {tag}\nfrom :1\ntagger {signed}".encode()
        return self.git(name, "fast-import", "--quiet", stdin=stream + b"get-mark :1\n")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        remote, url = self.server.remote, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        remote.requests.append((self.path, self.headers))
        name, _, route = url.path[1:].partition(".git")
        login = "Basic " + base64.b64encode(f"x-access-token:{remote.token}".encode()).decode()
        if remote.failing:
            return self._answer(503)
        if name in remote.moved:
            return self._answer(301, {"Location": f"{remote.moved[name]}.git{route}?{url.query}"})
        exists = (remote.root / f"{name}.git").exists()
        if (remote.token or not exists) and self.headers.get("Authorization") != login:
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if b"command=fetch" in body:
            remote.downloads += 1
            if remote.hold_downloads:
                remote.hold_downloads.wait(20)
        variables = {
            "GIT_PROJECT_ROOT": str(remote.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        done = subprocess.run(["git", "http-backend"], env=ENV | variables, input=body, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def _answer(self, status, headers=None, content=b""):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
