"""Reads text that a page carries as data in its scripts, and does not show without them."""
