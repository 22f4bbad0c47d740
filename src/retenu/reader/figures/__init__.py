"""Keeps the pictures that a source reader found: fetches or extracts them, then encodes them."""
