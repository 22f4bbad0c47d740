"""The queue: deposits, cards, requests, failure records, and the loop that works through them."""
