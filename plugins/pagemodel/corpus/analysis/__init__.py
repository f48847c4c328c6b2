"""What a corpus tells of its pages and their links."""
