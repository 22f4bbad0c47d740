"""One note on the page: its view, its source, its files, and what the owner does to it."""
