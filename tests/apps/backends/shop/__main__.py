"""Fills the database and serves the admin and the APIs. Arguments: the rows' file, the password, the port."""

import json
import sys
from pathlib import Path

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command

rows, password, port = sys.argv[1:]

django.setup()
call_command("migrate", run_syncdb=True)
ann = get_user_model().objects.create_superuser("ann", password=password)
apps.get_model("oauth2_provider.Application").objects.create(
    user=ann,
    client_id="crawler",
    client_secret=password,
    client_type="confidential",
    authorization_grant_type="client-credentials",
)
Product = apps.get_model("shop.Product")
Product.objects.bulk_create(Product(**row) for row in json.loads(Path(rows).read_text()))
call_command("runserver", f"127.0.0.1:{port}", use_reloader=False)
