"""The Airflow plugin. Every Airflow process loads it, so only the API server's use of it imports the web pages."""

from functools import cached_property
from typing import Any
from urllib.parse import quote

from airflow.plugins_manager import AirflowPlugin

# Filled in light mode, where it stands on a pale ground and, once chosen, on a dark one.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="{fill}" stroke="{line}" stroke-width="2" '
    'stroke-linejoin="round"><rect x="2" y="3" width="20" height="18" rx="2"/><path d="M2 7.5h20M9 11l7 3-3 1-1 3z"/>'
    "</svg>"
)


class PageModelPlugin(AirflowPlugin):
    """Mounts the studio in Airflow's API server, and links to it from Airflow's pages."""

    name = "pagemodel"

    @cached_property
    def fastapi_apps(self) -> list[Any]:  # type: ignore[override]
        from pagemodel_operator._links import MOUNT
        from pagemodel_operator._studio.host import studio_app

        return [{"app": studio_app(), "url_prefix": MOUNT, "name": "pagemodel"}]

    @cached_property
    def external_views(self) -> list[Any]:  # type: ignore[override]
        from pagemodel_operator._links import MOUNT, airflow_root

        studio = airflow_root() + MOUNT
        icons = {"icon": _icon("#3d5470", "#fff"), "icon_dark_mode": _icon("#b8c2d6", "none")}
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


def _icon(line: str, fill: str) -> str:
    return f"data:image/svg+xml,{quote(_ICON.format(line=line, fill=fill))}"
