"""Reads a discussion as its opening post and its replies, each with its author."""
