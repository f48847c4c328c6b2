"""Lists connections by name, for those who may read them."""

import sqlalchemy as sa
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import ConnectionDetails
from airflow.models.connection import Connection
from airflow.secrets.environment_variables import CONN_ENV_PREFIX
from airflow.utils.session import create_session

from pagemodel.settings import settings


def connection_names(user: BaseUser, prefix: str) -> list[str]:
    """Those in the environment and in Airflow's database, without the prefix. A secrets backend cannot be listed."""
    teams: dict[str, str | None] = {}
    for variable in settings.environment:
        if variable.startswith(CONN_ENV_PREFIX + prefix.upper()):
            teams[variable.removeprefix(CONN_ENV_PREFIX).lower()] = None
    query = sa.select(Connection.conn_id, Connection.team_name)
    with create_session(scoped=False) as session:
        for name, team in session.execute(query.where(Connection.conn_id.startswith(prefix, autoescape=True))):
            teams[name] = team
    return sorted(name.removeprefix(prefix) for name, team in teams.items() if _may_read(user, name, team))


def _may_read(user: BaseUser, name: str, team: str | None) -> bool:
    details = ConnectionDetails(conn_id=name, team_name=team)
    return get_auth_manager().is_authorized_connection(method="GET", user=user, details=details)
