import os

from django.contrib.sessions.models import Session
from django.utils import timezone


def expire_sessions_once(get_response):
    """Middleware: every session runs out just before the first request for the admin's page SHOP_EXPIRY_PAGE."""
    pending = {os.environ["SHOP_EXPIRY_PAGE"]}

    def middleware(request):
        if request.GET.get("p") in pending:
            pending.clear()
            Session.objects.update(expire_date=timezone.now())
        return get_response(request)

    return middleware
