"""Starlette-Admin over a table of products. Arguments: the database's file, the port."""

import sys
from pathlib import Path

import uvicorn
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from starlette.applications import Starlette
from starlette_admin import FloatField
from starlette_admin.contrib.sqla import Admin, ModelView

database, port = sys.argv[1:]


class Base(DeclarativeBase):
    pass


class Product(Base):
    __tablename__ = "products"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    city: Mapped[str]
    price: Mapped[float]


class ProductView(ModelView):
    fields = ("id", "name", "city", FloatField("price"))


app = Starlette()
engine = create_engine(f"sqlite:///{database}", connect_args={"check_same_thread": False})
admin = Admin(engine, secret_key="only for tests", templates_dir=str(Path(__file__).with_name("templates")))
admin.add_view(ProductView(Product))
admin.mount_to(app)
uvicorn.run(app, host="127.0.0.1", port=int(port))
