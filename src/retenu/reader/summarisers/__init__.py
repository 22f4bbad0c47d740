"""Ways to make a synthesis from a document."""
