"""Flask-Admin over a table of products. Arguments: the database's file, the port."""

import sys

from flask import Flask
from flask_admin import Admin
from flask_admin.contrib.sqla import ModelView
from flask_sqlalchemy import SQLAlchemy

database, port = sys.argv[1:]

app = Flask(__name__)
app.config.update(SECRET_KEY="only for tests", SQLALCHEMY_DATABASE_URI=f"sqlite:///{database}")
db = SQLAlchemy(app)


class Product(db.Model):
    __tablename__ = "products"

    id = db.Column(db.Integer, primary_key=True)
    name = db.Column(db.String)
    city = db.Column(db.String)
    price = db.Column(db.Float)


Admin(app).add_view(ModelView(Product, db.session))
app.run("127.0.0.1", int(port))
