from django.contrib import admin
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from graphene_django.views import GraphQLView
from oauth2_provider.contrib.rest_framework import OAuth2Authentication, TokenHasReadWriteScope
from rest_framework import pagination, routers, serializers, viewsets
from rest_framework.authentication import BasicAuthentication, TokenAuthentication
from rest_framework.authtoken.views import obtain_auth_token
from rest_framework.permissions import IsAuthenticated

from .graph import schema
from .models import Product
from .tables import ProductListView

FIELDS = ("id", "name", "city", "price")


class ProductSerializer(serializers.ModelSerializer):
    class Meta:
        model = Product
        fields = FIELDS


class ProductViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Product.objects.all()
    serializer_class = ProductSerializer


class ByIdCursor(pagination.CursorPagination):
    ordering = "id"


def guarded(authentication, paginator=pagination.PageNumberPagination, permission=IsAuthenticated):
    return ProductViewSet.as_view(
        {"get": "list"},
        authentication_classes=[authentication],
        permission_classes=[permission],
        pagination_class=paginator,
    )


admin.site.register(Product, list_display=FIELDS)
router = routers.DefaultRouter()
router.register("products", ProductViewSet)

urlpatterns = [
    path("admin/", admin.site.urls),
    path("products/", ProductListView.as_view()),
    path("api/", include(router.urls)),
    path("api/token/", obtain_auth_token),
    path("api/pages/", guarded(TokenAuthentication)),
    path("api/offsets/", guarded(TokenAuthentication, pagination.LimitOffsetPagination)),
    path("api/cursors/", guarded(TokenAuthentication, ByIdCursor)),
    path("api/basic/", guarded(BasicAuthentication)),
    path("api/oauth/", guarded(OAuth2Authentication, permission=TokenHasReadWriteScope)),
    path("oauth/", include("oauth2_provider.urls")),
    path("graphql", csrf_exempt(GraphQLView.as_view(schema=schema))),
]
