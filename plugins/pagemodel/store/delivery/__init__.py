"""Gets published records to their readers: exports, feeds and webhooks."""
