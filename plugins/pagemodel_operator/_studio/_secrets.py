"""Reads, adds and replaces the Variables that hold secrets."""

from contextlib import suppress
from urllib.parse import quote

import sqlalchemy as sa
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import VariableDetails
from airflow.models.variable import Variable
from airflow.sdk.log import mask_secret
from airflow.utils.session import create_session
from fastapi import HTTPException

from pagemodel.crawl.secrets import Secret
from pagemodel.errors import UsageError
from pagemodel.settings import settings
from pagemodel_operator._studio._rest import call
from pagemodel_operator._trust import HOSTS, SECRET_NAME, SECRETS, bound_hosts, find_secret

_LONGEST_NAME = 200


def _keys(prefix: str) -> list[str]:
    with create_session(scoped=False) as session:
        return list(session.scalars(sa.select(Variable.key).where(Variable.key.startswith(prefix, autoescape=True))))


def read_secret(name: str) -> Secret | None:
    """Afresh each time, as the server outlives any change."""
    if secret := find_secret(name, _keys):
        mask_secret(secret.value)
    return secret


def store_secret(user: BaseUser, name: str, value: str, hosts: list[str]) -> None:
    if not SECRET_NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise UsageError(f"A secret's name is up to {_LONGEST_NAME} letters, digits, `_` and `-`.")
    if not value:
        raise UsageError("A secret cannot be empty.")
    # The binding comes first, so that the secret is never there without it.
    variables = {}
    if hosts:
        variables[HOSTS + name] = ", ".join(hosts)
    variables[SECRETS + name] = value
    for key in variables:
        if not get_auth_manager().is_authorized_variable(method="POST", user=user, details=VariableDetails(key=key)):
            raise HTTPException(403, f"You may not add Variables. Ask an administrator to add {SECRETS}{name}.")
    if _is_taken(name):
        raise _name_taken(name)
    _add_all_or_none(user, name, variables)


def may_replace_secret(user: BaseUser, name: str) -> bool:
    key = SECRETS + name
    details = VariableDetails(key=key, team_name=Variable.get_team_name(key))
    return get_auth_manager().is_authorized_variable(method="PUT", user=user, details=details)


def replace_secret(user: BaseUser, name: str, value: str) -> None:
    """Changes the value alone. Its hosts are a Variable of their own."""
    key = SECRETS + name
    kept_elsewhere = UsageError(
        f"The secret {name} does not come from the Variable {key} in Airflow's database. "
        "Ask an administrator to set it where it is kept."
    )
    if key not in _keys(SECRETS):
        raise kept_elsewhere
    try:
        call(user, "PATCH", f"/variables/{quote(key, safe='')}?update_mask=value", {"key": key, "value": value})
    except HTTPException as refusal:
        # Without Airflow's words, which may quote the value.
        raise HTTPException(refusal.status_code, f"Airflow did not change the Variable {key}.") from None
    in_use = read_secret(name)
    if in_use is None or in_use.value != value:
        raise kept_elsewhere  # the environment and a secrets backend come before the database


def _name_taken(name: str) -> UsageError:
    return UsageError(f"There is a secret named {name} already. Choose another name.")


def _add_all_or_none(user: BaseUser, name: str, variables: dict[str, str]) -> None:
    added: list[str] = []
    try:
        for key, text in variables.items():
            call(user, "POST", "/variables", {"key": key, "value": text, "description": "Added in pagemodel's editor"})
            added.append(key)
    except HTTPException as refusal:
        for key in added:
            with suppress(HTTPException):
                call(user, "DELETE", f"/variables/{quote(key, safe='')}")
        if refusal.status_code == 409:
            raise _name_taken(name) from None
        # Without Airflow's words, which may quote the value.
        raise HTTPException(refusal.status_code, f"Airflow did not store the Variable {SECRETS}{name}.") from None


def _is_taken(name: str) -> bool:
    """In any letter case, since a new binding would hold for all of them."""
    if (SECRETS + name).lower() in {key.lower() for key in (*_keys(SECRETS), *settings.environment)}:
        return True
    return bool(bound_hosts(name, _keys)) or any(find_secret(n, _keys) for n in (name, name.upper(), name.lower()))
