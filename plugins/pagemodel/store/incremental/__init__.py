"""What `only_new` and `until: seen` remember between runs."""
