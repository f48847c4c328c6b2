"""Gets published records to their readers: deliveries, exports, feeds and webhooks."""
