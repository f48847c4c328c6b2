"""What the text around a number's digits does to it: signs, brackets and multiples."""

import re
from functools import lru_cache
from typing import NamedTuple

from pagemodel.values._locales import language_of
from pagemodel.values.errors import PICK_WITH_REGEX, Refusal

FRACTIONS = "¼-¾⅐-⅞"

_PLAIN = str.maketrans(
    "‐‑‒–—﹣－（）．", "-------().", "\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
)
_CURRENCY_CODES = (
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|MXN|MYR|NGN|"
    "NOK|NZD|PHP|PKR|PLN|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR|Kč|zł|Ft|kr|Fr|Rs|Rp|RM|lei|руб|грн"
)
CURRENCY = rf"(?:[A-Z]{{0,3}}[$¢£¤¥฿₠-⃀￥￡＄円元]|\b(?:{_CURRENCY_CODES})\b\.?)"
_CURRENCY_AT_END = re.compile(rf"{CURRENCY} ?$")
_CURRENCY_AT_START = re.compile(rf" ?{CURRENCY}")

_LEADING_MARK = re.compile(r"(?:^|[ (+−$€£<>≤≥~=±-])\.$|^,$")
_MINUS = re.compile(
    rf"""(?: −\ ?                                # a real minus sign is never a hyphen
           | (?<![\w-])-                         # a hyphen that touches the number and no word
           | (?:^|:\ |[(=]\ ?)-\                 # a spaced hyphen where it cannot join two phrases
           | {CURRENCY}\ ?-\ ?
           | \b(?i:minus)\ )
         (?:{CURRENCY}\ ?)?$""",
    re.VERBOSE,
)
_TRAILING_MINUS = re.compile(rf"%?[-−] ?(?:{CURRENCY} ?)?$")
_RAISED_OR_FRACTION = re.compile(rf"^[⁰¹²³⁴-⁹⁻]|[{FRACTIONS}]")
_OPENING_BRACKET = re.compile(rf"(?:.*:)? ?([-−])? ?({CURRENCY})? ?\( ?({CURRENCY})? ?")
_CLOSING_BRACKET = re.compile(rf" ?%? ?({CURRENCY})? ?\) ?%?({CURRENCY})?[ *†]*")

_POWER_WORDS = {
    2: "hundreds?",
    3: "thousands?|tausend|tsd|mille|mila|duizend|tusen|tusind|tuhat(?:ta)?|tkr|teur|tis|tisíc\\w*|tys|tysi[ąę]c\\w*|"
    "тыс|тысяч\\w?|тис|тисяч\\w?|хил|ezer|mii|ribu|rb|nghìn|ngàn|χιλ|ألف|آلاف|هزار|אלף|हज़ार|हजार|พัน",
    4: "หมื่น",
    5: "lakhs?|lacs?|लाख|แสน",
    6: "mill?[ijy]{0,2}[oóö]{1,2}e?n\\w{0,3}|milh(?:ão|ões)|millió|milioane|mio|mln|mn|mill|milj|mkr|meur|musd|msek|"
    "млн|милл?ион\\w{0,2}|мільйон\\w{0,2}|juta|jt|triệu|εκατ|مليون|ملايين|میلیون|מיליון|ล้าน",
    7: "crores?|करोड़",
    9: "mill?[ijy]?[aá]{1,2}rd\\w{0,3}|bilh(?:ão|ões)|mrd|mld|(?-i:[Mm]ds?)|bn|bln|mil[iy]ar|tỷ|"
    "млрд|милл?иард\\w{0,2}|мільярд\\w{0,2}|مليار|میلیارد|מיליארד",
    12: "trilh(?:ão|ões)|trn|трлн|triliun|trilyon",
}
_POWER_WORD = re.compile(
    "[ -]?(?:" + "|".join(f"(?P<e{power}>{words})" for power, words in _POWER_WORDS.items()) + r")(?!\w)\.?",
    re.IGNORECASE,
)
# These name different numbers in different languages.
_POWERS_BY_LANGUAGE: dict[str, dict[str | None, int]] = {
    "mil": {"es": 3, "pt": 3, "gl": 3, "ca": 3, "cs": 6, "sk": 6, "ro": 6, "hr": 6},
    "billion": {"en": 9, None: 9, "de": 12, "fr": 12, "da": 12},
    "trillion": {"en": 12, None: 12},
    "bio": {"de": 12},
    "bin": {"tr": 3},
    "mi": {"pt": 6},
    "bi": {"pt": 9},
    "cr": {},
}
_MEANS_SOMETHING_ELSE_TOO = ("bio", "bin", "mi", "bi")
_LANGUAGE_WORD = re.compile(
    rf" ?((?a:{'|'.join(_POWERS_BY_LANGUAGE)}))(?:(?<=llion)(?:s|en|er))?(?!\w)\.?", re.IGNORECASE
)
_UNREAD_MULTIPLE = re.compile(r" ?(?:兆|(?:dozens?|(?:[bB]|tr|quadr)ill?[ij]?[oó]{1,2}e?n\w*)\b)", re.IGNORECASE)
_CJK_POWERS = {"百": 2, "千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "백": 2, "천": 3, "만": 4, "억": 8}
# 千 is also the "kilo" of 千克, 千米 and 千瓦.
_CJK_MULTIPLE = re.compile(rf" ?([{''.join(_CJK_POWERS)}]+)(?![克米瓦卡焦帕])")
_LETTER = re.compile(rf"(?P<space> ?)(?P<letter>MM|mm|[kKкКmMbBT])(?:(?![\w/&]|-\w)|(?=(?:{_CURRENCY_CODES})\b))")
_LETTER_POWERS = {"k": 3, "к": 3, "m": 6, "mm": 6, "b": 9, "t": 12}
UNCLEAR_LETTER = f"ends in a letter that may be a unit or a multiple; {PICK_WITH_REGEX}"
_UNCLEAR_MULTIPLE = f"ends in a word that may be a unit or a multiple; {PICK_WITH_REGEX}, or set `locale`"
# Only the words next to a number bear on it.
_REACH = 40


class Context(NamedTuple):
    """What the text before and after a number says about its value."""

    negative: bool
    power: int
    """The power of ten that a word such as `million` adds."""
    starts_with_mark: bool
    """As in `.5`."""
    bracketed: bool
    """In brackets with no currency, so the digits decide the sign."""
    abbreviated: bool
    """The power comes from a lone letter with no currency, as in `12K`, and not `2700K`."""


class _Multiple(NamedTuple):
    """The power of ten that follows a number, and the text after that."""

    power: int
    rest: str
    abbreviated: bool = False


@lru_cache(maxsize=2048)
def read_context(before: str, after: str, locale: str | None) -> Context:
    """Cached, because a site puts the same currency or unit around thousands of numbers."""
    before = _plain(before)[-_REACH:]
    after = _plain(after)[:_REACH]
    if _RAISED_OR_FRACTION.search(after):
        raise Refusal(f"holds a fraction sign or raised digits, which are not read; {PICK_WITH_REGEX}")
    if _TRAILING_MINUS.match(after) or before.endswith("-,"):
        raise Refusal(f"has a dash that may or may not be a minus sign; {PICK_WITH_REGEX}")
    starts_with_mark = bool(_LEADING_MARK.search(before))
    if starts_with_mark:
        before = before[:-1]

    multiple = _multiple_in(before, after, locale)
    negative = bool(_MINUS.search(before.lstrip()))
    bracketed = False
    opening = _OPENING_BRACKET.fullmatch(before)
    closing = _CLOSING_BRACKET.fullmatch(multiple.rest)
    if opening and closing:
        # A minus sign or a currency shows that the brackets mark a loss.
        negative = any(opening.groups()) or any(closing.groups())
        bracketed = not negative
    return Context(
        negative=negative,
        power=multiple.power,
        starts_with_mark=starts_with_mark,
        bracketed=bracketed,
        abbreviated=multiple.abbreviated,
    )


def _multiple_in(before: str, after: str, locale: str | None) -> _Multiple:
    power, rest = _spelled_power(after, locale)
    letter = _LETTER.match(after)
    if power or letter is None:
        return _Multiple(power, rest)
    rest = after[letter.end() :]
    money = bool(_CURRENCY_AT_END.search(before.rstrip("(-−+")) or _CURRENCY_AT_START.match(rest))
    power = _letter_power(letter["letter"], spaced=bool(letter["space"]), money=money)
    return _Multiple(power, rest, abbreviated=bool(power) and not money)


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", text.translate(_PLAIN))


def _spelled_power(after: str, locale: str | None) -> tuple[int, str]:
    """The power of ten in words such as `million` or `mil millones`, and the text that follows them."""
    total = 0
    while True:
        if word := _POWER_WORD.match(after):
            total += int(str(word.lastgroup)[1:])
        elif word := _CJK_MULTIPLE.match(after):
            total += sum(_CJK_POWERS[character] for character in word[1])
        elif word := _LANGUAGE_WORD.match(after):
            power = _POWERS_BY_LANGUAGE[word[1].lower()].get(language_of(locale))
            if power is None and word[1].lower() in _MEANS_SOMETHING_ELSE_TOO:
                return total, after
            if power is None:
                raise Refusal(_UNCLEAR_MULTIPLE)
            total += power
        elif _UNREAD_MULTIPLE.match(after):
            raise Refusal(_UNCLEAR_MULTIPLE)
        else:
            return total, after
        after = after[word.end() :]


def _letter_power(letter: str, *, spaced: bool, money: bool) -> int:
    if money or letter == "k" or (letter in ("K", "к", "К", "M") and not spaced):
        return _LETTER_POWERS[letter.lower()]
    if letter in ("mm", "MM") or (letter == "m" and spaced):
        return 0
    raise Refusal(UNCLEAR_LETTER)
