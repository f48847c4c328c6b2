"""A letter in the forms of Slack and Teams. Both use only elements whose text is never read as markup."""

import html
from typing import Any

from pagemodel.store.delivery._letter import Letter

Element = dict[str, Any]

_LINK_TEXT = "Open the run"
_RED = "#a32020"
_GREEN = "#3aa337"


def slack_attachment(letter: Letter) -> Element:
    """Rich text, where a mention or a link is an element of its own. `mrkdwn` cannot escape `*` or a bare URL."""
    elements = [_slack_text(f"{letter.title}\n\n", bold=True)]
    for section in letter.sections:
        elements.append(_slack_text(f"{section.heading}\n", bold=True))
        elements.append(_slack_text("\n".join(section.lines) + "\n\n"))
    elements.append(_slack_text(f"{letter.footer} "))
    if letter.link:
        elements.append({"type": "link", "url": letter.link, "text": _LINK_TEXT})
    return {
        "fallback": html.escape(letter.title, quote=False),  # what a phone's notification shows
        "color": _RED if letter.is_bad_news else _GREEN,
        "blocks": [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}],
    }


def _slack_text(text: str, *, bold: bool = False) -> Element:
    return {"type": "text", "text": text, "style": {"bold": bold}}


def teams_message(letter: Letter) -> Element:
    """An Adaptive Card of text runs. A `TextBlock` would be read as Markdown."""
    color = "Attention" if letter.is_bad_news else "Default"
    body = [_teams_line(letter.title, "Default", weight="Bolder", size="Medium", color=color)]
    for section in letter.sections:
        body.append(_teams_line(section.heading, "Medium", weight="Bolder"))
        body += [_teams_line(line, "None") for line in section.lines]
    body.append(_teams_line(letter.footer, "Medium"))
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": body,
        "msteams": {"width": "Full"},
    }
    if letter.link:
        card["actions"] = [{"type": "Action.OpenUrl", "title": _LINK_TEXT, "url": letter.link}]
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


def _teams_line(text: str, spacing: str, **style: str) -> Element:
    shown = text.replace("  ", "\N{NO-BREAK SPACE}" * 2)  # keeps the indent
    shown = shown.replace("{{", "{\N{WORD JOINER}{")  # a card computes {{DATE(...)}} and {{TIME(...)}}
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": [{"type": "TextRun", "text": shown, **style}]}
