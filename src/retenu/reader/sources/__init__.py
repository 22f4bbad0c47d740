"""Turns the bytes of a source into a document. One module per kind of source."""
