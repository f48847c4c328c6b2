"""The tutorial of django-tables2."""

from django_tables2 import SingleTableView, Table

from .models import Product


class ProductTable(Table):
    class Meta:
        model = Product


class ProductListView(SingleTableView):
    model = Product
    table_class = ProductTable
