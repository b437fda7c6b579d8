"""The languages that have a parser, and which nodes of their trees are definitions."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from forage.extraction.body import Body

FUNCTION = ""
"""The word for a definition that is shown as `name()`."""


class Language(NamedTuple):
    """`grammar` is a module and its function. `definitions` maps a node's type to the word that shows it."""

    grammar: tuple[str, str]
    definitions: Mapping[str, str]
    joiner: str = "."


_JS = {
    "function_declaration": FUNCTION, "generator_function_declaration": FUNCTION,
    "method_definition": FUNCTION, "class_declaration": "class", "variable_declarator": "var",
    "assignment_expression": "var", "pair": "var", "function_expression": FUNCTION, "class": "class",
    "arrow_function": FUNCTION,
}  # fmt: skip
_TS = _JS | {
    "function_signature": FUNCTION, "method_signature": FUNCTION, "abstract_method_signature": FUNCTION,
    "abstract_class_declaration": "class", "interface_declaration": "interface", "enum_declaration": "enum",
    "type_alias_declaration": "type", "internal_module": "namespace", "module": "module",
    "public_field_definition": "var",
}  # fmt: skip
_GO = {
    "function_declaration": FUNCTION, "method_declaration": FUNCTION, "method_elem": FUNCTION,
    "type_spec": "type", "type_alias": "type", "const_spec": "const", "var_spec": "var",
}  # fmt: skip
_RUST = {
    "function_item": FUNCTION, "function_signature_item": FUNCTION, "struct_item": "struct",
    "enum_item": "enum", "union_item": "union", "trait_item": "trait", "impl_item": "impl", "mod_item": "mod",
    "type_item": "type", "macro_definition": "macro", "const_item": "const", "static_item": "var",
}  # fmt: skip
_JAVA = {
    "method_declaration": FUNCTION, "constructor_declaration": FUNCTION, "class_declaration": "class",
    "compact_constructor_declaration": FUNCTION, "interface_declaration": "interface",
    "enum_declaration": "enum", "record_declaration": "record", "annotation_type_declaration": "@interface",
}  # fmt: skip
_C = {
    "function_definition": FUNCTION, "declaration": FUNCTION, "struct_specifier": "struct",
    "union_specifier": "union", "enum_specifier": "enum", "type_definition": "typedef",
    "preproc_function_def": "macro",
}  # fmt: skip
_CPP = _C | {
    "field_declaration": FUNCTION, "class_specifier": "class", "namespace_definition": "namespace",
    "alias_declaration": "using", "concept_definition": "concept",
}  # fmt: skip

_PYTHON = Language(
    ("tree_sitter_python", "language"),
    {
        "function_definition": FUNCTION,
        "class_definition": "class",
        "assignment": "var",
        "type_alias_statement": "type",
    },
)
_JAVASCRIPT = Language(("tree_sitter_javascript", "language"), _JS | {"field_definition": "var"})
_CPLUSPLUS = Language(("tree_sitter_cpp", "language"), _CPP, "::")
_BY_SUFFIX = {
    f".{suffix}": language
    for suffixes, language in (
        ("py pyi pyw", _PYTHON),
        ("js mjs cjs jsx", _JAVASCRIPT),
        ("ts mts cts", Language(("tree_sitter_typescript", "language_typescript"), _TS)),
        ("tsx", Language(("tree_sitter_typescript", "language_tsx"), _TS)),
        ("go", Language(("tree_sitter_go", "language"), _GO)),
        ("rs", Language(("tree_sitter_rust", "language"), _RUST, "::")),
        ("java", Language(("tree_sitter_java", "language"), _JAVA)),
        ("c h", Language(("tree_sitter_c", "language"), _C)),
        ("cc cpp cxx c++ hh hpp hxx h++ ipp tcc cu cuh", _CPLUSPLUS),
    )
    for suffix in suffixes.split()
}
_BY_TYPE = {
    "python": ".py", "javascript": ".js", "typescript": ".ts", "go": ".go", "rust": ".rs", "java": ".java",
    "java-source": ".java", "c": ".c", "csrc": ".c", "chdr": ".h", "c++src": ".cc", "c++hdr": ".hh",
}  # fmt: skip
# For a file with no name, such as a paste or standard input: lines that only one language has.
_BY_CONTENT = (
    (r"\A#!.*\bpython|^(?:async )?def \w+\(.*\).*:\n    |^from [\w.]+ import \w", ".py"),
    (r"\A#!.*\bnode\b|^(?:export )?(?:async )?function \w+\(.*\{$|^import .* from [\"']", ".ts"),
    (r"^package \w+\n\s*(?:import [(\"]|func |type )", ".go"),
    (r"^(?:package|import) [\w.]+\.[\w*]+;$", ".java"),
    (r"^use \w+::.*;$|^(?:pub )?fn \w+.*\{$", ".rs"),
    (r"^#include [<\"]", ".h"),
)


def language_of(body: Body) -> Language | None:
    suffix = body.suffix
    if suffix not in _BY_SUFFIX:
        suffix = _BY_TYPE.get(body.media_type.partition("/")[2].removeprefix("x-"), "")
    if not suffix and not body.suffix and not re.search(r"^```|^~~~|^===|^---", body.head, re.M):
        suffix = next((suffix for pattern, suffix in _BY_CONTENT if re.search(pattern, body.head, re.M)), "")
    if suffix == ".h" and re.search(r"^[ \t]*(?:(?:class|namespace) \w|template ?<)", body.text, re.M):
        return _CPLUSPLUS
    return _BY_SUFFIX.get(suffix)
