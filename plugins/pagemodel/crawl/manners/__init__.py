"""How a crawl treats a site: which hosts and paths it opens, and how fast."""
