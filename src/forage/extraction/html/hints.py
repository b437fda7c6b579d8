"""What an element's class names say about its purpose. Each pattern stands for a kind of markup."""

import re

CONTROL, GUTTER, LINE, LISTING, SIGNATURE, CALLOUT, NOTES, POST_BODY, CAPTION, BADGE, CLASSIFIER, STRUCK = (
    1 << n for n in range(12)
)
# Set by the walk, from tags and roles.
CHROME, TAB, MAIN, PAGER = (1 << n for n in range(12, 16))

_CALLOUT_KINDS = "note|tip|hint|info|important|warning|warn|caution|danger|attention|deprecated|seealso"
_PATTERNS = {
    CONTROL: (
        r"headerlink|pilcrow|hash-link|header-anchor|heading-anchor|anchorjs-link|sl-anchor-link|doc-anchor"
        r"|hideme|mw-editsection|mw-cite-backlink|mw-jump-link|viewcode-link|rightside|fn-backref|skip-link"
        r"|(?:data-)?footnote-back(?:ref|link)?|reversefootnote|footnote-definition-label"
        r"|method-click-advice|test-arrow|documentation-idlink|material-(?:icons|symbols)[\w-]*"
        r"|(?:[\w-]*[-_])?(?:copy[-_]?(?:button|btn|code|icon|to[-_]?clipboard)|clipboard[-_]?(?:button|btn)"
        r"|code[-_]?copy|btn-(?:copy|clipboard))(?:[-_][\w-]*)?|(?:crayon|urvanov[\w-]*)-toolbar|toolbar-item"
    ),
    GUTTER: (
        r"(?:[\w-]*[-_]|code)?(?:lines?[-_]?(?:numbers?|nums?|nos?|nr|nodiv)|gutters?)(?:[-_][\w-]*)?"
        r"|ln|lnt|lnr|gl|hljs-ln-n(?:umbers)?|blob-num|(?:crayon|urvanov[\w-]*)-nums?|pre-numbering|line-pre"
    ),
    LINE: r"(?:[\w-]*(?:code|token|highlight|ec|cm|giallo|view|sp|ch)[-_]{0,2})?line(?:_\w+)?|giallo-l",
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
    POST_BODY: (
        r"(?:[\w-]*[-_])?(?:post|comment|message|msg|answer|reply|question|usertext)[-_]{0,2}"
        r"(?:body|content|text|message|copy)(?:[-_]content|_\d+)?|bbwrapper|cooked|commtext|usercontent"
        r"|postmsg|cpost_contentwrap|comments?__[\w-]+__text"
    ),
    CAPTION: r"(?:admonition|callout|markdown-alert|custom-block|starlight-aside)[-_]*(?:title|heading)\w*",
    BADGE: r"stab|(?:\w+-)?badge|mlabel",
    CLASSIFIER: r"classifier",
    STRUCK: r"line-through|strike(?:-?through|out)?",
}
_BITS = (0, *_PATTERNS)
_ANY = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))
# An open prefix makes a pattern slow to fail, so it is tried only on names with a word that can follow one.
_FOLLOWS_A_PREFIX = re.compile(
    "copy|clipboard|line|gutter|post|comment|message|msg|answer|reply|question|usertext"
)
_UNPREFIXED = re.compile(_ANY.pattern.replace(r"(?:[\w-]*", "(?:(?!)"))
_CALLOUT_KIND = re.compile(rf"(?<![a-z])({_CALLOUT_KINDS})(?![a-z])")
_LONGEST_NAME, _LONGEST_NAMES = 60, 2000
_MOST_REMEMBERED = 1 << 15
_plain_names: set[str] = set()


def class_hints(classes: str) -> int:
    names = classes[:_LONGEST_NAMES].split()
    if _plain_names.issuperset(names):
        return 0
    if len(_plain_names) > _MOST_REMEMBERED:
        _plain_names.clear()
    bits = 0
    for name in names:
        if name not in _plain_names:
            lower = name.lower()
            pattern = _ANY if _FOLLOWS_A_PREFIX.search(lower) else _UNPREFIXED
            if len(name) <= _LONGEST_NAME and (found := pattern.fullmatch(lower)):
                bits |= _BITS[found.lastindex or 0]
            else:
                _plain_names.add(name)
    return bits


def callout_title(names: str) -> str:
    """The kind of a callout, which themes often show only as a colour or an icon."""
    found = _CALLOUT_KIND.search(names.lower())
    if not found:
        return ""
    return {"warn": "Warning", "seealso": "See also"}.get(found[1], found[1].capitalize())
