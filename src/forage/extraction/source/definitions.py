"""A file's classes and functions, from tree-sitter's tree."""

import importlib
import re
from dataclasses import dataclass
from functools import cache

import tree_sitter
from tree_sitter import Node

from forage.core import Part, one_line
from forage.core.patterns import regex
from forage.extraction.source.languages import FUNCTION, Language
from forage.extraction.source.macros import without_annotations

# Nodes that add only keywords, decorators or a semicolon to the definition inside them.
_WRAPPERS = {
    "decorated_definition", "export_statement", "ambient_declaration", "lexical_declaration",
    "variable_declaration", "expression_statement", "template_declaration", "type_declaration",
    "const_declaration", "var_declaration", "friend_declaration",
}  # fmt: skip
_PREAMBLE = {"comment", "line_comment", "block_comment", "attribute_item", "decorator"}
_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_EXPRESSIONS = {"arrow_function", "function_expression", "class"}
_TESTS = regex(r"(?:describe|context|suite|it|test)(?:\.\w+)*")
_NEED_A_BODY = ("_specifier", "mod_item")
_MAX_DEPTH = 8


@dataclass
class _Definition:
    word: str
    name: str
    start: int
    body: int
    end: int
    last_byte: int
    scope: str = ""
    aliases: tuple[str, ...] = ()
    is_stub: bool = False


def parts_of(text: str, language: Language) -> tuple[Part, ...]:
    grammar, query = _load(language.grammar, tuple(language.definitions))
    tree = tree_sitter.Parser(grammar).parse(text.encode())
    if tree.root_node.has_error and "preproc_function_def" in language.definitions:
        tree = tree_sitter.Parser(grammar).parse(without_annotations(text).encode())
    nodes = tree_sitter.QueryCursor(query).captures(tree.root_node).get("definition", [])
    found: list[tuple[_Definition, int]] = []
    outer: list[_Definition] = []
    taken = 0
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        while outer and outer[-1].last_byte <= node.start_byte:
            taken = max(taken, outer.pop().end)
        is_local = any(holder.word == FUNCTION or _TESTS.fullmatch(holder.word) for holder in outer)
        definition = _definition(node, language.definitions[node.type], is_local)
        if definition and outer and node.parent and node.parent.type == "type_definition":
            outer[-1].aliases = (definition.name, f"{definition.word} {definition.name}")
            continue
        # A map counts lines, so of the definitions that share one, as minified ones do, the first has it.
        if not definition or len(outer) >= _MAX_DEPTH or (outer and outer[-1].start >= definition.start):
            continue
        if definition.start <= taken:
            continue
        holder = outer[-1].scope if outer else _receiver(node)
        own = _without_type_arguments(definition.name.rpartition(" for ")[2])
        definition.scope = f"{holder}{language.joiner}{own}" if holder else own
        if found and _is_overloaded_by(found[-1][0], definition):
            stub = found.pop()[0]
            definition.start, definition.body = stub.start, stub.body
        found.append((definition, len(outer)))
        outer.append(definition)
    return tuple(_part(definition, depth) for definition, depth in found)


@cache
def _load(grammar: tuple[str, str], kinds: tuple[str, ...]) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    language = tree_sitter.Language(getattr(importlib.import_module(grammar[0]), grammar[1])())
    known = " ".join(f"({kind})" for kind in kinds if language.id_for_node_kind(kind, True))
    return language, tree_sitter.Query(language, f"[{known}] @definition")


def _is_overloaded_by(earlier: _Definition, later: _Definition) -> bool:
    """In Python and TypeScript, signatures above a function are part of it."""
    return earlier.is_stub and (earlier.scope, earlier.word) == (later.scope, later.word)


def _without_type_arguments(name: str) -> str:
    while (shorter := re.sub(r"(?<!operator)<[^<>]*>\s*", "", name)) != name:
        name = shorter
    return name.replace(":: ", "::")


def _part(definition: _Definition, depth: int) -> Part:
    name = definition.name if depth or definition.word != FUNCTION else definition.scope
    title = f"{name}()" if definition.word == FUNCTION else f"{definition.word} {name}"
    start, end = definition.start, definition.end
    # A snapshot's lines are counted from its front matter, so the file's own are given here.
    lines = f" L{start}-{end}" if end > start else f" L{start}"
    bare = re.split(r"::|\.", definition.scope)[-1]
    names = tuple(
        dict.fromkeys(
            (definition.scope, bare, title.removesuffix("()"), definition.name, *definition.aliases)
        )
    )
    shown = one_line(title.removeprefix("var "), 60 - len(lines)) + lines
    return Part("entry", start, definition.body, end, names, shown_as=shown)


def _definition(node: Node, word: str, is_local: bool) -> _Definition | None:
    if node.type in _EXPRESSIONS:
        return _expression(node, word)
    value = _field(node, "value", "right") if word == "var" else None
    if value and value.type in _FUNCTION_VALUES:
        word = FUNCTION
    elif value and value.type == "class":
        word = "class"
    elif word in ("var", "const") and (is_local or not _is_declared_at_top(node)):
        return None
    body = _field(value or node, "body")
    if (not body and node.type.endswith(_NEED_A_BODY)) or not (name := _name(node, is_local)):
        return None
    whole = node
    while whole.parent and whole.parent.type in _WRAPPERS and not _is_one_of_several(whole):
        whole = whole.parent
    first, last = _first_line(whole), _last_line(whole)
    if first == last and (is_local or node.type == "pair"):
        return None
    opens = _line(node) + 1
    if body:
        # A brace belongs to the signature; an indented block starts on its own first line.
        before = body.prev_sibling if body.type == "block" and (body.text or b"")[:1] != b"{" else None
        opens = (_last_line(before) if before else _line(body)) + 1
    is_stub = node.type.endswith("_signature") or (
        whole.type == "decorated_definition" and _text(whole.children[0]).endswith("overload")
    )
    opens = opens if opens <= last else first
    return _Definition(word, name, first, opens, last, whole.end_byte, is_stub=is_stub)


def _expression(node: Node, word: str) -> _Definition | None:
    """In JavaScript, what is given to no variable: a default export, a test, or a callback with a name."""
    if _last_line(node) == _line(node) or not (holder := node.parent):
        return None
    whole, name = node, _text(_field(node, "name"))
    if holder.type == "export_statement":
        whole, name = holder, name or "default"
    elif node == _field(holder, "value", "right"):
        return None
    elif holder.type == "arguments" and (call := holder.parent):
        caller, title = _text(_field(call, "function")), holder.named_children[0]
        if _TESTS.fullmatch(caller) and title.type.endswith("string"):
            word, name = caller, _text(title)[1:-1]
            whole = call.parent if call.parent and call.parent.type in _WRAPPERS else call
    if not name:
        return None
    return _Definition(word, name, _first_line(whole), _line(node) + 1, _last_line(whole), whole.end_byte)


def _is_declared_at_top(node: Node) -> bool:
    """A variable of the file. In JavaScript and Python it must also be exported or long: most are minor."""
    if node.type.endswith(("_spec", "_item")):
        return True
    holder = node.parent
    while holder and holder.type in _WRAPPERS - {"export_statement"}:
        holder = holder.parent
    kind = holder.type if holder and node.type != "pair" else ""
    return kind == "export_statement" or (
        kind in ("program", "module") and _last_line(node) > _line(node) + 1
    )


def _is_one_of_several(node: Node) -> bool:
    beside = (node.prev_named_sibling, node.next_named_sibling)
    return any(other and other.type in (node.type, "comment") for other in beside) and node.type.endswith(
        ("_spec", "_alias", "_declarator")
    )


def _name(node: Node, is_local: bool) -> str:
    if node.type == "impl_item":
        return " for ".join(_text(part) for key in ("trait", "type") if (part := _field(node, key)))
    if not (inner := _field(node, "declarator")):
        name = _field(node, "name", "left", "key", "property")
        if not name or name.type.endswith("_pattern"):
            return ""
        return re.sub(r"^(?:module\.)?exports\.|(?<=\.)prototype\.|[\"']", "", _text(name))
    is_function = False
    while inner.type.endswith("declarator") and inner.named_child_count:
        # After the parentheses of `(*f)(int)`, it is a variable again.
        is_function = inner.type == "function_declarator" or (is_function and "paren" not in inner.type)
        inner = _field(inner, "declarator") or inner.named_children[-1]
    if node.type.endswith("declaration") and (is_local or not is_function):
        return ""
    return _text(inner) if is_function or node.type != "function_definition" else ""


def _receiver(node: Node) -> str:
    """The type that a Go method belongs to."""
    found = re.search(r"(\w+)(?:\[.*\])?\s*\)$", _text(_field(node, "receiver")))
    return found[1] if found else ""


def _first_line(node: Node) -> int:
    """With the comments and attributes that stand directly above it."""
    first = _line(node)
    # Python's grammar leaves a comment above a block's first statement outside the block.
    above = node.prev_sibling or (node.parent.prev_sibling if node.parent else None)
    while above and above.type in _PREAMBLE and _last_line(above) >= first - 1:
        earlier = above.prev_sibling
        if earlier and earlier.type not in _PREAMBLE and _last_line(earlier) == _line(above):
            break
        first, above = _line(above), earlier
    return first


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _text(node: Node | None) -> str:
    return one_line(node.text.decode(errors="replace"), 500) if node and node.text else ""


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return max(_line(node), row + bool(column))
