"""The loopback sites and services that the pi tests use."""

from urllib.parse import parse_qsl

from forage import backends
from tests.support.command import tiny_png
from tests.support.web import Response

GROK_LOGIN = {"client_id": "b1a00492-073a-47ea-816f-4c329264a828"}
GUIDE_CODE = "async with asyncio.timeout(10):\n    await long_running_task()"
_SECTIONS = "".join(
    f"<h2>Section {n} of the guide</h2><p>{f'A task in part {n} ends when its deadline passes. ' * 8}</p>"
    for n in range(1, 13)
)
GUIDE = f"""<!doctype html><title>Timeouts in asyncio</title><main><h1>Timeouts in asyncio</h1>
<p>Use asyncio.timeout to cancel work that takes too long, and catch TimeoutError outside the block.</p>
<pre><code class="language-python">{GUIDE_CODE}</code></pre>
<p>A line separator \u2028 may stand raw in JSON.</p>{_SECTIONS}</main>"""
# Raw text, so that nothing is stripped by an HTML parser first.
HOSTILE = "\x1b]2;hijacked\x07\x1b[2J\x9b31m visible text 漢字漢字 🙂\t" + "wide " * 60
_ENTITIES = "&#27;]2;hijacked&#7;"
NESTED = f"{'>' * 6000} deep\n\n{_ENTITIES} [a](http://a.example/{_ENTITIES})\n\nthe end of the page"
PIXEL = tiny_png()


def _responses_reply(url):
    citation = {"type": "url_citation", "url": url, "title": "A source"}
    text = {"type": "output_text", "text": "It cancels the task.", "annotations": [citation]}
    search = {"type": "web_search_call", "status": "completed"}
    return {"status": "completed", "output": [search, {"type": "message", "content": [text]}]}


class Services:
    """`token_replies` are the `(status, body)` that the token endpoint gives before it grants."""

    def __init__(self, web):
        self._web = web
        self.guide = web.reply("/guide", GUIDE)
        self.hostile = web.reply("/hostile", HOSTILE, type="text/plain; charset=utf-8")
        self.japanese = web.reply("/ja", f"<title>{'非同期処理の時間切れ' * 4}</title><p>{'本文です。' * 60}")
        self.nested = web.reply("/nested.md", NESTED, type="text/markdown")
        self.picture = web.reply("/pixel.png", PIXEL, type="image/png")
        self.missing = web.url("/missing")
        self.stalling = web.route("/stalling", lambda _: web.stopping.wait() and None)
        self.openai_is_down = False
        self.token_replies = []
        self.device_reply = {
            "device_code": "the-device-code",
            "user_code": "ABCD-1234",
            "verification_uri": "https://accounts.example/device",
            "expires_in": 600,
            "interval": 0.1,
        }
        self.xai = [
            f'backends.xai.base_url = "{web.url("/xai")}"',
            f'backends.xai.subscription_base_url = "{web.url("/grok")}"',
            f'backends.xai.auth_url = "{web.url("/auth")}"',
        ]
        hits = [
            {"url": self.guide, "title": "Timeouts in asyncio", "content": "How to cancel slow work."},
            {"url": "https://blog.example/cancel", "title": "Cancelling asyncio tasks", "content": "A post."},
        ]
        limits = {"X-RateLimit-Remaining": 49, "X-RateLimit-Limit": 50}
        web.reply("/searxng/search", json={"results": hits}, headers=limits)
        found = {"type": "web_search_tool_result", "content": [{"url": self.guide, "title": "Timeouts"}]}
        web.reply(
            "/anthropic/v1/messages", json={"content": [found, {"type": "text", "text": "It cancels."}]}
        )
        web.route("/openai/v1/responses", self._openai)
        web.reply("/grok/v1/responses", json=_responses_reply("https://x.com/someone/status/1"))
        web.route("/auth/oauth2/device/code", lambda _: Response(json=self.device_reply))
        web.route("/auth/oauth2/token", self._token)

    def config(self, *lines):
        """xAI is left to `self.xai`, since a mention of it makes the extension start Python."""
        origins = [
            f'backends.{id}.base_url = "{self._web.origin}/{id}"' for id in backends.ids() if id != "xai"
        ]
        fixed = ['network.allow_private = ["127.0.0.1/32"]', "fetch.remote_readers = []"]
        return "\n".join([*fixed, *origins, *lines, ""])

    def asked(self, prefix):
        return [request for request in self._web.requests if request.path.startswith(prefix)]

    def forms(self, path):
        return [dict(parse_qsl(request.body.decode())) for request in self.asked(path)]

    def stalled(self):
        return self.asked("/stalling")

    def _openai(self, _):
        if self.openai_is_down:
            error = {"code": "invalid_api_key", "message": "Incorrect API key: key-of-openai"}
            return Response(status=401, json={"error": error})
        return Response(json=_responses_reply(self.guide))

    def _token(self, request):
        if replies := self.token_replies:
            status, body = replies.pop(0)
            return Response(status=status, json=body)
        if b"refresh_token" in request.body:
            return Response(json={"access_token": "refreshed-access"})
        return Response(json={"access_token": "granted-access", "refresh_token": "granted-refresh"})
