"""What belongs to a deposit, and what is recorded of it once it is forgotten."""
