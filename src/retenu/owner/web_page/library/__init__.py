"""Browsing and searching the notes on the page."""
