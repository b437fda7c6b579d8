"""CSS selectors as tests of an element. cssselect parses them."""

import operator
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from cssselect import parser

from forage.core.patterns import regex

Test = Callable[[Any, Any], bool]
"""Takes an element, and the node that `:scope` stands for."""

_NEGATED_LIST = regex(r":not\([^()]*\)")
_COMPARISONS: dict[str, Callable[[str, str], bool]] = {
    "=": operator.eq,
    "*=": operator.contains,
    "^=": str.startswith,
    "$=": str.endswith,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
}


def _elements(nodes: Iterator[Any]) -> Iterator[Any]:
    return (node for node in nodes if hasattr(node, "tag"))


# From the element on a combinator's right to those that may stand on its left.
_BACKWARDS: dict[str, Callable[[Any], Iterator[Any]]] = {
    " ": lambda element: _elements(element.ancestors),
    ">": lambda element: _elements(islice(element.ancestors, 1)),
    "~": lambda element: _elements(element.previous_siblings),
    "+": lambda element: islice(_elements(element.previous_siblings), 1),
}
_PSEUDO_CLASSES: dict[str, Test] = {
    "scope": operator.is_,
    "first-child": lambda element, _: not any(_elements(element.previous_siblings)),
    "last-child": lambda element, _: not any(_elements(element.next_siblings)),
    "only-child": lambda element, _: len(list(islice(_elements(element.parent), 2))) == 1,
    "empty": lambda element, _: not any(_elements(element)) and not element.text.strip(),
}


@lru_cache(maxsize=512)
def compiled(selectors: str) -> Test:
    """Each selector of a list is filed under a name that it demands, so that most are never tried."""
    # cssselect takes no list in `:not`.
    selectors = _NEGATED_LIST.sub(lambda negation: negation[0].replace(",", "):not("), selectors)
    try:
        trees = [selector.parsed_tree for selector in parser.parse(selectors)]
    except parser.SelectorError as error:
        raise ValueError(f"bad selector: {error}") from None
    filed: dict[str, dict[str, list[Test]]] = {"tag": {}, "class": {}, "attribute": {}}
    for tree in trees:
        kind, name = _demand(tree)
        filed[kind].setdefault(name, []).append(_test(tree))
    by_tag, by_class, by_attribute = filed.values()
    for_all = by_tag.get("*", [])

    def fits(element: Any, scope: Any) -> bool:
        tests = for_all + by_tag.get(element.tag.lower(), [])
        if by_class:
            for name in element.attrs.get("class", "").split():
                tests += by_class.get(name, ())
        if by_attribute:
            for name in element.attrs:
                tests += by_attribute.get(name, ())
        return bool(tests) and any(test(element, scope) for test in tests)

    return fits


def _demand(tree: Any) -> tuple[str, str]:
    match tree:
        case parser.CombinedSelector():
            return _demand(tree.subselector)
        case parser.Element():
            return "tag", (tree.element or "*").lower()
        case parser.Class():
            return "class", tree.class_name
        case parser.Hash():
            return "attribute", "id"
        case parser.Attrib():
            return "attribute", tree.attrib
    return _demand(tree.selector)


def _test(tree: Any, leftmost: Test | None = None) -> Test:
    """`leftmost` is a further demand on the element that a chain of combinators starts from."""
    if isinstance(tree, parser.Element):
        tag = (tree.element or "").lower()
        return lambda e, scope: (not tag or e.tag.lower() == tag) and (not leftmost or leftmost(e, scope))
    rest, own = _test(tree.selector, leftmost), _own_test(tree)
    if isinstance(tree, parser.CombinedSelector):
        before = _BACKWARDS[tree.combinator]
        return lambda e, scope: own(e, scope) and any(rest(other, scope) for other in before(e))
    return lambda e, scope: rest(e, scope) and own(e, scope)


def _own_test(tree: Any) -> Test:
    match tree:
        case parser.CombinedSelector():
            return _test(tree.subselector)
        case parser.Class():
            return lambda e, _: e.has_class(tree.class_name)
        case parser.Hash():
            return lambda e, _: e.attr("id") == tree.id
        case parser.Attrib():
            return _attribute_test(tree)
        case parser.Negation():
            excluded = _test(tree.subselector)
            return lambda e, scope: not excluded(e, scope)
        case parser.Matching():
            options = [_test(option) for option in tree.selector_list]
            return lambda e, scope: any(option(e, scope) for option in options)
        case parser.Relation():
            options = [_relative_test(str(sign.value), other.parsed_tree) for sign, other in tree.arguments]
            return lambda e, scope: any(option(e, scope) for option in options)
        case parser.Pseudo() if tree.ident in _PSEUDO_CLASSES:
            return _PSEUDO_CLASSES[tree.ident]
    raise ValueError(f"unsupported selector: {tree!r}")


def _relative_test(combinator: str, tree: Any) -> Test:
    """One argument of `:has`, which takes the element in hand for its scope."""
    fits = _test(tree, leftmost=lambda e, scope: any(other is scope for other in _BACKWARDS[combinator](e)))
    within = combinator in " >"
    return lambda e, _: any(fits(other, e) for other in _elements((e if within else e.parent).descendants))


def _attribute_test(tree: Any) -> Test:
    name = tree.attrib
    if tree.operator == "exists":
        return lambda e, _: name in e.attrs
    compare, fold = _COMPARISONS[tree.operator], str.lower if tree.flag == "i" else str
    wanted = fold(tree.value.value)
    return lambda e, _: name in e.attrs and compare(fold(e.attrs[name]), wanted)
