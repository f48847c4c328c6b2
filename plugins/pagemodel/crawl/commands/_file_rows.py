"""The rows of a CSV or xlsx answer, for `table: .`."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from pathlib import Path
from typing import Any, NamedTuple

from w3lib.encoding import resolve_encoding

from pagemodel.crawl.branches.cursor import Cursor
from pagemodel.crawl.branches.program import Node
from pagemodel.crawl.engines.logins import LoggedOut
from pagemodel.crawl.lists.looks import Barrier, barrier_in
from pagemodel.errors import UsageError
from pagemodel.formats.readers import NumberText, Table, heading_key, read_delimited, read_workbook
from pagemodel.masking import shortened
from pagemodel.model import steps
from pagemodel.model.locators import ITSELF
from pagemodel.page.document import Document, Element, Value, clean
from pagemodel.page.errors import Hopeless, PageError
from pagemodel.page.files import FileDocument, Taken
from pagemodel.page.http.client import file_name
from pagemodel.page.tables import named_columns

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".csv.gz")
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_CONTENT = "input, img, table, script, a[href], h1, div"


class FileRows(NamedTuple):
    """The table in a file."""

    headings: list[str]
    rows: list[Value]  # each a mapping of the headings to its cells
    warnings: list[str]


def taken_before(node: Node | None) -> Taken:
    """What a click takes as its page, if this step follows. Elsewhere a file that the page saves leaves it as it is."""
    if node and isinstance(node.step, steps.Table) and node.step.written == ITSELF:
        return Taken.SAVED_FILES
    return Taken.FILES


async def rows_of_file(step: steps.Table, cursor: Cursor) -> FileRows | None:
    """None if the step is about a table in a page."""
    if step.written != ITSELF or not isinstance(document := await cursor.scope(step.within), Document):
        return None
    file = await _file_in(document, cursor)
    if file is None:
        if not await shows_empty(step, cursor):
            _refuse_page_in_its_place(document, step, cursor)
        return None
    columns = (step.columns or {}).values()
    wanted = [cursor.fill(column.heading) for column in columns if column.heading and not column.may_be_absent]
    sheet = step.sheet and cursor.fill(step.sheet)
    key = ("file rows", tuple(wanted), sheet, step.encoding)
    if key not in document.cache:
        document.cache[key] = _read(file, wanted, sheet, step.encoding)
    rows: FileRows = document.cache[key]
    return rows


async def _file_in(document: Document, cursor: Cursor) -> FileDocument | None:
    if document.kind == "pdf":
        raise Hopeless("`table` does not read a PDF; `each: p` gives its lines, and `span` their cells")
    if isinstance(document, FileDocument):
        return document
    url = cursor.view and cursor.view.loaded_from
    if not url or document.hidden is None or not _is_bare_text(document):
        return None
    # A browser has shown the file as HTML, which spoils it.
    tab = await cursor.live()
    async with cursor.context.gate.turn(url, opens=True):
        file, answer = await cursor.context.gate.client.download(url, tab.view.state, cursor.timeout, None)
    content_type = answer.headers.get("Content-Type", "")
    return FileDocument(answer.url, document.tree, kind="text", content=file.content, content_type=content_type)


def _is_bare_text(document: Document) -> bool:
    body = document.tree.css_first("body")
    if body is None or document.title or document.tree.css_first(_CONTENT):
        return False
    start = body.first_child
    return start is not None and start.is_text_node and bool(Element(document, start).text)


def _refuse_page_in_its_place(document: Document, step: steps.Table, cursor: Cursor) -> None:
    """A login form may be laid out as a table, and `optional` would take a page without one for an empty list."""
    asked = cursor.view and cursor.view.loaded_from
    is_file_meant = step.sheet or step.encoding or file_name(asked or "").lower().endswith(_SUFFIXES)
    barrier = barrier_in(document)
    table = document.tree.css_first("table")
    is_kept_out = barrier and (table is None or table.css_first("input[type=password]"))
    if not (is_file_meant or is_kept_out):
        return
    problem = f"in place of the table came {barrier or f'a page of {document.kind.upper()}'}"
    if document.title:
        problem += f" (“{shortened(document.title, 80)}”)"
    if barrier is Barrier.LOGIN and cursor.context.model.setup:
        raise LoggedOut(f"{problem}, and `setup` did not help")
    raise PageError(problem)


async def shows_empty(step: steps.Table, cursor: Cursor) -> bool:
    return step.empty is not None and await cursor.shows(step.empty)


def _read(file: FileDocument, wanted: list[str], sheet: str | None, encoding: str | None) -> FileRows:
    try:
        table = _table_in(file, wanted, sheet, encoding)
        table.require_readable(_used_places(table, wanted))
    except UsageError as error:
        # The readers speak of an input file, whose key is `column`.
        raise PageError(str(error).replace("`column`", "`columns`")) from None
    headings = list(named_columns([[clean(heading) for heading in table.headings]], len(table.headings)))
    rows = [Value(dict(zip(headings, map(_cell, row), strict=True))) for row in table.rows]
    return FileRows(headings, rows, warnings=list(_doubts_about(table)))


def _doubts_about(table: Table) -> Iterator[str]:
    if not table.rows:
        return
    _, *others = table.rows[-1]
    if table.may_end_with_a_sum or (len(others) > 1 and not any(others)):
        yield "a file's last row looks like a sum or a note, and was read as data; `when` can leave it out"
    if table.short_line:
        yield f"a file's line {table.short_line} has fewer cells than its header; it may be cut short or broken in two"
    if len(table.rows) > 1 and not table.rows[0][0] and all(row[0] for row in table.rows[1:]):
        yield "a file's first row may be a part of its header, and was read as data; `when` can leave it out"


def _used_places(table: Table, wanted: list[str]) -> list[int]:
    keys = set(map(heading_key, wanted))
    return [place for place, heading in enumerate(table.headings) if not keys or heading_key(heading) in keys]


def _table_in(file: FileDocument, wanted: list[str], sheet: str | None, encoding: str | None) -> Table:
    name = Path("the file")
    if file.kind == "workbook":
        return read_workbook(file.content, name, wanted, sheet, shows_errors=True)
    text = _decoded(file.content, encoding or _charset_in(file.content_type))
    if not text.strip():
        raise PageError("the file is empty, without even a header")
    if text.lstrip().startswith("<") and text.rstrip().endswith(">"):
        raise PageError(f"in place of the table came markup (“{clean(shortened(text, 80))}”)")
    return read_delimited(text, name, wanted)


def _charset_in(content_type: str) -> str | None:
    message = Message()
    message["Content-Type"] = content_type
    return message.get_content_charset()


def _decoded(content: bytes, stated: str | None) -> str:
    """Text in another encoding is hardly ever valid UTF-8, while servers often state a default that is not true."""
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    for encoding in marked or filter(None, ("utf-8", stated and resolve_encoding(stated))):
        with suppress(UnicodeError, LookupError):
            if "\0" not in (text := content.decode(encoding)):
                return text
    advice = "set `encoding` to the file's own, such as windows-1252"
    raise Hopeless(f"the file is not {stated or 'UTF-8'} text; {advice}")


def _cell(text: str) -> Any:
    """A workbook's number stays one, so that no locale reads its point as a mark of thousands."""
    if not isinstance(text, NumberText):
        return text.replace("\0", "")
    return float(text) if "." in text else int(text)
