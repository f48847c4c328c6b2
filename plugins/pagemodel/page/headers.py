"""What a response's headers say of the next page."""

import re

_LINK = re.compile(r'<([^>]*)>((?:"(?:\\.|[^"\\])*"|[^,<"])*)')
_PARAMETER = re.compile(r""";\s*([^\s=;]+)\s*=\s*("(?:\\.|[^"\\])*"|[^;]*)""")


def next_in_link(header: str) -> str | None:
    """The reference that a `Link` header (RFC 8288) gives as `rel="next"`."""
    for reference, parameters in _LINK.findall(header):
        relations = (value for name, value in _PARAMETER.findall(parameters) if name.lower() == "rel")
        if "next" in next(relations, "").strip("\"' ").lower().split():
            return str(reference).strip()
    return None
