"""A stand-in for pi, and replies in the model vendors' shapes."""

import base64
import json

from forage.core import Auth, Host
from tests.support.web import Response


class FakeHost(Host):
    """`credentials` maps a provider to its kind of login, then the tokens that it hands out in turn."""

    def __init__(self, credentials, model=None, catalogue=()):
        self._logins = {provider: kind for provider, (kind, *_) in credentials.items()}
        self._tokens = {provider: tokens for provider, (_, *tokens) in credentials.items()}
        self._model, self._catalogue = model, catalogue
        self.asked = []

    @property
    def model(self):
        return self._model

    @property
    def logins(self):
        return self._logins

    async def auth(self, provider):
        self.asked.append(provider)
        tokens = self._tokens[provider]
        token = tokens.pop(0) if len(tokens) > 1 else tokens[0]
        return token if isinstance(token, Auth) else Auth(token)

    async def models(self, provider):
        return tuple(model for model in self._catalogue if model.provider == provider)


def chatgpt_token(account):
    claims = json.dumps({"https://api.openai.com/auth": {"chatgpt_account_id": account}}).encode()
    return f"header.{base64.urlsafe_b64encode(claims).decode().rstrip('=')}.signature"


def searched(text="It cancels.[[1]](https://docs.example/a)", call=None):
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    return Response(json={"output": [call or {"type": "web_search_call"}, message]})


def in_turn(*responses):
    """A route that gives these replies in order, and then repeats the last."""
    left = list(responses)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]
