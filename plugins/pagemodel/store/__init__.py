"""All that is kept in a database."""
