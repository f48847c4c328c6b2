import os

from django.contrib.sessions.models import Session
from django.utils import timezone
from oauth2_provider.models import AccessToken


def expire_logins_once(get_response):
    """Middleware: every session and OAuth token runs out just before the first request for page SHOP_EXPIRY_PAGE."""
    pending = {os.environ["SHOP_EXPIRY_PAGE"]}

    def middleware(request):
        if request.GET.get("p", request.GET.get("page")) in pending:
            pending.clear()
            Session.objects.update(expire_date=timezone.now())
            AccessToken.objects.update(expires=timezone.now())
        return get_response(request)

    return middleware
