"""The point-and-click editor."""

from pagemodel.studio.editor import routes, socket

ROUTERS = (routes.router, socket.router)
