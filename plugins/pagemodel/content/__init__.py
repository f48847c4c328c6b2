"""What a page says, found without selectors: articles, text blocks and keywords."""
