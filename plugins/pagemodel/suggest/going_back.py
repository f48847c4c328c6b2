"""Knows a site's own way from an item back to its list by what the control says."""

import re

from selectolax.lexbor import LexborNode

from pagemodel.content.pagers import CONTROLS, captions_of, in_pager
from pagemodel.page.document import Document, Element
from pagemodel.page.locators import by_css
from pagemodel.page.nodes import words

_BACK = re.compile(
    r"(?i)^\W*(go )?(back|return to|zurück|retour|volver|atrás|voltar|indietro|torna|terug|zpět|späť|wróć|powrót|"
    r"wstecz|tillbaka|tilbake|tilbage|takaisin|vissza|înapoi|geri|назад|kembali)\b|戻る|返回|뒤로|^[←‹⟵⬅]"
)
_CLOSE = re.compile(
    r"(?i)^\W*(close|schließen|fermer|cerrar|fechar|chiudi|sluiten|zavřít|zamknij|stäng|закрыть)\b|閉じる|关闭|^[×✕✖]$"
)
_ELSEWHERE = re.compile(r"(?i)\b(top|oben|haut|arriba|prev|previous|account|cookies?|order|stock)\b")
_LONGEST_CAPTION = 40


def back_control(document: Document, listing: Document) -> Element | None:
    """The control on an item's page that most surely leads back. What the list's page shows too does not."""
    known = {_name_of(control) for control in _shown_controls(listing)}
    controls = [control for control in _shown_controls(document) if _name_of(control) not in known]
    best = max(controls, key=lambda control: backwardness(control.node), default=None)
    return best if best and backwardness(best.node) else None


def backwardness(node: LexborNode) -> int:
    """How surely it leads back: 0 if nothing says so."""
    captions = captions_of(node)
    if any(len(caption) > _LONGEST_CAPTION or _ELSEWHERE.search(caption) for caption in captions) or in_pager(node):
        return 0
    if any(map(_BACK.search, captions)) or "back" in words(node):
        return 2
    return int(any(map(_CLOSE.search, captions)) or "close" in words(node))


def _shown_controls(document: Document) -> list[Element]:
    return [control for control in by_css(document, CONTROLS) if control.visible and not control.disabled]


def _name_of(control: Element) -> tuple[str, ...]:
    return control.tag, control.attribute("class") or "", *captions_of(control.node)
