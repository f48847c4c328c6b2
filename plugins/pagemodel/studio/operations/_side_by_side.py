"""Changes as a spreadsheet's rows, with a column for each field before and one for it after."""

from pagemodel.store.delivery.exports import Export
from pagemodel.store.history.published import Record

_LEADING = ("change", "key", "changed fields")


def as_side_by_side(changes: Export) -> Export:
    """The same changes, without a record nested in a cell."""
    return changes._replace(rows=map(_row, changes.rows), columns=list(_LEADING))


def _row(change: Record) -> Record:
    before = change["before"] or {}
    after = change["after"] or {}
    fields = list(after | before)
    row = {"change": change["change"], "key": change["key"]}
    if before and after:
        row["changed fields"] = ", ".join(field for field in fields if before.get(field) != after.get(field))
    for field in fields:
        row[f"{field} before"] = before.get(field)
        row[f"{field} after"] = after.get(field)
    if change.get("upgrade"):
        row["upgrade"] = True
    return row
