"""Airflow's REST API, called within its own process and in a user's name, so that its checks and audit log hold."""

import asyncio
from typing import Any

import httpx
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from fastapi import HTTPException

from pagemodel_operator._links import airflow_root

_TOKEN_SECONDS = 120


def call(user: BaseUser, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
    """`path` follows `/api/v2`. Raises `HTTPException` with Airflow's status."""
    token = get_auth_manager().generate_jwt(user, expiration_time_in_seconds=_TOKEN_SECONDS)
    # In a loop of its own: on the server's, callers could take up every thread that their calls are waiting for.
    response = asyncio.run(_send(method, f"{airflow_root()}/api/v2{path}", body, token))
    answer = {}
    if response.content and "json" in response.headers.get("Content-Type", ""):
        answer = response.json()
    if response.is_error:
        raise HTTPException(response.status_code, f"Airflow refused: {answer.get('detail', response.reason_phrase)}")
    return answer


async def _send(method: str, path: str, body: dict[str, Any] | None, token: str) -> httpx.Response:
    from airflow.api_fastapi.main import app

    transport = httpx.ASGITransport(app, raise_app_exceptions=False)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost", trust_env=False) as client:
        return await client.request(method, path, json=body, headers={"Authorization": f"Bearer {token}"})
