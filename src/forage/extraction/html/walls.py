"""Telling a bot wall from a page.

A wall is known by its markup together with having almost no text: ordinary pages load the same
vendors' scripts, and articles quote the same words.
"""

import re

from forage import dom
from forage.core.errors import ForageError, NeedsLogin
from forage.core.patterns import regex

LOGIN, RATE_LIMIT = "a login form", "a rate limit"
_MOST_TEXT, _PARAGRAPH = 1500, 80
# Marks that ordinary pages carry too (a sensor script, a form's CAPTCHA) need a nearly empty page.
_MOST_TEXT_WHEN_UNSURE = 400

_SURE = {
    "a Cloudflare challenge": (
        "#challenge-error-text, #challenge-running, #challenge-stage, #cf-challenge-running, #cf-please-wait,"
        " .cf-browser-verification, form[action*='__cf_chl']"
    ),
    "a Cloudflare block page": "#cf-error-details [data-translate^=block], #cf-wrapper .cf-captcha-container",
    "a DataDome challenge": "script[src*='captcha-delivery.com'], iframe[src*='captcha-delivery.com']",
    "a PerimeterX challenge": "#px-captcha, script[src*='captcha.px-cdn.net'], meta[content='px-captcha']",
    "an Akamai challenge": "#sec-if-cpt-container, #sec-cpt-if, script[src*='/_sec/cp_challenge/']",
    "an Imperva challenge": (
        "iframe[src*='_Incapsula_Resource'], #distil_ident_block, #distilIdentificationBlock"
    ),
    "an Anubis challenge": "script#anubis_challenge, [src*='/.within.website/x/cmd/anubis/']",
    "a go-away challenge": "script[src*='/go-away/'][src*=challenge]",
    "an Imunify challenge": "form#wsidchk-form",
    "a DDoS-Guard challenge": "script[src*='/.well-known/ddos-guard/js-challenge'], #ddg-captcha",
    "a Sucuri block page": "link[href*='sucuri.net/'][href*='block']",
    "Google's CAPTCHA": "form#captcha-form, form[action*='/sorry/']",
    "Google's JavaScript wall": (
        "noscript [href*='/httpservice/retry/enablejs'], meta[content*='/httpservice/retry/enablejs']"
    ),
    "Google's consent wall": "form[action*='//consent.google.'], form[action*='//consent.youtube.']",
    "DuckDuckGo's challenge": "form[action*='anomaly.js'], .anomaly-modal__modal",
    "Reddit's JavaScript challenge": "input[name=js_challenge], form[action*=js_challenge]",
    "a CAPTCHA": (
        "form[action*='/errors/validateCaptcha'], #b_captcha, meta[content*='/.well-known/sgcaptcha']"
    ),
}
_SURE_SCRIPTS = {
    "a Cloudflare challenge": regex(r"\b_cf_chl_opt\s*="),
    "a DataDome challenge": regex(r"captcha-delivery\.com"),
    "an AWS WAF challenge": regex(r"\bgokuProps\s*=|AwsWafIntegration\.(?:checkForceRefresh|saveReferrer)"),
    "an Akamai challenge": regex(r"bm-verify"),
    "a Vercel checkpoint": regex(r"/\.well-known/vercel/security/"),
    "a Sucuri challenge": regex(r"sucuri_cloudproxy_js"),
    "a Kasada challenge": regex(r"window\.KPSDK\s*=\s*\{\};\s*KPSDK\.now"),
    "a proof-of-work challenge": regex(r"\bPOW_CHALLENGE\b"),
    "Reddit's JavaScript challenge": regex(r"\bjs_challenge\b"),
}
_WIDGETS = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, .geetest_holder, .smart-captcha, .frc-captcha, altcha-widget,"
    " #captcha, .captcha, #captcha-container, iframe[src*=captcha], img[src*=captcha], form[action*=captcha]"
)
_FIELDS = "textarea:not([name*=captcha]), input[type=password], input[type=email]"
_LOGIN_FIELDS = "form input[type=password], form input[type=email]"
_LOGIN_TITLE = regex(r"\b(?:sign[ -]?in|log[ -]?in|anmeld|connexion|вход)|登录|ログイン")
_ABOUT_BOTS = regex(r"captcha|bot|human|verif|secur|moment|check|бот|провер|验证|確認", re.I)
# A whole title, and words that the page must hold beside it.
_TITLES = {
    "a Cloudflare challenge": (r"just a moment(?:\.\.\.|…)", ""),
    "a Cloudflare block page": (r"(?:attention required!|access denied) \|.*cloudflare.*", ""),
    "a Vercel checkpoint": (r"vercel security checkpoint", ""),
    "an Anubis challenge": (r"making sure you.re not a bot!", ""),
    "a PerimeterX challenge": (r"access to this page has been denied\.?", ""),
    "an Imperva challenge": (r"pardon our interruption\W*", ""),
    "an Akamai block page": (r"access denied", r"reference\s*#\s*\d+\.\w+"),
    "a Fastly challenge": (r"client challenge", r"javascript|browser"),
    "an F5 block page": (r"request rejected", r"support id"),
    "a CloudFront block page": (r"error: the request could not be satisfied", r"request blocked"),
    RATE_LIMIT: (r"(?:429\W*)?too many requests|rate limit(?:ed| exceeded).{0,20}", r"wait|later|again"),
    "a consent wall": (r"before you continue.{0,30}", r"cookies"),
    "a bot check": (r".{0,10}(?:安全验证|人机验证)|(?:вы не робот|ой)\W*|one moment, please\W*", ""),
    "Reddit's block page": (r"blocked|reddit.*|", r"blocked by network security|due to a network policy"),
}
_ASKS_FOR_A_HUMAN = regex(
    r"(?:verify(?:ing)?|confirm|prove)(?: that)? you(?: are|.re) (?:a |not a )?(?:human|robot|bot)\b"
    r"|checking (?:your browser|if the site connection is secure)|are you a (?:robot|human)\?"
    r"|request is being verified|checking you are not a bot|完成验证|请完成.{0,6}验证|что вы не робот",
    re.I,
)
_NOT_TEXT = frozenset({"script", "style", "template", "svg", "head"})


def _has_much_prose(page: dom.Node) -> bool:
    """Clears most pages without a walk through their menus."""
    size = 0
    for paragraph in page.select("p"):
        text = paragraph.text
        if (
            len(text) > _PARAGRAPH
            and not paragraph.closest("template, svg")
            and not paragraph.select_one("script, style, template, svg, p")
            and (size := size + len("".join(text.split()))) > _MOST_TEXT
        ):
            return True
    return False


def _little_text(page: dom.Node) -> str | None:
    """The page's text, or None as soon as there is more than any wall has."""
    found: list[str] = []
    size = 0
    pending = [iter(page)]
    while pending:
        node = next(pending[-1], None)
        if node is None:
            pending.pop()
        elif isinstance(node, dom.Text):
            if words := " ".join(node.data.split()):
                found.append(words)
                size += len(words)
                if size > _MOST_TEXT:
                    return None
        elif isinstance(node, dom.Element) and node.tag not in _NOT_TEXT:
            pending.append(iter(node))
    return " ".join(found)


def wall_name(page: dom.Document) -> str:
    """What kind of wall `page` is, as a phrase for a message; empty for a real page."""
    text = None if _has_much_prose(page) else _little_text(page)
    if text is None:
        return ""
    for name, selector in _SURE.items():
        if page.select_one(selector):
            return name
    scripts = "\n".join(f"{script.attr('src', '')} {script.text}" for script in page.iter_elements("script"))
    # Code on the page makes it a note about these things.
    if page.select_one("pre") and len(text) > _MOST_TEXT_WHEN_UNSURE:
        return ""
    for name, mark in _SURE_SCRIPTS.items():
        if mark.search(scripts):
            return name
    heading = page.select_one("title")
    title = " ".join(heading.text.lower().split()) if heading else ""
    for name, (whole_title, words) in _TITLES.items():
        if (
            re.fullmatch(whole_title, title)
            and re.search(words, text, re.I)
            and not page.select_one("article")
        ):
            return name
    if len(text) > _MOST_TEXT_WHEN_UNSURE or page.select_one("pre, article"):
        return ""
    if _LOGIN_TITLE.search(title) and page.select_one(_LOGIN_FIELDS):
        return LOGIN
    is_named_otherwise = page.select_one("h1") is not None and not _ABOUT_BOTS.search(f"{title} {text}")
    if page.select_one(_WIDGETS) and not page.select_one(_FIELDS) and not is_named_otherwise:
        return "a CAPTCHA"
    if not text and page.select_one("script[src*='_Incapsula_Resource']") and not page.select_one("body *"):
        return "an Imperva challenge"
    if scripts and _ASKS_FOR_A_HUMAN.search(text):
        return "a bot check"
    return ""


def wall_error(name: str) -> ForageError:
    if name == LOGIN:
        return NeedsLogin(
            "blocked", "The site sent a login form instead of the page.", "Use a public source."
        )
    if name == RATE_LIMIT:
        return ForageError("quota", "The site says that it got too many requests.", "Try again later.")
    # None of the wall's own text is repeated: some print the user's IP address.
    return ForageError(
        "blocked",
        f"The site answered with a bot wall ({name}) instead of the page.",
        hint="Look for another copy (an API, a repository, a mirror), or save the page from a browser.",
    )
