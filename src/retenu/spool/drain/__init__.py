"""The loop that works through whatever is due, for either side."""
