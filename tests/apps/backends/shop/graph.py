"""The products as a Relay connection."""

import graphene
from graphene_django import DjangoConnectionField, DjangoObjectType

from .models import Product


class ProductNode(DjangoObjectType):
    class Meta:
        model = Product
        fields = ("name", "city", "price")
        interfaces = (graphene.relay.Node,)


class Query(graphene.ObjectType):
    products = DjangoConnectionField(ProductNode)


schema = graphene.Schema(query=Query)
