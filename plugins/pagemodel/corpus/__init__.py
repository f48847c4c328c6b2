"""Web archives in bulk: reading them, Common Crawl, and what a corpus tells."""
