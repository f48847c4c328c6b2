"""Workbooks and PDFs for a test's site to answer with."""

import io

import xlsxwriter

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd.mm.yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def _drawing(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET"


def pdf(*pages, trailer=""):
    """Each page is a list of `(x, y, text)`, with a size or not. The reader rebuilds the table of offsets."""
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R/Lang(de)>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for texts in pages:
        drawn = "\n".join(_drawing(*text) for text in texts)
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    objects.append("<</Title(March invoice)/Author(Ann)>>")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info {len(objects)} 0 R{trailer}>>\n%%EOF".encode()


INVOICE = pdf(
    [(50, 700, "Invoice no: A-17"), (50, 650, "Total"), (300, 650, "1.250 EUR")],
    [(50, 700, "Pay <b>soon</b>"), (50, 688, "or never.")],
)
