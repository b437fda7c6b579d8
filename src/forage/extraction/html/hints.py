"""What an element's class names say about its purpose. Each pattern stands for a kind of markup."""

from forage.core.patterns import regex

CONTROL, GUTTER, LINE, LISTING, SIGNATURE, CALLOUT, NOTES, POST_BODY, CAPTION, BADGE, CLASSIFIER, STRUCK = (
    1 << n for n in range(12)
)
# Set by the walk, from tags and roles.
CHROME, TAB, MAIN, PAGER = (1 << n for n in range(12, 16))

_CALLOUT_KINDS = "note|tip|hint|info|important|warning|warn|caution|danger|attention|deprecated|seealso"
_PATTERNS = {
    CONTROL: (
        r"headerlink|pilcrow|hash-link|header-anchor|heading-anchor|anchorjs-link|sl-anchor-link|doc-anchor"
        r"|hideme|mw-editsection|mw-cite-backlink|mw-jump-link|viewcode-link|rightside|skip-link"
        r"|(?:data-)?footnote-back(?:ref|link)?|reversefootnote|footnote-definition-label"
        r"|method-click-advice|test-arrow|documentation-idlink|material-(?:icons|symbols)[\w-]*"
        r"|(?:crayon|urvanov[\w-]*)-toolbar|toolbar-item"
    ),
    GUTTER: (
        r"ln|lnt|lnr|gl|hljs-ln-n(?:umbers)?|blob-num|(?:crayon|urvanov[\w-]*)-nums?|pre-numbering|line-pre"
    ),
    LINE: r"giallo-l",
    LISTING: (
        r"syntaxhighlighter|crayon-pre|urvanov-syntax-highlighter-pre|codemirror-code|cm-content|view-lines"
        r"|ace_text-layer|ace_content|fragment|w3-code|enlighter|whitespace-pre|codecolorer|phpcode|programlisting"
        r"|code|codeblock|code-block|code_block|sourcecode|highlight|geshifilter|ql-code-block-container"
    ),
    SIGNATURE: (
        r"sig|sig-object|code-header|member-signature|type-signature|memproto|tsd-signature|methodsynopsis"
        r"|method-heading|funcprototype-table|func(?:tion)?[-_]signature"
    ),
    CALLOUT: (
        r"admonition(?:block)?|theme-admonition|(?:[a-z]+-)?callout|markdown-alert|custom-block|notecard"
        rf"|starlight-aside|(?:(?:alert|notice|hint|aside)-+)?(?:{_CALLOUT_KINDS})(?<!^info)(?<!^hint)"
    ),
    NOTES: r"footnotes?(?:-list|-definition)?|references|endnotes",
    POST_BODY: (r"bbwrapper|cooked|commtext|usercontent|postmsg|cpost_contentwrap|comments?__[\w-]+__text"),
    CAPTION: r"(?:admonition|callout|markdown-alert|custom-block|starlight-aside)[-_]*(?:title|heading)\w*",
    BADGE: r"stab|(?:\w+-)?badge|mlabel",
    CLASSIFIER: r"classifier",
    STRUCK: r"line-through|strike(?:-?through|out)?",
}
# An open prefix makes a pattern slow to fail, so these are tried only on names with one of their words.
_PREFIXED = {
    CONTROL: (
        "copy clipboard",
        r"(?:[\w-]*[-_])?(?:copy[-_]?(?:button|btn|code|icon|to[-_]?clipboard)|clipboard[-_]?(?:button|btn)"
        r"|code[-_]?copy|btn-(?:copy|clipboard))(?:[-_][\w-]*)?",
    ),
    GUTTER: (
        "line gutter",
        r"(?:[\w-]*[-_]|code)?(?:lines?[-_]?(?:numbers?|nums?|nos?|nr|nodiv)|gutters?)(?:[-_][\w-]*)?",
    ),
    LINE: ("line", r"(?:[\w-]*(?:code|token|highlight|ec|cm|giallo|view|sp|ch)[-_]{0,2})?line(?:_\w+)?"),
    POST_BODY: (
        "post comment message msg answer reply question usertext",
        r"(?:[\w-]*[-_])?(?:post|comment|message|msg|answer|reply|question|usertext)[-_]{0,2}"
        r"(?:body|content|text|message|copy)(?:[-_]content|_\d+)?",
    ),
}
_BITS, _PREFIXED_BITS = (0, *_PATTERNS), (0, *_PREFIXED)
_ANY = regex("|".join(f"({source})" for source in _PATTERNS.values()))
_ANY_PREFIXED = regex("|".join(f"({source})" for _, source in _PREFIXED.values()))
_ANY_WORD = regex("|".join(word for words, _ in _PREFIXED.values() for word in words.split()))
_CALLOUT_KIND = regex(rf"(?<![a-z])({_CALLOUT_KINDS})(?![a-z])")
_LONGEST_NAME, _LONGEST_NAMES = 60, 2000
_MOST_REMEMBERED = 1 << 15
_plain_names: set[str] = set()


def _name_hint(name: str) -> int:
    if _ANY_WORD.search(name) and (found := _ANY_PREFIXED.fullmatch(name)):
        return _PREFIXED_BITS[found.lastindex or 0]
    return _BITS[found.lastindex or 0] if (found := _ANY.fullmatch(name)) else 0


def class_hints(classes: str) -> int:
    names = classes[:_LONGEST_NAMES].split()
    if _plain_names.issuperset(names):
        return 0
    if len(_plain_names) > _MOST_REMEMBERED:
        _plain_names.clear()
    bits = 0
    for name in names:
        if name not in _plain_names:
            if bit := len(name) <= _LONGEST_NAME and _name_hint(name.lower()):
                bits |= bit
            else:
                _plain_names.add(name)
    return bits


def callout_title(names: str) -> str:
    """The kind of a callout, which themes often show only as a colour or an icon."""
    found = _CALLOUT_KIND.search(names.lower())
    if not found:
        return ""
    return {"warn": "Warning", "seealso": "See also"}.get(found[1], found[1].capitalize())
