"""Records what a crawl sees as WARC, and plays pages back from archives."""
