"""Captions and recordings, as a transcript with its times."""
