"""The whole manual: the API, its auth, its operations by tag, and its schemas."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from forage.core import Document, one_line
from forage.core.patterns import regex
from forage.core.text import counted
from forage.extraction.openapi.operations import METHODS, Operation, scheme_summary, security_schemes, servers
from forage.extraction.openapi.schemas import Schemas, described
from forage.extraction.openapi.spec import Object, Spec, code, listed, mapping, words
from forage.markdown.posts import nested
from forage.markdown.spans import facts
from forage.markdown.writer import Writer

_HAS_PARTS = regex(r"```|~~~|^ {0,3}#|\|\s*:?--", re.M)


class _Route(NamedTuple):
    holder: str
    path: str
    method: str
    item: Object

    @property
    def own(self) -> Object:
        return mapping(self.item[self.method])

    @property
    def tag(self) -> str:
        if self.holder != "paths":
            return "Webhooks"
        return words(next(iter(listed(self.own.get("tags"))), "")) or "Operations"


def reference(root: Object, url: str, size: int) -> Document:
    spec, page = Spec(root, url, size), Writer()
    schemas, info = Schemas(spec), mapping(root.get("info"))
    named = mapping(mapping(root.get("components")).get("schemas") or root.get("definitions"))
    routes, elsewhere = _routes(spec)
    title = words(info.get("title")) or "API"
    page.heading(1, title)
    version = words(info.get("version"))
    standard = f"OpenAPI {words(root.get('openapi') or root.get('swagger'))}"
    counts = counted(len(routes), "operation"), counted(len(named), "schema")
    page.text(facts(version and f"Version {version}", standard, *counts))
    page.text(servers(root.get("servers") or _old_servers(root)))
    _prose(page, info, 1)
    if lines := list(_auth(spec)):
        page.heading(2, "Authentication")
        _write(page, "\n".join(lines))
    tags = {words(mapping(tag).get("name")): mapping(tag) for tag in listed(root.get("tags"))}
    by_tag: dict[str, list[_Route]] = defaultdict(list)
    for route in routes:
        by_tag[route.tag].append(route)
    for tag in tags | by_tag:
        if by_tag[tag] or tags[tag].get("description"):
            page.heading(2, tag, f"tag/{tag}", f"/{tag}")
            _prose(page, tags.get(tag, {}), 2)
        for route in by_tag[tag]:
            _operation(page, route, Operation(spec, schemas, route.item, route.own))
    if elsewhere:
        page.heading(2, "Paths in other files")
        page.text("\n".join(elsewhere))
    if named:
        page.heading(2, "Schemas")
    for name, schema in named.items():
        pointer = f"/{'definitions' if 'swagger' in root else 'components/schemas'}/{name}"
        with page.part("entry", f"### {one_line(name)}", name, pointer, anchors=[pointer], shown_as=name):
            page.text(schemas.summary(schema))
            _prose(page, mapping(schema), 3)
            _write(page, "\n".join(schemas.own_fields(name, schema)))
    notes = ["`section` takes an operation's method and path, its id, or a schema's name."]
    if spec.unresolved:
        count = counted(len(spec.unresolved), "`$ref`")
        notes.append(f"{count} to other files, or to nothing: not fetched, and marked as not resolved.")
    return page.document(title, notes=notes)


def _routes(spec: Spec) -> tuple[list[_Route], list[str]]:
    routes: list[_Route] = []
    elsewhere = []
    for holder in ("paths", "webhooks", "x-webhooks"):
        for path, given in mapping(spec.root.get(holder)).items():
            item = spec.resolve(given)[0]
            item = {key: spec.resolve(value)[0] if key in METHODS else value for key, value in item.items()}
            routes += (_Route(holder, path, method, item) for method in item if method in METHODS)
            if place := spec.elsewhere(item):
                elsewhere.append(f"- {code(path)}: {place}")
    return routes, elsewhere


def _operation(page: Writer, route: _Route, operation: Operation) -> None:
    own, title = route.own, one_line(f"{route.method.upper()} {route.path}", 1000)
    id = words(own.get("operationId"))
    pointer = f"/{route.holder}/{route.path.replace('~', '~0').replace('/', '~1')}/{route.method}"
    # As Redoc and Swagger UI link to it.
    links = (id, f"operation/{id}", f"tag/{route.tag}/operation/{id}", f"/{route.tag}/{id}") if id else ()
    names = filter(None, (title, id, route.path, pointer))
    summary = words(own.get("summary") or route.item.get("summary"))
    about = facts(summary, id and f"id {code(id)}", own.get("deprecated") is True and "**deprecated**")
    head = f"### {title}\n\n{about}".rstrip()
    with page.part("entry", head, *names, anchors=(*links, pointer), shown_as=facts(title, summary)):
        _prose(page, {"description": route.item.get("description")} | own, 3)
        for block in operation.blocks():
            _write(page, block)


def _prose(page: Writer, holder: Object, level: int) -> None:
    _write(page, nested(words(holder.get("description")), level))
    if address := words(mapping(holder.get("externalDocs")).get("url")):
        page.text(f"Docs: {one_line(address, 1000)}")


def _write(page: Writer, markdown: str) -> None:
    (page.add if _HAS_PARTS.search(markdown) else page.text)(markdown)


def _old_servers(root: Object) -> list[Object]:
    host, base = words(root.get("host")), words(root.get("basePath"))
    if not host:
        return [{"url": base}] if base else []
    return [{"url": f"{words(scheme)}://{host}{base}"} for scheme in listed(root.get("schemes") or "https")]


def _auth(spec: Spec) -> Iterator[str]:
    for name, scheme in security_schemes(spec).items():
        yield from described(f"- {code(name)} ({scheme_summary(scheme)})", words(scheme.get("description")))
        flows = mapping(scheme.get("flows")) or {words(scheme.get("flow")) or "addresses": scheme}
        for kind, flow in flows.items():
            if addresses := [
                f"{key} {code(url)}" for key, url in mapping(flow).items() if key.endswith("Url")
            ]:
                yield f"  - {kind}: {', '.join(addresses)}"
            for scope, meaning in mapping(mapping(flow).get("scopes")).items():
                yield from (f"    {line}" for line in described(f"- scope {code(scope)}", words(meaning)))
