"""The messages that the troubleshooting page quotes are the product's own."""

import re

from repository import REPOSITORY

PAGE = (REPOSITORY / "docs/operate/troubleshooting.md").read_text(encoding="utf-8")


def quoted_messages():
    for table in re.findall(r"(?m)^\| Message \|.*\n.*\n((?:\|.*\n)+)", PAGE):
        for row in table.splitlines():
            yield re.match(r"\| (``?) ?(.*?) ?\1 \|", row)[2]


def test_every_quoted_message_is_in_the_source():
    source = "\n".join(file.read_text(encoding="utf-8") for file in (REPOSITORY / "plugins").rglob("*.py"))
    source = re.sub(r'"\n +f?"', "", source)  # joins a string that is written over several lines
    patterns = [re.escape(message).replace("…", ".+") for message in quoted_messages()]
    assert len(patterns) > 30
    assert [pattern for pattern in patterns if not re.search(pattern, source)] == []
