"""Drops what stands among an article's paragraphs and is none of them: advert labels, share buttons, "Read more".

The markup tells most of it in any language. Where it says nothing, the usual wordings of some thirty languages do.
"""

import re
from collections.abc import Iterator

from pagemodel.content.articles._links import Target
from pagemodel.content.articles._roles import spelled_out
from pagemodel.content.articles._segments import HEADINGS, Box, Outline, Segment, words_of

_ADVERT = """
    ad, ads, advert, advertisement, advertisements, sponsored, sponsored content, sponsored links, skip advertisement,
    story continues below, article continues below, story continues below advertisement, continue reading below,
    article continues after advertisement, advertisement scroll to continue, scroll to continue with content,
    advertisement continue reading below, anzeige, werbung, publicité, publicidad, publicidade, pubblicità, publicitat,
    continua após a publicidade, continua depois da publicidade, advertentie, annons, annonse, annonce, mainos, reklama,
    reklam, inzerce, hirdetés, publicitate, oglas, реклама, διαφήμιση, إعلان, פרסומת, विज्ञापन, iklan, quảng cáo, โฆษณา,
    広告, スポンサーリンク, 广告, 廣告, 광고
"""
_POINTER = """
    read more, read also, also read, read next, continue reading, keep reading, related, related article,
    related articles, related story, related stories, don't miss, weiterlesen, mehr lesen, lesen sie auch, lies auch,
    mehr zum thema, auch interessant, lire aussi, à lire aussi, a lire aussi, lire la suite, leer más, lee también,
    lea también, te puede interesar, seguir leyendo, leia mais, leia também, leggi anche, leggi tutto, lees meer,
    lees ook, läs mer, läs också, les mer, les også, læs mere, læs også, lue lisää, lue myös, czytaj więcej,
    czytaj także, czytaj też, zobacz też, číst dál, čtěte také, přečtěte si také, čítajte viac, citește și,
    pročitajte još, olvasd el ezt is, читать далее, читайте также, читайте також, διαβάστε επίσης, devamını oku,
    اقرأ أيضا, اقرأ المزيد, קרא עוד, ये भी पढ़ें, यह भी पढ़ें, baca juga, xem thêm, 続きを読む, 関連記事, 阅读更多,
    相关阅读, 延伸閱讀, 더보기, 관련기사
"""
_SHARING = """
    share, share this, share this article, share this post, share this story, share on facebook, share on twitter,
    share on x, tweet, click to tweet, like this, teilen, artikel teilen, partager, compartir, compartilhar,
    compartilhe, condividi, delen, udostępnij, sdílet, zdieľať, megosztás, поделиться, поділитися, paylaş, bagikan,
    chia sẻ, シェア, 分享, 공유하기
"""


def _wordings(listed: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(words_of(wording)) for wording in listed.split(","))


_POINTERS = _wordings(_POINTER)
_USUAL_LABELS = _POINTERS | _wordings(_ADVERT)
_LABELS = _USUAL_LABELS | _wordings(_SHARING)
_AFTER_LABEL = re.compile(r"[:：|>»›→–—]|\s-\s")
_NAMED_AS_FURNITURE = re.compile(r"\b(?:ads?|advert\w*|adsbygoogle|share|sharing|sharedaddy|addtoany)\b")
_DATA = ("td", "th", "dt", "dd", "pre")  # where "Share" or "Advertisement" is what the text is about
_CONTAINERS = ("div", "section", "article", "main", "td")
_LONGEST_LABEL = 6  # words
_LONGEST_ADVERT_LABEL = 3
_MOST_BUTTONS = 20


def is_a_usual_label(text: str) -> bool:
    """Whether it is worded as an advert's label or as a pointer to another page."""
    return tuple(words_of(text.lower())) in _USUAL_LABELS


def is_a_pointer(segment: Segment) -> bool:
    """Whether it says no more than "Read more" or "Related stories"."""
    return tuple(segment.words) in _POINTERS


def without_furniture(outline: Outline, body: list[int]) -> list[int]:
    kept: list[int] = []
    for number in reversed(body):
        segment = outline.segments[number]
        heads_text = segment.tag in HEADINGS and kept[-1:] == [number + 1] and not segment.share_in("link")
        if heads_text or segment.tag in _DATA or not _is_furniture(outline, segment):
            kept.append(number)
    return kept[::-1] or body


def without_surroundings(outline: Outline, body: list[int], title: str | None, url: str | None) -> list[int]:
    """Drops what a theme puts about a story: its title and address once more, and links to the next ones."""
    end = end_of_story(outline, body)
    title_words = words_of((title or "").lower())
    kept: list[int] = []
    for number in reversed(body):
        segment = outline.segments[number]
        is_echo = segment.text == url or (bool(title_words) and segment.words == title_words)
        heads_nothing = segment.tag in HEADINGS and not kept
        leads_away = segment.share_in(Target.ON_SITE) > 0.9
        if not is_echo and (number < end or not (heads_nothing or leads_away)):
            kept.append(number)
    return kept[::-1] or body


def end_of_story(outline: Outline, body: list[int]) -> int:
    """The end of the smallest container that holds most of what is no link."""
    sizes = [0] * len(outline.boxes)
    for number in body:
        segment = outline.segments[number]
        sizes[segment.box] += len(segment.text) - segment.styled.get("link", 0)
    most = 0.6 * sum(sizes)
    for number in reversed(range(1, len(sizes))):
        box = outline.boxes[number]
        if sizes[number] >= most and box.tag in _CONTAINERS:
            return box.end
        sizes[box.parent] += sizes[number]
    return len(outline.segments)


def _is_furniture(outline: Outline, segment: Segment) -> bool:
    if _points_elsewhere(segment):
        return True
    if _is_label(segment) and max(segment.share_in("control"), segment.share_in(Target.SHARING)) > 0.8:
        return True
    if tuple(segment.words) in _LABELS and (segment.tag != "li" or segment.share_in("link")):
        return True
    return any(_is_a_slot(box, segment) for box in _boxes_of_labels(outline, segment))


def _points_elsewhere(segment: Segment) -> bool:
    """As in "Read more: Ferry fares to rise", where the headline is a link."""
    label, *headline = _AFTER_LABEL.split(segment.text, maxsplit=1)
    if not headline or tuple(words_of(label.lower())) not in _POINTERS:
        return False
    return segment.styled.get("link", 0) > 0.7 * len(headline[0])


def _is_label(segment: Segment) -> bool:
    return len(segment.words) <= _LONGEST_LABEL and not segment.text.endswith((".", "?"))


def _boxes_of_labels(outline: Outline, segment: Segment) -> Iterator[Box]:
    """The elements around the segment that hold nothing but a few labels."""
    box = outline.boxes[segment.box]
    while box.parent and box.end - box.start <= _MOST_BUTTONS:
        if not all(map(_is_label, outline.segments[box.start : box.end])):
            return
        yield box
        box = outline.boxes[box.parent]


def _is_a_slot(box: Box, segment: Segment) -> bool:
    """Whether it is named as an advert or a share bar, or is a line over what a script fills in."""
    is_filled_in = box.embeds > 0 and box.end - box.start == 1 and box.tag in ("div", "aside") and not box.images
    is_filled_in = is_filled_in and len(segment.words) <= _LONGEST_ADVERT_LABEL
    return is_filled_in or bool(_NAMED_AS_FURNITURE.search(spelled_out(box.names)))
