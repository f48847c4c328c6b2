from django.db import models


class Product(models.Model):
    name = models.CharField(max_length=50)
    city = models.CharField(max_length=50)
    price = models.FloatField()

    class Meta:
        ordering = ("id",)

    def __str__(self):
        return self.name
