"""One operation: its auth, parameters, body and replies."""

from collections.abc import Iterator
from typing import Any

from forage.extraction.data.values import as_json
from forage.extraction.openapi.schemas import Schemas, described
from forage.extraction.openapi.spec import Object, Spec, code, listed, mapping, words
from forage.markdown.spans import facts

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")

# Characters for a schema. One that is larger is given by its name, and has an entry of its own.
_BODY_ROOM = 6000
_SUCCESS_ROOM = 2500
_FAILURE_ROOM = 250
_EXAMPLE_ROOM = 500


class Operation:
    def __init__(self, spec: Spec, schemas: Schemas, path_item: Object, own: Object) -> None:
        self._spec, self._schemas, self._own = spec, schemas, own
        self._servers = own.get("servers") or path_item.get("servers")
        given = [*listed(path_item.get("parameters")), *listed(own.get("parameters"))]
        resolved = (spec.resolve(parameter)[0] for parameter in given)
        # An operation's parameter replaces its path's.
        self._parameters = list(
            {str([p.get(k) for k in ("name", "in", "$ref")]): p for p in resolved}.values()
        )

    def blocks(self) -> Iterator[str]:
        yield self._spec.elsewhere(self._spec.resolve(self._own)[0])
        yield servers(self._servers)
        yield self._auth()
        parameters = [line for p in self._parameters if p.get("in") != "body" for line in self._parameter(p)]
        yield "\n".join(["Parameters:", *parameters]) if parameters else ""
        yield from self._body()
        replies = mapping(self._own.get("responses"))
        lines = [line for key in replies if key[:2] != "x-" for line in self._reply(key, replies[key])]
        yield "\n".join(["Replies:", *lines]) if lines else ""
        yield from self._callbacks()

    def _auth(self) -> str:
        needs = self._own.get("security", self._spec.root.get("security"))
        if needs is None:
            return ""
        known = security_schemes(self._spec)

        def scheme(name: str, scopes: Any) -> str:
            wanted = ", ".join(map(code, listed(scopes)))
            about = [scheme_summary(known.get(name, {})), wanted and f"scopes {wanted}"]
            return f"{code(name)} ({'; '.join(filter(None, about))})" if any(about) else code(name)

        ways = (
            " and ".join(scheme(*pair) for pair in mapping(way).items()) or "none" for way in listed(needs)
        )
        return f"Auth: {' or '.join(ways) or 'none'}"

    def _parameter(self, parameter: Object) -> list[str]:
        if elsewhere := self._spec.elsewhere(parameter):
            return [f"- {elsewhere}"]
        content = mapping(parameter.get("content"))
        schema = parameter.get("schema") or mapping(next(iter(content.values()), None)).get("schema")
        about = [words(parameter.get("in")), *content, "required" * (parameter.get("required") is True)]
        if schema:
            about.append("deprecated" * (parameter.get("deprecated") is True))
        about += (f"{key} {as_json(parameter[key], 50)}" for key in ("style", "explode") if key in parameter)
        # In OpenAPI 2 a parameter is its own schema.
        label, description = code(parameter.get("name")), words(parameter.get("description"))
        return self._schemas.item(label, schema or parameter, about, description)

    def _body(self) -> Iterator[str]:
        old = next((parameter for parameter in self._parameters if parameter.get("in") == "body"), None)
        body = self._spec.resolve(old or self._own.get("requestBody"))[0]
        if not body and any(parameter.get("in") == "formData" for parameter in self._parameters):
            yield f"Body ({self._types('consumes') or 'a form'}): the formData parameters"
        for types, media in self._contents(body, "consumes") if body else ():
            schema = media.get("schema")
            about = [types, "required" * (body.get("required") is True), self._spec.elsewhere(body)]
            title = f"Body ({', '.join(filter(None, [*about, self._schemas.summary(schema)]))})"
            lines = described(title.removesuffix(" ()"), words(body.get("description")))
            yield "\n".join([*lines, *self._schemas.fields(schema, _BODY_ROOM, "readOnly")])
            first = self._spec.resolve(next(iter(mapping(media.get("examples")).values()), None))[0]
            if (example := media.get("example", first.get("value"))) and (
                text := as_json(example, _EXAMPLE_ROOM)
            ):
                yield f"Example: {code(text)}"

    def _reply(self, status: str, given: Any) -> Iterator[str]:
        reply = self._spec.resolve(given)[0]
        description = words(reply.get("description")) or self._spec.elsewhere(reply)
        room = _SUCCESS_ROOM if status[:1] == "2" or len(self._own["responses"]) == 1 else _FAILURE_ROOM
        for types, media in self._contents(reply, "produces"):
            about = ", ".join(filter(None, [types, self._schemas.summary(media.get("schema"))]))
            yield from described(f"- {status} ({about})" if about else f"- {status}", description)
            yield from (f"  {line}" for line in self._schemas.fields(media.get("schema"), room, "writeOnly"))
            description = ""
        for name, value in mapping(reply.get("headers")).items():
            header = self._spec.resolve(value)[0]
            schema, text = header.get("schema") or header, words(header.get("description"))
            yield from (f"  {line}" for line in self._schemas.item(f"header {code(name)}", schema, [], text))

    def _contents(self, holder: Object, old_key: str) -> list[tuple[str, Object]]:
        """Media types that share a schema are given together. There is always one entry."""
        if "schema" in holder:
            return [(self._types(old_key), holder)]
        groups: list[tuple[list[str], Object]] = []
        for kind, value in mapping(holder.get("content")).items():
            media = mapping(value)
            if group := next((g for g in groups if g[1].get("schema") == media.get("schema")), None):
                group[0].append(kind)
            else:
                groups.append(([kind], media))
        return [(" or ".join(kinds), media) for kinds, media in groups] or [("", {})]

    def _types(self, key: str) -> str:
        return " or ".join(map(words, listed(self._own.get(key) or self._spec.root.get(key))))

    def _callbacks(self) -> Iterator[str]:
        for name, callback in mapping(self._own.get("callbacks")).items():
            for address, item in self._spec.resolve(callback)[0].items():
                for method in (method for method in METHODS if method in mapping(item)):
                    yield f"Callback {code(name)}: {method.upper()} {code(address)}"
                    yield from Operation(self._spec, self._schemas, item, mapping(item[method]))._body()


def servers(given: Any) -> str:
    def server(one: Object) -> str:
        variables = mapping(one.get("variables")).items()
        defaults = (f"{name} = {words(mapping(variable).get('default'))}" for name, variable in variables)
        about = facts(words(one.get("description")), *defaults)
        return f"{code(one.get('url'))} ({about})" if about else code(one.get("url"))

    found = [server(mapping(one)) for one in listed(given)]
    return f"Server{'s' * (len(found) > 1)}: {', '.join(found)}" if found else ""


def security_schemes(spec: Spec) -> dict[str, Object]:
    given = mapping(spec.root.get("components")).get("securitySchemes") or spec.root.get(
        "securityDefinitions"
    )
    return {name: spec.resolve(scheme)[0] for name, scheme in mapping(given).items()}


def scheme_summary(scheme: Object) -> str:
    kind = " ".join(filter(None, (words(scheme.get(key)) for key in ("type", "scheme", "bearerFormat"))))
    return f"{kind} in {words(scheme.get('in'))} {code(scheme.get('name'))}" if "in" in scheme else kind
