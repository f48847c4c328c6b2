from django.contrib import admin
from django.urls import include, path
from rest_framework import routers, serializers, viewsets

from .models import Product

FIELDS = ("id", "name", "city", "price")


class ProductSerializer(serializers.ModelSerializer):
    class Meta:
        model = Product
        fields = FIELDS


class ProductViewSet(viewsets.ReadOnlyModelViewSet):
    queryset = Product.objects.all()
    serializer_class = ProductSerializer


admin.site.register(Product, list_display=FIELDS)
router = routers.DefaultRouter()
router.register("products", ProductViewSet)

urlpatterns = [path("admin/", admin.site.urls), path("api/", include(router.urls))]
