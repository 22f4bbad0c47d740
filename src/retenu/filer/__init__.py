"""The side with the personal access and no web: cards in, notes out."""
