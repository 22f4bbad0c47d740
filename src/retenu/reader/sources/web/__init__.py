"""Read web pages. Start with `read.py`, which calls the other modules in order."""
