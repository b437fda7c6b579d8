"""The documentation in a GitHub repository, as a site."""

from urllib.parse import quote, unquote

from forage.core import Context, ForageError, Reply
from forage.readers.github.api import Api
from forage.readers.github.settings import RAW, SITE
from forage.sitesearch.origins import Place, type_of

SECTION = "readers.github"
_FOLDERS = ("docs", "doc", "documentation")


def repository_in(url: str) -> tuple[str, str, str] | None:
    """The name, ref and folder in the address of a repository, as people and registries write it."""
    rest = url.partition("#")[0].partition("?")[0].removeprefix("git+").replace("github:", "github.com/", 1)
    host, found, path = rest.replace("github.com:", "github.com/").partition("github.com/")
    words = [word for word in path.split("/") if word]
    if not found or len(words) < 2 or (not host.removesuffix("www.").endswith(("//", "@")) and host):
        return None
    name = f"{words[0]}/{words[1].removesuffix('.git')}"
    if len(words) == 2:
        return name, "HEAD", ""
    if len(words) < 4 or words[2] not in ("tree", "blob"):
        return None
    return name, words[3], "/".join(words[4:-1] if type_of(words[-1]) else words[4:])


def place(name: str, ref: str, folder: str) -> Place:
    return Place(f"{SITE}/{name}/blob/{ref}/{folder}".removesuffix("/") + "/", "repository")


async def docs_folder(ctx: Context, name: str, refs: list[str]) -> Place | None:
    """At the first of `refs` that exists."""
    for ref in refs:
        try:
            paths = await _paths(ctx, name, ref)
        except ForageError as error:
            if error.kind != "not_found":
                raise
            continue
        tops = {path.partition("/")[0] for path in paths if "/" in path}
        folder = next((folder for folder in _FOLDERS if folder in tops), "")
        return place(name, ref, folder) if paths else None
    return None


async def pages(ctx: Context, root: str) -> list[str]:
    owner, repository, _, ref, folder = root.removeprefix(f"{SITE}/").split("/", 4)
    paths = await _paths(ctx, f"{owner}/{repository}", unquote(ref))
    return [root + url[len(folder) :] for url in map(quote, paths) if url.startswith(folder)]


async def read(ctx: Context, url: str, conditions: dict[str, str]) -> Reply:
    token = await Api(ctx).token()
    headers = conditions | ({"Authorization": f"Bearer {token}"} if token else {})
    raw = RAW + url.removeprefix(SITE).replace("/blob/", "/", 1)
    reply = await ctx.http.get(raw, headers=headers, any_status=True)
    if reply.status in (401, 404) and token:  # An expired token must not close what is open to everyone.
        reply = await ctx.http.get(raw, headers=conditions, any_status=True)
    return Reply(reply.status, {**reply.headers, "content-type": type_of(url)}, reply.body, url, "GitHub")


async def _paths(ctx: Context, name: str, ref: str) -> list[str]:
    reply = await Api(ctx).get(quote(f"/repos/{name}/git/trees/{ref}"), {"recursive": 1})
    paths = reply.parse_json(lambda body: [str(row["path"]) for row in body["tree"] if row["type"] == "blob"])
    return [path for path in paths if type_of(path) and "node_modules/" not in path and path[0] != "."]
