"""What an element is for, by its tag, classes, id and role."""

import re
from functools import lru_cache

ROLES = {
    "body": r"(article|post|entry|story|blog|news|main|page)\W?(body|content|text)|rich\W?text|prose|markdown|wysiwyg",
    "article": r"<article>",
    "main": r"<main>|\bmain\b",
    "content": r"content|\btext\b|\bbody\b",
    "story": r"article|\bpost\b|entry|story",
    "navigation": r"<nav>|\bnav|menu|breadcrumb|paginat|pager|toolbar",
    "header": r"<header>|header|masthead|banner|hero",
    "footer": r"footer|copyright|contentinfo",
    "legal": r"legal|disclaim|disclos",
    "aside": r"aside|sidebar|\brail\b|complementary|^widgets?\b(?! (?:span|type))",
    "comments": r"comment|disqus|respond|discussion",
    "forum": r"repl(y|ies)|message|answer|thread|topic|forum",
    "related": r"related|recommend|popular|trending|\bmore\b|latest|recent|similar|outbrain|taboola|\bnext\b|\bprev",
    "teaser": r"teaser|\bcard|excerpt|\btile|carousel|slide|swiper",
    "social": r"shar(e|ing)|social|follow",
    "embed": r"tweet|twitter|instagram|embed|blockquote",
    "advert": r"\bads?\b|advert|sponsor|promo|\bcta\b|newsletter|subscri|sign\W?up|paywall",
    "consent": r"cookie|consent|gdpr|onetrust|didomi|cybot|usercentrics",
    "dialog": r"dialog|modal|popup|lightbox|drawer|flyout",
    "overlay": r"overlay|dropdown|tooltip",
    "hidden": r"^(?:\w{1,2} )?(?:hidden|hide)$|^d none$",
    "spoken": r"sr only|screen ?reader|visually ?hidden|assistive|\ba11y|offscreen",
    "narrow": r"mobile|(?:md|lg|xl):hidden|\bd (?:md|lg|xl) none|hid(?:den|e) (?:on |for )?(?:desktop|large|lg|md)$",
    "wide": r"desktop|(?:sm|md|lg|xl):(?:block|flex|grid|inline)|\bd (?:sm|md|lg|xl) (?:block|flex)",
    "byline": r"author|byline|\bbio\b|\bmeta|\bdate|time\b",
    "caption": r"caption|credit|<figure>|gallery|photo",
    "tags": r"\btags?\b|categor|filter|facet",
    "contents": r"\btoc\b|table\W?of\W?content",
    "lead": r"\blead\b|intro|summary|standfirst|subtitle|\bdek\b|subhead",
    "form": r"\bform\b|button|\bbtn|login|search",
    "product": r"product",
    "price": r"pric(e|ing)",
    "details": r"descri|\bspecs?\b|specification|feature|detail|overview",
    "buying": r"\bcart|basket|checkout|shipping|delivery|payment|variant|swatch|\boptions?\b|wishlist",
    "signature": r"signature|\bsig\b|user ?(info|name|details)|profile|avatar",
    "title": r"title|headline|heading",
    "review": r"review|testimonial|rating",
    "questions": r"faq|accordion|<details>|\btab\b",
    "notes": r"reference|footnote|citation|source",
    "table": r"<table>",
    "list": r"<[uod]l>",
    "code": r"<pre>|<code>",
}
_ROLES = [re.compile(pattern) for pattern in ROLES.values()]
# Names that say what an element has or is filed under, not what it is: `has-sidebar`, `tag-reviews`.
_STATE = re.compile(r"\b(?:has|with|without|no) .*|^(?:tag|category) (?!list|link|cloud|nav).+|\[.*")
_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-_]+")


def numbers_of(*roles: str) -> list[int]:
    return [list(ROLES).index(role) for role in roles]


def spelled_out(names: str) -> str:
    """An element's names as words in lower case."""
    return _NAME_BREAK.sub(" ", names[:300]).lower()


@lru_cache(maxsize=8192)
def roles_of(tag: str, names: str) -> tuple[int, ...]:
    if tag == "body":
        return ()
    return tuple({role for word in (f"<{tag}>", *names[:300].split()) for role in _roles_of_name(word)})


@lru_cache(maxsize=16384)
def _roles_of_name(name: str) -> tuple[int, ...]:
    spelled = _STATE.sub("", spelled_out(name))
    return tuple(number for number, role in enumerate(_ROLES) if role.search(spelled))
