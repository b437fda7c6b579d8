import json

import pytest
import yaml

from tests.formats.samples import failure, read

CHARGE = {"$ref": "#/components/schemas/Charge"}
CONTENT = {"content": {"application/json": {"schema": CHARGE}}}
SPEC = {
    "components": {
        "parameters": {
            "Shop": {"name": "shop", "in": "header", "required": True, "schema": {"type": "string"}}
        },
        "schemas": {
            "Money": {"properties": {"cents": {"type": "integer", "minimum": 1}}, "required": ["cents"]},
            "Charge": {
                "allOf": [
                    {"$ref": "#/components/schemas/Money"},
                    {
                        "properties": {
                            "id": {"type": "string", "readOnly": True},
                            "refund": CHARGE,
                            "tax": {"$ref": "tax.yaml#/Rate"},
                            "state": {"type": ["string", "null"], "enum": ["on", "no"]},
                        }
                    },
                ]
            },
        },
        "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
    },
    "info": {"title": "Till", "version": "1.10"},
    "openapi": "3.1.0",
    "paths": {
        "/v1/charges": {
            "parameters": [{"$ref": "#/components/parameters/Shop"}],
            "get": {
                "operationId": "listCharges",
                "security": [],
                "responses": {"204": {"description": "None"}},
            },
            "post": {
                "operationId": "createCharge",
                "summary": "Take a payment",
                "tags": ["charges"],
                "requestBody": CONTENT,
                "responses": {"201": {"description": "Made", **CONTENT}},
            },
        }
    },
    "security": [{"key": []}],
}
FIELDS = """\
- `refund` (`Charge`, a cycle)
- `tax` (not resolved: `https://a.test/tax.yaml#/Rate`)
- `state` (string or null, `on` | `no`)"""
CREATE = f"""\
### POST /v1/charges

Take a payment · id `createCharge`

Auth: `key` (apiKey in header `X-Key`)

Parameters:
- `shop` (header, required, string)

Body (application/json, `Charge`)
- `cents` (required, integer, minimum `1`)
{FIELDS}

Replies:
- 201 (application/json, `Charge`): Made
  - `cents` (required, integer, minimum `1`)
  - `id` (string, read-only)
""" + "\n".join(f"  {line}" for line in FIELDS.split("\n"))


@pytest.mark.parametrize("name", ["POST /v1/charges", "createCharge", "#/charges/createCharge"])
@pytest.mark.parametrize(("dump", "file"), [(json.dumps, "spec"), (yaml.dump, "spec.yaml")])
def test_an_operation_comes_whole_and_resolved(section, name, dump, file):
    options = {"sort_keys": False}
    assert section(read(dump(SPEC, **options), file), name) == CREATE


def test_an_operation_can_need_no_auth_and_a_schema_has_its_own_entry(section):
    document = read(json.dumps(SPEC))
    assert "Auth: none" in section(document, "get /v1/charges")
    assert section(document, "Money").endswith("- `cents` (required, integer, minimum `1`)")
    assert "not fetched" in document.notes[1]


def test_version_2_in_yaml_keeps_its_words_and_digits(section):
    text = """\
swagger: 2.0
info: {title: Till, version: 1.10}
host: till.test
consumes: [application/json]
paths:
  /lamp:
    put:
      parameters:
        - {name: power, in: query, type: string, enum: [on, off], default: off}
        - {name: body, in: body, required: true, schema: {$ref: '#/definitions/Lamp'}}
      responses:
        200: {description: Done}
definitions:
  Lamp: {properties: {watts: {type: number, default: 1.50}}}
"""
    document = read(text)
    assert "Version 1.10" in document.markdown and "`https://till.test`" in document.markdown
    assert section(document, "PUT /lamp").split("\n\n")[1:3] == [
        "Parameters:\n- `power` (query, string, default `off`, `on` | `off`)",
        "Body (application/json, required, `Lamp`)\n- `watts` (number, default `1.50`)",
    ]


@pytest.mark.parametrize("junk", [None, 3, "text", [None], {"$ref": "#/paths"}, {"$ref": 1}])
def test_any_value_may_be_of_the_wrong_kind(junk):
    def variants(value):
        yield junk
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for inner in variants(value[key]):
                changed = value.copy()
                changed[key] = inner
                yield changed

    assert all(read(json.dumps(spec)).markdown for spec in variants(SPEC))


def test_references_that_multiply_are_named_instead():
    def level(n):
        return {"properties": {key: {"$ref": f"#/definitions/S{n + 1}"} for key in "abcdefghij"}}

    body = {"responses": {"200": {"schema": level(0)}}}
    spec = {
        "swagger": "2.0",
        "paths": {"/": {"get": body}},
        "definitions": {f"S{n}": level(n) for n in range(30)},
    }
    assert len(read(json.dumps(spec)).markdown) < 12_000


def test_a_cycle_through_an_unnamed_schema_is_named_too():
    node = {"$ref": "#/x-node"}
    spec = {"swagger": "2.0", "x-node": {"properties": {"a": node, "b": node}}, "definitions": {"Tree": node}}
    assert read(json.dumps(spec)).markdown.endswith(
        "- `a` (`#/x-node`, a cycle)\n- `b` (`#/x-node`, a cycle)"
    )


def test_aliases_that_multiply_are_refused():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9))
    assert failure(f"openapi: 3.0.0\na0: &a0 x\n{levels}").kind == "too_large"


async def test_a_fetch_gives_one_operation_and_raw_gives_the_file(client, web):
    url = web.reply("/spec", json.dumps(SPEC), type="application/json")
    page = await client.fetch(f"{url}#operation/createCharge")
    assert "Take a payment" in page.text and "listCharges" not in page.text
    assert (await client.fetch(url, mode="raw")).markdown == json.dumps(SPEC)


def test_every_rule_of_a_schema_is_shown(section):
    def either(*names):
        return {"oneOf": [{"required": [name]} for name in names]}

    schema = {
        "allOf": [
            {"properties": {"n": {"maximum": 5, "enum": [1, 2]}}, **either("a", "b")},
            {"properties": {"n": {"maximum": 10, "enum": [2, 3]}}, **either("c", "d")},
        ],
        "if": {"required": ["a"]},
        "then": {"not": {"required": ["c"]}},
        "additionalProperties": False,
    }
    text = section(read(json.dumps({"openapi": "3.1.0", "components": {"schemas": {"S": schema}}})), "S")
    assert "- `n` (maximum `5`, `2`)" in text and "no other keys" in text
    choices = "\n".join(line for line in text.split("\n") if "- choice" in line)
    assert all(f"(needs `{name}`)" in choices for name in "abcd")
    assert "- if (needs `a`)\n- then\n  - must not be (needs `c`)" in text
