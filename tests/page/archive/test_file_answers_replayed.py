import pytest

from answer_files import INVOICE, XLSX, workbook
from sites import Reply

MODEL = """
steps:
- goto: ${input}
- fork:
  - [click: '#csv', table: {css: ., encoding: cp1250}]
  - [goto: /book, table: .]
  - [follow: '#pdf', extract: {town: {label: Invoice no}}]
"""


@pytest.mark.parametrize("engine", ["http", "browser"])
def test_files_are_replayed(recording, serve, engine):
    routes = {
        "/": "<a id=csv href=/csv download>x</a> <a id=pdf href=/pdf>x</a>",
        "/csv": Reply("town,n\nŘíčany,1".encode("cp1250"), type="text/csv"),
        "/book": Reply(workbook(A=[["town", "n"], ["Brno", 2]]), type=XLSX),
        "/pdf": Reply(INVOICE, type="application/pdf"),
    }
    records = recording.record(MODEL, serve(routes), engine)
    assert [record["town"] for record in records] == ["Říčany", "Brno", "A-17"]
    assert recording.replay() == (records, [])
