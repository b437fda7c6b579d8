"""The language of a code listing."""

from forage.core.patterns import regex
from forage.dom import Element
from forage.extraction.html.siblings import elements

_NAMES = """
    asm awk bash bat c c# c++ clojure cmake cmd console cpp cs csharp css csv cuda dart diff docker
    dockerfile elisp elixir elm erlang fish fortran fsharp glsl go golang gradle graphql groovy haskell hcl
    html http ini java javascript js json json5 jsonc jsx julia kotlin latex lisp lua make makefile markdown
    matlab md mdx mermaid nginx nim nix objc ocaml perl php powershell proto protobuf ps1 py pycon python
    python3 r rb rs rst ruby rust scala scheme scss sh shell solidity sql svelte swift terraform tex toml ts
    tsx typescript vb vim vue wasm xml yaml yml zig zsh
"""
LANGUAGES = frozenset(_NAMES.split())
_ALIASES = {"bsh": "bash", "ipython3": "python", "ipython": "python"}
_NO_LANGUAGE = frozenset(
    {"none", "text", "plain", "plaintext", "txt", "default", "auto", "undefined", "null"}
)
_NAMED_LANGUAGE = regex(
    r"(?:^|\s)(?:language-|lang-|lang:|brush:\s*|highlight-source-|highlight-text-|(highlight-|src-|chroma-|sp-))"
    r"([\w+#]+(?:-(?:session|c|repl|lisp))?)"
)
_LANGUAGE_NAME = regex(r"[\w+#.-]{1,24}")
_LANGUAGE_ATTRIBUTES = (
    "data-language",
    "data-lang",
    "language",
    "data-code-language",
    "data-tagsearch-lang",
    "data-enlighter-language",
    "syntax",
)


def language_of(listing: Element) -> str:
    inner = listing.select_one("code")
    outer = elements(listing.ancestors, 6)
    for distance, element in enumerate([inner or listing, listing, *outer]):
        near = distance < 4
        for attribute in _LANGUAGE_ATTRIBUTES:
            name = (element.attr(attribute) or "").lower()
            if name in LANGUAGES or (distance < 2 and _LANGUAGE_NAME.fullmatch(name)):
                return "" if name in _NO_LANGUAGE else name
        classes = f"{element.attr('class', '')} {element.attr('data-syntaxhighlighter-params', '')}".lower()
        for vague, name in _NAMED_LANGUAGE.findall(classes):
            if name in _NO_LANGUAGE:
                return ""
            # Far from the listing, "lang-en" is the language of the prose.
            if name in LANGUAGES or (near and len(name) > 2 and (not vague or "notranslate" in classes)):
                return _ALIASES.get(name) or str(name)
        if distance < 2 or "highlight" in classes or "sourcecode" in classes:
            for name in [*classes.split(), element.attr("lang") or ""]:
                if name in LANGUAGES:
                    return name
    return ""
