"""What `retenu doctor` checks on both sides, and how it asks a running worker."""
