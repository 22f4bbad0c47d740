"""What the owner does: deposit, see the status, search, and use the web page."""
