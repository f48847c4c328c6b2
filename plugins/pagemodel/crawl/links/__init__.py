"""What a followed link has led to: a page of its own, a missing one, or something in its place."""
