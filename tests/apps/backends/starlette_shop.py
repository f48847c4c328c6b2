"""SQLAdmin over a table of products. Arguments: the database's file, the port."""

import sys

import uvicorn
from sqladmin import Admin, ModelView
from sqlalchemy import Column, Float, Integer, String, create_engine
from sqlalchemy.orm import declarative_base
from starlette.applications import Starlette

database, port = sys.argv[1:]


class Product(declarative_base()):
    __tablename__ = "products"

    id = Column(Integer, primary_key=True)
    name = Column(String)
    city = Column(String)
    price = Column(Float)


class ProductAdmin(ModelView, model=Product):
    column_list = (Product.id, Product.name, Product.city, Product.price)


app = Starlette()
engine = create_engine(f"sqlite:///{database}", connect_args={"check_same_thread": False})
Admin(app, engine).add_view(ProductAdmin)
uvicorn.run(app, host="127.0.0.1", port=int(port))
