"""The Airflow plugin. Every Airflow process loads it, so only the API server's use of it imports the web pages."""

from functools import cached_property
from typing import Any
from urllib.parse import quote

from airflow.plugins_manager import AirflowPlugin

_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="{colour}" stroke-width="2" '
    'stroke-linecap="round" stroke-linejoin="round"><path d="M9 20H4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2h16a2 2 0 0 1 2 2v6'
    'M2 8h20M12 12l10 4-4 2-2 4z"/></svg>'
)


class PageModelPlugin(AirflowPlugin):
    name = "pagemodel"

    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        from pagemodel_operator._links import MOUNT
        from pagemodel_operator._studio._host import studio_app
        from pagemodel_operator._web import _failures, _files

        app = studio_app()
        app.include_router(_failures.router)
        app.include_router(_files.router)
        return [{"app": app, "url_prefix": MOUNT, "name": "pagemodel"}]

    @cached_property
    def external_views(self) -> list[Any]:  # type: ignore[override]
        from pagemodel_operator._links import MOUNT, airflow_root

        studio = airflow_root() + MOUNT
        icons = {"icon": _icon("#5b6779"), "icon_dark_mode": _icon("#b8c2d6")}
        return [
            {"name": "Studio", "href": f"{studio}/", "url_route": "pagemodel", "nav_top_level": True, **icons},
            {
                "name": "Crawl",
                "href": f"{studio}/dags/{{DAG_ID}}/runs/{{RUN_ID}}",
                "url_route": "pagemodel-run",
                "destination": "dag_run",
                **icons,
            },
        ]


def _icon(colour: str) -> str:
    return f"data:image/svg+xml,{quote(_ICON.format(colour=colour))}"
