"""The settings that belong to no backend or reader."""

from forage.core import Endpoint, Secret, Setting
from forage.core.errors import KINDS
from forage.core.programs import PROGRAMS
from forage.core.settings import Value

Names = tuple[str, ...]
FORMAT_VERSION = 1
TOOLS = ("web_search", "web_fetch", "web_read", "x_search")
REMOTE_READER_NAMES = ("jina", "exa", "firecrawl", "claude")
BUDGET_LIMITS = (500, 50_000)

MASTER_SWITCH = Setting(
    "enabled", True, help="The master switch.", env=("FORAGE_ENABLED", "PI_GLEAN_ENABLED"), project=True
)
ENABLED = Setting("enabled", True, help="Switches it on or off.", project=True)

SEARCH_BACKEND = Setting(
    "backend",
    "auto",
    help="`auto`, one backend, or several separated by commas.",
    env=("FORAGE_BACKEND", "PI_WEBTRAIL_ENGINE"),
    project=True,
)
SEARCH_ORDER = Setting[Names]("order", (), help="When set, the whole of `auto`'s chain.", project=True)
FALLBACK_ON = Setting[Names](
    "fallback_on",
    ("quota", "transient", "network", "timeout", "blocked", "bad_reply"),
    help="The error kinds after which `auto` tries the next backend.",
    choices=KINDS,
    project=True,
)
SEARCH_TIMEOUT = Setting("timeout", 30.0, help="Seconds for a whole search.", limits=(0.1, 600), project=True)
SEARCH_SLOW_TIMEOUT = Setting(
    "slow_timeout",
    180.0,
    help="Seconds for a search that a model answers. While unset, a `timeout` that is set holds instead.",
    limits=(0.1, 900),
    project=True,
)
SEARCH_HEDGE = Setting(
    "hedge", True, help="Start the next free backend when one is much slower than usual.", project=True
)
SEARCH_PARALLEL = Setting(
    "parallel", 5, help="Queries of a batch that run at once.", limits=(1, 10), project=True
)

FETCH_TIMEOUT = Setting("timeout", 30.0, help="Seconds for a whole fetch.", limits=(0.1, 600), project=True)
FETCH_SLOW_TIMEOUT = Setting(
    "slow_timeout",
    300.0,
    help="Seconds for a clone, transcript or video. While unset, a `timeout` that is set holds instead.",
    limits=(0.1, 3600),
    project=True,
)
MAX_CHARS = Setting(
    "max_chars", 12_000, help="A reply's budget in characters.", limits=BUDGET_LIMITS, project=True
)
REUSE_SECONDS = Setting(
    "reuse_seconds", 3600, help="How long a snapshot stands in for a fetch.", limits=(0, 10**9), project=True
)
REMOTE_READERS = Setting[Names](
    "remote_readers",
    ("jina",),
    help="Who is asked for a page behind a bot wall or script shell. `[]` tells no third party.",
    choices=REMOTE_READER_NAMES,
    project=True,
)
RENDER = Setting(
    "render",
    "auto",
    help="When an installed browser runs a page's scripts: `auto` is for a page that is empty without them.",
    choices=("auto", "never", "always"),
    project=True,
)
TIME_LIMITS = {"search": (SEARCH_TIMEOUT, SEARCH_SLOW_TIMEOUT), "fetch": (FETCH_TIMEOUT, FETCH_SLOW_TIMEOUT)}

SITE_MODEL = Setting(
    "model", False, help="Rank a site's passages by meaning as well, with a small local model."
)
SITE_MODEL_DIR = Setting(
    "model_dir", "", help="A folder with `model.onnx` and `tokenizer.json`, in place of the download."
)
SITE_MAX_PAGES = Setting(
    "max_pages", 20_000, help="The most pages that are kept of one site.", limits=(1, 10**6)
)
SITE_MAX_MB = Setting(
    "max_mb", 2_000, help="Megabytes that one run of keeping a site may download.", limits=(1, 10**6)
)
SITE_MAX_SECONDS = Setting(
    "max_seconds", 3600.0, help="Seconds for one run of keeping a site.", limits=(0.1, 10**6)
)


def _registry(name: str, origin: str, what: str) -> Endpoint:
    return Endpoint(origin, name=name, help=f"Replaces the origin of {what}.")


PYPI_URL = Endpoint(name="pypi_url", help="The registry behind `pypi:`, in place of the one that pip uses.")
NPM_URL = Endpoint(name="npm_url", help="The registry behind `npm:`, in place of the one that npm uses.")
CRATE_DOCS = _registry("crate_docs_url", "https://docs.rs", "the documentation of crates")
GO_DOCS = _registry("go_url", "https://pkg.go.dev", "the documentation behind `go:`")
MODEL_HUB = _registry("models_url", "https://huggingface.co", "the hub that `sites.model` comes from")

PROXY = Setting(
    "proxy",
    "",
    help="An http, https, socks5 or socks5h URL. Empty means direct; unset means the standard variables.",
    env=("FORAGE_PROXY", "PI_WEBTRAIL_PROXY"),
)
ALLOW_PRIVATE = Setting[Names](
    "allow_private", (), help="Non-public ranges that may be read, such as `127.0.0.1/32`."
)
ALLOW_DOMAINS = Setting[Names](
    "allow_domains", (), help="When set, only these domains and their subdomains are read.", project=True
)
DENY_DOMAINS = Setting[Names](
    "deny_domains", (), help="These domains and their subdomains are never contacted.", project=True
)
CA_FILE = Setting(
    "ca_file", "", help="A PEM file of certificate authorities. Default: `SSL_CERT_FILE`, then the system's."
)

STORE_DIR = Setting(
    "dir",
    "",
    help="Where snapshots go; a relative path is under the working folder. Default: the user's data folder.",
    env=("FORAGE_STORE", "PI_WEBTRAIL_CACHE_DIR"),
)
MCP_ORIGINS = Setting[Names](
    "allow_origins", (), help="Web origins, besides loopback ones, that may call the MCP server over HTTP."
)
MCP_RESULTS = Setting(
    "results",
    "auto",
    help="`text` alone, or `structured` results too. `auto` gives hosts such as Claude Code the text alone.",
    env="FORAGE_MCP_RESULTS",
    choices=("auto", "text", "structured"),
)
MCP_TOKEN = Secret("token", help="The MCP server's bearer token, over HTTP.", env="FORAGE_MCP_TOKEN")

PROGRAM_PATHS = {
    p.name: Setting(p.name, "", help=f"The path of {p.name}, if it is not on PATH.") for p in PROGRAMS
}
TOOL_NAMES = {tool: Setting(tool, tool, help=f"Another name for `{tool}`.", project=True) for tool in TOOLS}

SECTIONS: dict[str, tuple[Setting[Value], ...]] = {
    "": (MASTER_SWITCH,),
    "search": (
        ENABLED,
        SEARCH_BACKEND,
        SEARCH_ORDER,
        FALLBACK_ON,
        SEARCH_TIMEOUT,
        SEARCH_SLOW_TIMEOUT,
        SEARCH_HEDGE,
        SEARCH_PARALLEL,
    ),
    "fetch": (ENABLED, FETCH_TIMEOUT, FETCH_SLOW_TIMEOUT, MAX_CHARS, REUSE_SECONDS, RENDER, REMOTE_READERS),
    "sites": (SITE_MODEL, SITE_MODEL_DIR, SITE_MAX_PAGES, SITE_MAX_MB, SITE_MAX_SECONDS),
    "registries": (PYPI_URL, NPM_URL, CRATE_DOCS, GO_DOCS, MODEL_HUB),
    "network": (PROXY, ALLOW_PRIVATE, ALLOW_DOMAINS, DENY_DOMAINS, CA_FILE),
    "store": (STORE_DIR,),
    "programs": tuple(PROGRAM_PATHS.values()),
    "tools.names": tuple(TOOL_NAMES.values()),
    "mcp": (MCP_TOKEN, MCP_ORIGINS, MCP_RESULTS),
}
