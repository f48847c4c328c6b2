"""Every screen is one empty frame and a script, which fills it from the JSON API."""

import json
from functools import cache
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import Environment, FileSystemLoader

_STATIC = Path(__file__).with_name("static")
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; form-action 'self'; frame-ancestors 'self'"
)
_templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)

router = APIRouter(include_in_schema=False)


def root_of(request: Request) -> str:
    """The path at which the studio is mounted."""
    return str(request.scope.get("root_path", ""))


def screen(request: Request, script: str, title: str, *, status: int = 200, **given: object) -> HTMLResponse:
    """`script` is a module under static/, whose default export gets `<main>` and the given values."""
    style = f"{script}.css" if f"{script}.css" in _files() else None
    markup = _templates.get_template("frame.html").render(
        root=root_of(request), script=script, style=style, title=title, given=json.dumps(given)
    )
    return HTMLResponse(markup, status, {"Content-Security-Policy": _POLICY})


@cache
def _files() -> dict[str, Path]:
    return {file.relative_to(_STATIC).as_posix(): file for file in _STATIC.rglob("*") if file.is_file()}


@router.get("/static/{name:path}")
def static_file(name: str) -> FileResponse:
    if name not in _files():
        raise HTTPException(404, "There is no such file.")
    return FileResponse(_files()[name], headers={"Cache-Control": "private, no-cache"})
