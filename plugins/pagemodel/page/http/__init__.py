"""The HTTP engine: pages without JavaScript."""
