"""What it takes to ask a language model: one file for each provider, and what they share."""
