"""What the owner does: deposit, ask, look back."""
