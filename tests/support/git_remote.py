"""Real repositories behind `git http-backend`, on loopback."""

import base64
import os
import subprocess

from tests.support.web import Response

ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


class Link(str):
    """In a commit's files: a symbolic link to this target."""


class Submodule(str):
    """In a commit's files: a submodule at this commit."""


class GitRemote:
    """With `token` set, every repository is private."""

    def __init__(self, web, root):
        self.root = root
        self.url, self.requests = web.origin, web.requests
        self.token = ""
        self.moved = {}
        self.failing = False
        self.hold_downloads = None
        self.downloads = 0
        web.route("*", self._answer)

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

    def _answer(self, request):
        name, _, route = request.target[1:].partition(".git")
        login = "Basic " + base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        if self.failing:
            return Response(status=503)
        if name in self.moved:
            return Response(status=301, headers={"Location": f"{self.moved[name]}.git{route}"})
        exists = (self.root / f"{name}.git").exists()
        if (self.token or not exists) and request.headers["Authorization"] != login:
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        if b"command=fetch" in request.body:
            self.downloads += 1
            if self.hold_downloads:
                self.hold_downloads.wait(20)
        env = ENV | {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": request.path,
            "QUERY_STRING": request.target.partition("?")[2],
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        done = subprocess.run(["git", "http-backend"], env=env, input=request.body, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return Response(content, int(headers.pop("Status", "200")[:3]), headers)
