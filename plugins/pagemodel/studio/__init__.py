"""The web pages and their JSON API. Whoever mounts them hands in a `Host`."""
