"""Knows a Next or Load more control by what it says, and names it in a way that holds on later pages."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from pagemodel.model._locators import Selector
from pagemodel.page._document import Element, elements_after, text_of
from pagemodel.page._http import link_target
from pagemodel.repair._looks import ancestors, children, classes, words, words_in
from pagemodel.repair._selectors import IDENTIFIER, marks, tag_mark
from pagemodel.suggest._peers import lineage

_NEXT = re.compile(
    r"(?i)\b(next|older|weiter|nächste\w*|vorwärts|ältere|suivante?s?|siguientes?|próxim[ao]|seguinte|successiv[ao]|"
    r"avanti|prossim[ao]|volgende|další|následující|ďalši[ae]|ďalej|następn[ay]|dalej|nästa|neste|næste|seuraava|"
    r"következő|următoare\w*|înainte|sonraki|ileri|далее|дальше|следующая|впер[её]д|наступна|далі|επόμενη|"
    r"berikutnya|selanjutnya|tiếp|הבא|التالي|बाद|अगला)\b|次へ|次の|次ページ|下一?[页頁]|다음|ถัดไป"
)
_MORE = re.compile(
    r"(?i)\b(load|show|view|see)\b.{0,12}\bmore\b|^more( results| items| posts| products)?\W*$|"
    r"\b(mehr|weitere)\b.{0,20}\b(laden|anzeigen)|\b(voir|afficher|charger) plus|\b(carica|mostra) (altr|di più)|"
    r"\b(ver|cargar|mostrar|carregar) m[áa]i?s|\bmeer (laden|tonen)|\b(toon|laad) meer|\b(pokaż|załaduj) więcej|"
    r"\b(načíst|zobrazit|načítať) (další|více|ďalšie)|\b(visa|ladda|vis) (fler|mer)|daha fazla|"
    r"(показать|загрузить) (ещё|еще)|もっと見る|加载更多|더 ?보기"
)
_ELSEWHERE = re.compile(r"(?i)\b(prev|previous|back|last|first|slide|image|photo|month|chapter|newer)\b")
_SLIDER = {"carousel", "slider", "slick", "swiper", "slideshow", "gallery", "owl", "splide", "flickity", "calendar"}
_PAGER = {"pagination", "pager", "paging", "paginate", "paginator", "pagenav", "pages", "pagenavi"}
_CAPTIONS = ("aria-label", "title", "alt", "value")
_CURRENT = ("current", "active", "selected")
_ARROWS, _DOUBLE_ARROWS = ("›", ">", "→", "❯", "▶", "▸", "►", "⟩", "〉"), ("»", ">>")
CONTROLS = "a, button, input[type=submit], input[type=button], [role=button], [role=link], [onclick]"


def _captions(node: LexborNode) -> list[str]:
    said = (part.attrs.get(name) for part in islice(node.traverse(), 4) if part.is_element_node for name in _CAPTIONS)
    return [text for text in (text_of(node), *said) if text]


def _in_pager(node: LexborNode) -> bool:
    near = list(islice(ancestors(node), 4))
    if any(_PAGER & (words(part) | words_in(part.attrs.get("aria-label") or "")) for part in (node, *near)):
        return True
    return any(len(text := text_of(part)) < 120 and bool(re.search(r"\b1\D{0,3}2\b|^12", text)) for part in near[:2])


def onwardness(node: LexborNode) -> float:
    """How surely it leads to the next page: from 2 on it does."""
    captions, named = _captions(node), words(node) | words_in(node.attrs.get("data-dt-idx") or "")
    if any(len(caption) > 40 for caption in captions[:1]) or any(_ELSEWHERE.search(text) for text in captions):
        return 0
    if any(_SLIDER & words(part) for part in (node, *islice(ancestors(node), 3))) or named & {"prev", "previous"}:
        return 0
    if node.parent is not None and len(children(node.parent)) == 1:
        named |= words(node.parent)
    icon = {word for part in islice(node.traverse(), 1, 4) if part.is_element_node for word in words(part)}
    text, paged = text_of(node), _in_pager(node)
    said = any(_NEXT.search(caption) and len(caption.split()) <= 4 for caption in captions)
    score = 3.0 * ("next" in (node.attrs.get("rel") or "").split()) + 2 * said + 1.5 * ("next" in named)
    arrow = text in _ARROWS or (not text and bool(icon & {"right", "next", "forward"}) and "double" not in icon)
    score += 1.2 if arrow else 1.0 if text in _DOUBLE_ARROWS and "last" not in named else 0
    return score + paged if score else 0


def loads_more(node: LexborNode) -> bool:
    captions = _captions(node)
    if any(len(caption) > 45 or re.search(r"(?i)filter|\bread\b|\babout\b", caption) for caption in captions):
        return False
    return any(_MORE.search(caption) for caption in captions) or {"load", "more"} <= words(node)


def after_current(node: LexborNode) -> str | None:
    """For the number that follows the current page's: CSS that finds it from there, whatever the page."""
    if not text_of(node).isdecimal():
        return None
    for entry in (node, *islice(ancestors(node), 1)):
        before = entry.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        if before is None or re.sub(r"\D", "", text_of(before)) != str(int(text_of(node)) - 1):
            continue
        below = "" if entry.mem_id == node.mem_id else f" {node.tag}"
        if mark := _current_mark(before):
            return f"{mark} + {entry.tag}{below}"
        if not below and before.tag != node.tag:
            return f"{before.tag} + {node.tag}"
        if below and (inner := children(before)) and (mark := _current_mark(inner[0])):
            return f"{before.tag}:has({mark}) + {entry.tag}{below}"
        if below and before.css_first(node.tag or "a") is None:
            return f"{before.tag}:not(:has({node.tag})) + {entry.tag}{below}"
    return None


def _current_mark(node: LexborNode) -> str | None:
    if node.attrs.get("aria-current") == "page":
        return '[aria-current="page"]'
    named = (name for name in classes(node) if IDENTIFIER.fullmatch(name) and words_in(name) & set(_CURRENT))
    return next((f".{name}" for name in named), None)


def lasting(scope: Element, node: LexborNode) -> Iterator[Selector]:
    """Ways to name a pager's control by its meaning, which neither its place nor its neighbours change."""
    near = lineage(node, scope.node)[1:6]
    anchors = sorted((cost + n / 2, text) for n, part in enumerate(near) for text, cost in marks(part).items())
    prefixes = [f"{text} " for cost, text in anchors if cost < 6][:4] + ["nav "] * any(n.tag == "nav" for n in near)
    text, tag, own = text_of(node), tag_mark(node)[0], list(_telling(node))
    if relative := after_current(node):
        yield from (Selector("css", prefix + css) for css in (*own, relative) for prefix in (*prefixes, ""))
        return
    yield from (Selector("css", prefix + css) for prefix in ("", *prefixes) for css in own)
    steady = max(re.split(r"[\d']+", text), key=len).strip(" (")
    if text and steady == text:
        yield Selector("link_text", text) if tag == "a" else Selector("xpath", f"//{tag}[normalize-space()='{text}']")
    elif len(steady) > 2:
        yield Selector("xpath", f"//{tag}[contains(normalize-space(), '{steady}')]")
    if not any(elements_after(node)) and near:
        last = f"{tag}:last-child" if len(children(near[0])) > 1 else f"{near[0].tag}:last-child > {tag}"
        yield from (Selector("css", prefix + last) for prefix in prefixes)


def _telling(node: LexborNode) -> Iterator[str]:
    tag = tag_mark(node)[0]
    if "next" in (node.attrs.get("rel") or "").split():
        yield f'{tag}[rel{"" if node.attrs.get("rel") == "next" else "~"}="next"]'
    yield from (f"{tag}{text}" if text[0] == "." else text for text in _onward_marks(node))
    for name in ("aria-label", "title", "value"):
        if re.fullmatch(r'[^\d"\\$\n]{1,40}', value := node.attrs.get(name) or ""):
            yield f'{tag}[{name}="{value}"]'
    if node.parent is not None:
        yield from (f"{text} > {tag}" for text in _onward_marks(node.parent))
    for part in islice(node.traverse(), 1, 4) if not text_of(node) else ():
        yield from (f"{tag}:has({text})" for text in (_onward_marks(part, "right") if part.is_element_node else ()))


def _onward_marks(node: LexborNode, *also: str) -> list[str]:
    found = sorted((cost, text) for text, cost in marks(node).items() if cost < 6 and "href" not in text)
    return [text for _, text in found if words_in(text) & {"next", "more", "older", "forward", *also}]


def same_control(one: Element, other: Element) -> bool:
    """A pager often stands both above and below its list."""
    if one.node.mem_id == other.node.mem_id:
        return True
    return one.tag == other.tag and one.text == other.text != "" and link_target(one) == link_target(other)
