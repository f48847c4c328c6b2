"""The point-and-click editor."""

from pagemodel.studio.editor import _inputs, _routes, _secrets, socket

ROUTERS = (_routes.router, _inputs.router, _secrets.router, socket.router)
