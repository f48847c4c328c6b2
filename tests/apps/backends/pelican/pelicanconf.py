AUTHOR = "The shop"
SITENAME = "Products"
TIMEZONE = "UTC"
DEFAULT_PAGINATION = 10

# As `pelican-quickstart` has it for a site in development.
FEED_ALL_ATOM = None
CATEGORY_FEED_ATOM = None
TRANSLATION_FEED_ATOM = None
AUTHOR_FEED_ATOM = None
AUTHOR_FEED_RSS = None
