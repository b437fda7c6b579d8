"""Which addresses belong to a site, so that versions and languages never mix."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from forage.core.patterns import regex

_VERSION = r"v?\d+(?:\.(?:\d+|x))+[\w.-]*|v\d+|latest|stable|nightly|next|current|devel"
# Codes that are also the names of modules and tools, such as `io`, `id` and `cs`, count only with a region.
LANGUAGE = regex(
    r"ar|bg|bn|da|de|el|en|es|fa|fi|fr|he|hu|it|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|uk|vi|zh"
    r"|(?:ar|cs|da|de|en|es|fa|fr|id|it|ja|ko|nb|nl|pl|pt|ru|sv|tr|uk|vi|zh)[-_](?:[a-z]{2}|han[st])"
    r"|(?:bg|ca|el|fi|he|hi|hr|hu|ro|sk|sr|th)-[a-z]{2}|(?-i:[a-z]{2}[-_][A-Z]{2})",
    re.I,
)
EDITION = regex(f"{_VERSION}|{LANGUAGE.pattern}", re.I)
# As often a chapter or a guide for developers, so it takes more to show that one is an edition.
DOUBTFUL = regex(r"\d+|dev|develop|main|master|trunk|edge|alpha|beta|canary|preview|unstable|cs|id")
_PREFERRED = ("stable", "current", "latest", "en", "en-us")
_PAGE_SUFFIX = regex(r"\.(?:[sx]?html?|php|aspx?|jsp|mdx?|markdown|txt|rst|pdf|xml|json)$", re.I)
# Usually a file; but a page may be called `package.json` or `java.util.zip`, so an index is believed.
_FILE = regex(
    r"\.(?:css|map|json|xml|rss|atom|ps|zip|tar|jar|exe|pkg|bin|wasm|inv|ipynb|py|[ch]|cpp|java|sh|ya?ml|toml"
    r"|csv|asc|sig|patch|diff)$",
    re.I,
)
_NOT_A_PAGE = regex(
    r"\.(?:png|jpe?g|gif|svgz?|ico|webp|avif|bmp|woff2?|ttf|eot|otf|pdf|epub|chm|gz|tgz|bz2|xz|zst|7z|whl|msi"
    r"|dmg|deb|rpm|iso|mp[34]|webm|mov|ogg|wav|docx|xlsx?|pptx?|rst\.txt)$"
    # Listings of source, and copies of the whole site on one page.
    r"|/(?:_sources|_modules|_static|_images|_downloads|cdn-cgi|src-html|class-use)/|[_-]source\.html$"
    r"|\.rs\.html$|^/print\.html$|/(?:404|genindex[\w-]*)\.html$|^/(?:search|genindex)(?:\.html|/)$"
    # With a private site's cookie, this would end the user's session.
    r"|/(?:log|sign)[-_]?(?:out|off)(?:/|\.php)?$",
    re.I,
)
_DEEPEST = 12
# A switcher links to one page of another edition. A folder with this many links is part of the site.
_OWN_LINKS = 3


@dataclass(frozen=True)
class Scope:
    """`root` ends with a slash. `own` are folders in it that look like editions, but are its content."""

    root: str
    own: tuple[str, ...] = ()
    queries: bool = True

    def holds(self, url: str, *, linked: bool = False) -> bool:
        if linked and _FILE.search(url):
            return False
        if not url.startswith(self.root):
            return url.partition("?")[0] == self.root[:-1] and (self.queries or "?" not in url)
        path, _, query = re.sub(r"^[\w.]*#!?/", "", url[len(self.root) :]).partition("?")
        segments = path.split("/")
        if (query and not self.queries) or _NOT_A_PAGE.search(f"/{path}") or len(segments) > _DEEPEST:
            return False
        # A relative link that is wrong on a forgiving server adds the same folder for ever.
        if len(segments) > 3 and Counter(segments).most_common(1)[0][1] > 3:
            return False
        return not (len(segments) > 1 and EDITION.fullmatch(segments[0]) and segments[0] not in self.own)


def folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def may_be_folder(url: str) -> bool:
    """Such as `/docs` or `/en/2.1`, typed without the slash."""
    return not (url.endswith("/") or "?" in url or _PAGE_SUFFIX.search(url))


def root_of(asked: str, reached: str, links: Iterable[str] = ()) -> str:
    """The site that `asked` means, given where it led and what that page links to."""
    root = f"{asked}/" if may_be_folder(asked) else folder_of(asked)
    if reached.partition("?")[0] != asked.partition("?")[0]:
        if not reached.startswith(root):
            return _moved(root, reached, links)
        # `/` leads to `/en/stable/intro`: the edition narrows the site, and the first page does not.
        folders = reached.partition("?")[0][len(root) :].split("/")
        folders = folders if EDITION.fullmatch(folders[-1]) else folders[:-1]
        last = max((at for at, name in enumerate(folders) if _is_edition(name)), default=-1)
        return root + "".join(f"{name}/" for name in folders[: last + 1])
    if may_be_folder(asked) and not _is_edition(asked.rpartition("/")[2]):
        return root if any(link.startswith(root) and link != root for link in links) else folder_of(asked)
    return root


def _moved(root: str, reached: str, links: Iterable[str]) -> str:
    """A site that went to another host or scheme keeps its folder where it can."""
    there = "/".join([*reached.split("/")[:3], *root.split("/")[3:]])
    if there != root and reached.startswith(there):
        return root_of(there, reached, links)
    return root_of(reached, reached, links)


def _is_edition(name: str) -> bool:
    return name.isdigit() or bool(EDITION.fullmatch(name))


def own_editions(root: str, files: Iterable[str], *, every: bool) -> tuple[str, ...]:
    """The edition-like folders to read of a list of files: `every` one, or else the preferred."""
    folders = {file[len(root) :].partition("/")[0] for file in files}
    offered = sorted(name for name in folders if EDITION.fullmatch(name))
    preferred = [name for wanted in _PREFERRED for name in offered if name.lower() == wanted]
    return tuple(offered if every or (not preferred and len(offered) == len(folders)) else preferred[:1])


def editions(root: str, links: Iterable[str]) -> tuple[tuple[str, ...], str]:
    """The edition-like folders that are the site's own; and the one to enter, if the page is a choice."""
    folders = Counter(
        link[len(root) :].partition("/")[0] if "/" in link[len(root) :] else ""
        for link in set(links)
        if link.startswith(root) and link != root
    )
    offered = {name: count for name, count in folders.items() if EDITION.fullmatch(name)}
    if not set(offered).isdisjoint(_PREFERRED):
        # Beside `current/`, `15/` is a version too.
        offered |= {name: 0 for name in folders if DOUBTFUL.fullmatch(name)}
    own = tuple(sorted(name for name, count in offered.items() if count >= _OWN_LINKS))
    others = sum(count for name, count in folders.items() if name not in offered)
    if own or not offered or others >= min(len(offered), _OWN_LINKS):
        return own, ""
    return (), f"{root}{max(offered, key=standing)}/"


def standing(edition: str) -> tuple[int, list[int], str]:
    """Greatest for the edition that a reader who names none would want."""
    name = edition.lower()
    preference = -(*_PREFERRED, name).index(name)
    return preference, [int(number) for number in re.findall(r"\d{1,9}", name)], name
