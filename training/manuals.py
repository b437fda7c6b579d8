"""Pages of real manuals, as Debian 12 packages them, and where each generator puts the main part."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANUALS = Path("/usr/share/doc")
_PAGES_EACH, _LONG_PAGES_EACH = 10, 2
_SMALLEST, _LARGEST, _LARGEST_LONG = 3_000, 150_000, 600_000


@dataclass(frozen=True)
class Manual:
    """Manuals from one `generator` share a fold. `main` and `clutter` are CSS selectors."""

    package: str
    pages: str
    generator: str
    main: str
    clutter: str = ""


_ROLE = "main, [role=main]"
SOURCES = (
    Manual("apache2-doc", "apache2-doc/manual/*/*/*.html", "httpd", "#page-content", "#quickview, .toplang"),
    Manual("asciidoctor-doc", "asciidoctor-doc/html/**/*.html", "rdoc", _ROLE),
    Manual("cmake-doc", "cmake-data/html/*/*.html", "sphinx", _ROLE),
    Manual(
        "cppreference-doc-en-html",
        "../cppreference/doc/html/en/c*/*/*.html",
        "mediawiki",
        "#firstHeading, #mw-content-text",
        ".t-navbar",
    ),
    Manual("debian-handbook", "debian-handbook/html/*/sect.*.html", "docbook", "body > div.section"),
    Manual("erlang-doc", "erlang-doc/lib/*/doc/html/*.html", "erlang", "#content", ".footer"),
    Manual("git-doc", "git-doc/git-*.html", "asciidoc", "#header, #content"),
    Manual("gnuplot-doc", "gnuplot/htmldocs/node*.html", "latex2html", "body", "div.navigation, address"),
    Manual("libeigen3-doc", "libeigen3-dev/html/*[!e].html", "doxygen", ".headertitle, div.contents"),
    Manual("libglib2.0-doc", "libglib2.0-doc/g*/*.html", "docbook", "body > div", ".footer"),
    Manual("mkdocs-doc", "mkdocs/html/*/*.html", "mkdocs", _ROLE),
    Manual("nodejs-doc", "nodejs/api/*.html", "node", "#apicontent"),
    Manual("openjdk-17-doc", "openjdk-17-jre-headless/api/java.base/java/*/*.html", "javadoc", _ROLE),
    Manual("postgresql-doc-15", "postgresql-doc-15/html/*.html", "docbook", "body", ".navheader, .navfooter"),
    Manual("python-django-doc", "python-django-doc/html/[rt]*/**/*.html", "sphinx", "#yui-main"),
    Manual("python-pandas-doc", "python-pandas-doc/html/*/*/*.html", "sphinx", _ROLE, ".prev-next-area"),
    Manual("python-sqlalchemy-doc", "python-sqlalchemy-doc/html/*/*.html", "sphinx", _ROLE),
    Manual("python3.11-doc", "python3.11/html/*/*.html", "sphinx", _ROLE),
    Manual("qtbase5-doc-html", "qtbase5-doc-html/html/*/*.html", "qdoc", ".mainContent", ".sidebar"),
    Manual("rust-doc", "rust-doc/html/book/ch*.html", "mdbook", _ROLE),
    Manual("rust-doc", "rust-doc/html/std/*/*.html", "rustdoc", "#main-content"),
    Manual("sqlite3-doc", "sqlite3/*.html", "sqlite", "body", "body > div.nosearch:first-of-type, #toc_sub"),
    Manual("sqlite3-doc", "sqlite3/c3ref/*.html", "sqlite", "body", "body > div.nosearch:first-of-type"),
    Manual("zsh-doc", "zsh-common/html/*.html", "texinfo", "body", "table.header, body > p"),
)


def load_manuals(folder: Path) -> Iterator[dict[str, Any]]:
    """The same few pages of each manual on every run."""
    for manual in SOURCES:
        names = (path.relative_to(folder).as_posix() for path in folder.glob(manual.pages))
        shuffled = sorted(names, key=lambda name: zlib.crc32(name.encode()))
        sizes = {name: (folder / name).stat().st_size for name in shuffled}
        chosen = [name for name in shuffled if _SMALLEST < sizes[name] < _LARGEST]
        long = [name for name in shuffled if _LARGEST <= sizes[name] < _LARGEST_LONG]
        if not chosen:
            raise SystemExit(f"{folder} lacks {manual.pages}: install or unpack Debian's {manual.package}.")
        for name in chosen[:_PAGES_EACH] + long[:_LONG_PAGES_EACH]:
            # An address that says "docs" would give the answer away, and real ones often do not.
            yield {
                "id": name,
                "url": f"https://{manual.generator}.example/{name.rpartition('/')[2]}",
                "type": manual.generator,
                "manual": manual,
                "body": (folder / name).read_bytes(),
            }
