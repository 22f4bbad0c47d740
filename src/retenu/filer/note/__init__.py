"""A note's text, properties, tags and file name."""
