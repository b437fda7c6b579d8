"""Gemini's file and video API, written from its documentation."""

from tests.support.web import Response


class Gemini:
    KEY = "gemini-key-for-tests"

    def __init__(self, web):
        self.web = web
        self.stored = set()
        self.state = "ACTIVE"
        parts = [{"text": "Hmm.", "thought": True}, {"text": "It gets brighter."}]
        self.answer = lambda request: Response(json={"candidates": [{"content": {"parts": parts}}]})
        web.route("/upload/v1beta/files", self._begin)
        web.route("/session", self._receive)
        web.route("/v1beta/files/*", self._file)
        web.route("/v1beta/models/*", lambda request: self.answer(request))

    @property
    def asked(self):
        return [r.json["contents"][0]["parts"] for r in self.web.requests if "/models/" in r.path]

    def _describe(self, state):
        return {"name": self._name, "uri": f"https://files.test/{self._name}", "state": state}

    def _begin(self, request):
        assert request.headers["x-goog-api-key"] == self.KEY
        self._name = request.json["file"]["name"]
        return Response(headers={"x-goog-upload-url": self.web.url("/session")})

    def _receive(self, request):
        self.stored.add(self._name)
        return Response(json={"file": self._describe("PROCESSING")})

    def _file(self, request):
        if request.method == "DELETE":
            self.stored.remove(request.path.removeprefix("/v1beta/"))
            return Response(json={})
        return Response(json=self._describe(self.state))
