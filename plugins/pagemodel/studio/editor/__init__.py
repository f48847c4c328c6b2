"""The point-and-click editor."""

from pagemodel.studio.editor import _routes, socket

ROUTERS = (_routes.router, socket.router)
