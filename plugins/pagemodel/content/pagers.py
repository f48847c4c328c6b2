"""Knows a Next or Load more control by what it says."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from selectolax.lexbor import LexborNode

from pagemodel.page.document import UNREAD, clean, text_of
from pagemodel.page.nodes import ancestors, children, words, words_in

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
_REMARK = re.compile(r"(?<=page) \(.*\)$")  # in `Next page (Elm table)`
_ELLIPSES = ("…", "...", "•••", "···")
_ELSEWHERE = re.compile(r"(?i)\b(prev|previous|back|last|first|slide|image|photo|month|chapter|newer)\b")
SLIDER = {"carousel", "slider", "slick", "swiper", "slideshow", "gallery", "owl", "splide", "flickity", "calendar"}
_LONGEST_ROW = 120  # characters, of a pager's numbers
_PAGER = {"pagination", "pager", "paging", "paginate", "paginator", "pagenav", "pages", "pagenavi"}
_CAPTIONS = ("aria-label", "title", "alt", "value")
_ARROWS = ("›", ">", "→", "❯", "▶", "▸", "►", "⟩", "〉")
_DOUBLE_ARROWS = ("»", ">>")
CONTROLS = "a, button, input[type=submit], input[type=button], [role=button], [role=link], [onclick]"


def captions_of(node: LexborNode) -> list[str]:
    said = (part.attrs.get(name) for part in islice(node.traverse(), 4) if part.is_element_node for name in _CAPTIONS)
    return [text for text in (text_of(node), *said) if text]


def in_pager(node: LexborNode) -> bool:
    near = list(islice(ancestors(node), 4))
    if any(_PAGER & (words(part) | words_in(part.attrs.get("aria-label") or "")) for part in (node, *near)):
        return True
    return any(map(_is_row_of_numbers, near[:2]))


def _words_of(node: LexborNode) -> Iterator[str]:
    for part in node.traverse(include_text=True):
        if part.is_text_node and not any(outer.tag in UNREAD for outer in ancestors(part)):
            yield from clean(part.text_content or "").split()


def _is_row_of_numbers(node: LexborNode) -> bool:
    # It may be the whole page, whose first words are enough to tell.
    if any(length >= _LONGEST_ROW for length in accumulate(map(len, _words_of(node)))):
        return False
    text = text_of(node)
    return len(text) < _LONGEST_ROW and bool(re.search(r"\b1\D{0,3}2\b|^12", text))


def onwardness(node: LexborNode) -> float:
    """How surely it leads to the next page: from 2 on it does."""
    captions = [_REMARK.sub("", caption) for caption in captions_of(node)]
    named = words(node) | words_in(node.attrs.get("data-dt-idx") or "")
    if _leads_elsewhere(node, captions, named):
        return 0
    is_named_next = _names_only_next(named)
    if node.parent is not None and len(children(node.parent)) == 1:
        named |= words(node.parent)
    score = 0.0
    if "next" in (node.attrs.get("rel") or "").split():
        score += 3
    if any(map(_says_next, captions)):
        score += 2
    if is_named_next or _names_only_next(named):
        score += 1.5
    score += _arrow_score(node, named)
    if score and in_pager(node):
        score += 1
    return score


def _names_only_next(named: set[str]) -> bool:
    return "next" in named and named.isdisjoint(("prev", "previous"))


def _says_next(caption: str) -> bool:
    return bool(_NEXT.search(caption)) and len(caption.split()) <= 4


def _leads_elsewhere(node: LexborNode, captions: list[str], named: set[str]) -> bool:
    """Whether it goes back, jumps over pages, turns a slider, or says too much for a control."""
    if captions and (len(captions[0]) > 40 or captions[0] in _ELLIPSES):
        return True
    is_named_previous = bool(named & {"prev", "previous"}) and "next" not in named  # one class may name both buttons
    if is_named_previous or any(_ELSEWHERE.search(caption) for caption in captions):
        return True
    return any(SLIDER & words(part) for part in (node, *islice(ancestors(node), 3)))


def _arrow_score(node: LexborNode, named: set[str]) -> float:
    text = text_of(node)
    if text in _ARROWS or (not text and _has_arrow_icon(node)):
        return 1.2
    if text in _DOUBLE_ARROWS and "last" not in named:
        return 1.0
    return 0


def _has_arrow_icon(node: LexborNode) -> bool:
    icon = {word for part in islice(node.traverse(), 1, 4) if part.is_element_node for word in words(part)}
    return bool(icon & {"right", "next", "forward"}) and "double" not in icon


def loads_more(node: LexborNode) -> bool:
    captions = captions_of(node)
    if any(len(caption) > 45 or re.search(r"(?i)filter|\bread\b|\babout\b", caption) for caption in captions):
        return False
    return any(_MORE.search(caption) for caption in captions) or {"load", "more"} <= words(node)
