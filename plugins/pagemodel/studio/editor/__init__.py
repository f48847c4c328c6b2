"""The point-and-click editor."""

from pagemodel.studio.editor import _routes, _socket

ROUTERS = (_routes.router, _socket.router)
