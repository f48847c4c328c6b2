"""Secret addresses of feeds, for readers that cannot log in. Only a digest of each is kept."""

import hashlib
import secrets
from typing import Any

import sqlalchemy as sa

from pagemodel.store.delivery.topics import Interest
from pagemodel.store.tables import subscriptions


def _id_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def subscribe(connection: sa.Connection, model: str, interest: Interest, by: str) -> str:
    """Make a subscription, and give the token for its address."""
    token = secrets.token_urlsafe(24)
    row = {"id": _id_of(token), "model": model, "created_by": by, "created_at": sa.func.now(), **interest._asdict()}
    connection.execute(subscriptions.insert().values(row))
    return token


def subscription_of(connection: sa.Connection, token: str) -> sa.Row[Any] | None:
    return connection.execute(sa.select(subscriptions).where(subscriptions.c.id == _id_of(token))).first()


def subscriptions_to(connection: sa.Connection, model: str) -> list[sa.Row[Any]]:
    query = sa.select(subscriptions).where(subscriptions.c.model == model).order_by(subscriptions.c.created_at)
    return list(connection.execute(query))


def unsubscribe(connection: sa.Connection, model: str, subscription: str) -> bool:
    """End a subscription, and say whether there was one."""
    that_one = (subscriptions.c.model == model) & (subscriptions.c.id == subscription)
    return bool(connection.execute(subscriptions.delete().where(that_one)).rowcount)


def unsubscribe_all(connection: sa.Connection, model: str) -> None:
    connection.execute(subscriptions.delete().where(subscriptions.c.model == model))


def followed_models(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(subscriptions.c.model).distinct()))
