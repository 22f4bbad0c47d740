"""Asks for notes to be read and summarised again."""
