"""Where each predecessor keeps its config, and what each of its keys means here."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from forage.config.files import expanded
from forage.config.pi import agent_dir
from forage.config.schema import Mistake
from forage.core.errors import KINDS


@dataclass(frozen=True)
class To:
    """The old value goes to our `key`. `convert` may raise `Mistake`, or give None for "not set"."""

    key: str
    convert: Callable[[Any], object] = lambda value: value
    note: str = ""


# A text is the reason that the key does not carry over.
Rule = To | tuple[To, ...] | str


@dataclass(frozen=True)
class Predecessor:
    """In `rules`, a key ending in `.*` stands for any entry of that table, whose name fills `{}` in ours."""

    name: str
    file_name: str
    rules: Mapping[str, Rule]


@dataclass(frozen=True)
class Found:
    predecessor: Predecessor
    path: Path
    of_project: bool = False


def _seconds(milliseconds: Any) -> object:
    with suppress(ValueError):
        return float(str(milliseconds)) / 1000
    raise Mistake("must be a number of milliseconds", "")


def _renamed(names: Mapping[str, str]) -> Callable[[Any], object]:
    def convert(value: Any) -> object:
        if isinstance(value, list):
            return [convert(item) for item in value]
        return names.get(str(value).strip().lower(), value)

    return convert


def _literal_key(value: Any) -> object:
    if str(value).lstrip().startswith(("!", "$")):
        raise Mistake("starts with `!` or `$`, which here would mean a command or a variable", "")
    return value


def _other_than_xai(url: Any) -> object:
    if str(url).startswith(("https://api.x.ai", "https://cli-chat-proxy.grok.com")):
        raise Mistake("is one of xAI's own hosts, and forage sends each credential to the right one", "")
    return url


_GLEAN_KINDS = {
    "credential": ("auth",),
    "invalid-request": ("bad_request",),
    "invalid-response": ("bad_reply",),
    "schema": ("bad_reply",),
    "missing_binary": ("missing_tool",),
    "ssrf": ("refused",),
    # Our keyless and scraped backends fail in ways that pi-glean's did not, and `auto` must get past them.
    "transient": ("transient", "timeout", "blocked", "bad_reply"),
}


def _glean_kinds(kinds: Any) -> object:
    if not isinstance(kinds, list):
        return kinds
    ours = {kind for old in kinds for kind in _GLEAN_KINDS.get(str(old), (str(old),))} - {
        "aborted",
        "unknown",
    }
    return [kind for kind in KINDS if kind in ours] + sorted(ours.difference(KINDS))


_KEYLESS_EXA = _renamed({"exa": "exa-free"})
_HTML_BING = _renamed({"bing": "bing-html"})
_WHOLE_CHAIN = "`auto` tries only these"
_STRICT = "a named backend has no fallback"
_MASTER_SWITCH = "it switched that extension, not forage, whose own switch is `enabled`"
_PACED = "forage paces each backend itself and obeys Retry-After"

GLEAN = Predecessor(
    "pi-glean",
    "pi-glean.json",
    {
        "enabled": _MASTER_SWITCH,
        "toolNames.search": To("tools.names.web_search"),
        "toolNames.xSearch": To("tools.names.x_search"),
        "toolNames.fetch": To("tools.names.web_fetch"),
        "toolNames.getContent": To("tools.names.web_read"),
        "tools.search": To("search.enabled"),
        "tools.fetch": To("fetch.enabled"),
        "tools.xSearch": "x_search is offered when search is on and an xAI credential exists",
        "search.backend": To("search.backend", _KEYLESS_EXA, _STRICT),
        "search.providers": To("search.order", _KEYLESS_EXA, _WHOLE_CHAIN),
        "search.batchSize": To("search.parallel"),
        "search.fallbackOn": To("search.fallback_on", _glean_kinds),
        "search.includeContentLimit": "the `read` argument says how many hits to read",
        "search.codex.model": To("backends.codex.model"),
        "search.codex.baseUrl": To("backends.codex.base_url"),
        "search.codex.clientVersion": "forage states its own client version",
        "search.codex.searchContextSize": To("backends.codex.search_context_size"),
        "search.codex.freshness": To("backends.codex.freshness"),
        "search.xai.webSearchModel": To("backends.xai.model"),
        "search.xai.xSearchModel": To("backends.xai.x_model"),
        "search.xai.baseUrl": To("backends.xai.base_url", _other_than_xai),
        "search.exa.mcpUrl": To("backends.exa-free.base_url"),
        "search.tavily.apiKey": To("backends.tavily.api_key"),
        "search.perplexity.apiKey": (
            To("backends.perplexity.api_key"),
            To("backends.perplexity.answer", lambda key: True, "pi-glean always asked for a written answer"),
        ),
        "search.perplexity.model": To(
            "backends.perplexity.model", lambda model: model if "/" in str(model) else f"perplexity/{model}"
        ),
        "search.perplexity.rateLimit.maxRequests": _PACED,
        "search.perplexity.rateLimit.windowMs": _PACED,
        "fetch.timeoutMs": To("fetch.timeout", _seconds),
        "fetch.maxInlineChars": To("fetch.max_chars"),
        "fetch.jina.enabled": To(
            "fetch.remote_readers", lambda on: ["jina"] if str(on).lower() == "true" else []
        ),
        "fetch.jina.apiKey": To("backends.jina.api_key"),
        "fetch.domainPolicy.allow": To("network.allow_domains"),
        "fetch.domainPolicy.deny": To("network.deny_domains"),
        "ssrf.allowRanges": To("network.allow_private"),
        "ssrf.trustEnvProxy": "the standard proxy variables are honoured unless `network.proxy` is set",
        "github.enabled": To("readers.github.enabled"),
        "github.maxRepoSizeMB": To("readers.github.max_repo_mb"),
        "github.cloneTimeoutSeconds": "`fetch.slow_timeout` is the one limit for clones and video",
        "github.clonePath": "clones are kept in the store (`store.dir`)",
        "pdf.maxPages": To("readers.pdf.max_pages"),
        "pdf.writeFile": "a PDF's text is always written to the store",
        "pdf.outputDir": "a PDF's text is kept in the store (`store.dir`)",
        "youtube.enabled": To("readers.youtube.enabled"),
        "youtube.subtitleLangs": To("readers.youtube.languages"),
        "youtube.preferAutoSubs": To("readers.youtube.prefer_auto"),
        "youtube.gemini.enabled": To("readers.youtube.gemini"),
        "youtube.ytDlpArgs": To("readers.youtube.extra_args"),
        "video.enabled": To("readers.video.enabled"),
        "video.maxSizeMB": To("readers.video.max_mb"),
        "video.preferredModel": To("readers.video.model"),
        "gemini.apiKey": To("backends.gemini.api_key"),
        "gemini.baseUrl": To("backends.gemini.base_url"),
        "shortcuts.activity": "the activity panel opens with Ctrl+Shift+W, Alt+W or `/web activity`",
    },
)

WEB_SEARCH = Predecessor(
    "pi-web-search",
    "config.json",
    {
        "provider": To("search.backend", _HTML_BING, _STRICT),
        "providers": To("search.order", _HTML_BING, _WHOLE_CHAIN),
        # There, an empty proxy leaves the standard variables in charge; here it would mean direct.
        "proxy": To("network.proxy", lambda url: url if str(url).strip() else None),
        "apiKeys.*": To("backends.{}.api_key", _literal_key),
        "baseUrls.bing": To("backends.bing-html.base_url"),
        "baseUrls.*": To("backends.{}.base_url"),
        "autoFallback": "pi-web-search ignores it too; here only `auto` falls back",
    },
)

NATIVE_SEARCH = Predecessor(
    "pi-native-search",
    "search-config.json",
    {
        "enabled": _MASTER_SWITCH,
        "searchEnabled": To("search.enabled"),
        "fetchEnabled": To("fetch.enabled"),
        "providerOverrides.*": "the tools stay the same under every provider; `search.order` picks backends",
    },
)

WEBTRAIL = Predecessor(
    "pi-webtrail",
    "webtrail.json",
    {
        "engine": To("search.backend", _KEYLESS_EXA, _STRICT),
        "proxy": To("network.proxy"),
        "timeoutMs": (To("search.timeout", _seconds), To("fetch.timeout", _seconds)),
        "maxChars": To("fetch.max_chars"),
        "cacheDir": To("store.dir"),
        "browserPath": To("programs.chromium"),
    },
)

PREDECESSORS = (GLEAN, WEB_SEARCH, NATIVE_SEARCH, WEBTRAIL)


def find_files(cwd: Path, env: Mapping[str, str]) -> list[Found]:
    """The predecessors' config files that exist. The last changed, likeliest in use, is first."""
    dated: dict[Path, tuple[float, Found]] = {}
    for found in _places(cwd, env):
        with suppress(OSError):
            if found.path.is_file():
                dated.setdefault(found.path.resolve(), (found.path.stat().st_mtime, found))
    return [found for _, found in sorted(dated.values(), key=lambda pair: -pair[0])]


def _places(cwd: Path, env: Mapping[str, str]) -> Iterator[Found]:
    def named(variable: str, default: Path) -> Path:
        return cwd / expanded(env.get(variable, "").strip() or default)

    pi, agent = Path.home() / ".pi", agent_dir(env)
    yield Found(GLEAN, named("PI_GLEAN_CONFIG", pi / GLEAN.file_name))
    yield Found(GLEAN, cwd / ".pi" / GLEAN.file_name, of_project=True)
    # Later releases moved the file and stopped reading the old one.
    moved = named("PI_PKG_CFG_DIR", agent / "pi-pkg-cfg") / "pi-web-search" / WEB_SEARCH.file_name
    original = named("PI_CONFIG_DIR", pi) / "byte-pi-web" / WEB_SEARCH.file_name
    yield Found(WEB_SEARCH, moved if os.path.isfile(moved) else original)  # noqa: PTH113  It never raises.
    yield Found(NATIVE_SEARCH, agent / NATIVE_SEARCH.file_name)
    yield Found(WEBTRAIL, agent / WEBTRAIL.file_name)
