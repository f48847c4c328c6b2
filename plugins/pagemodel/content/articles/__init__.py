"""An article's text, title, date, author and address, read from its markup with no selectors."""

from pagemodel.content.articles._addresses import story_url
from pagemodel.content.articles._kinds import is_a_notice
from pagemodel.content.articles._reader import Article, read_article

__all__ = ["Article", "is_a_notice", "read_article", "story_url"]
