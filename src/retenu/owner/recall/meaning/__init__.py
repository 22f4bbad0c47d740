"""Search by meaning, with a small multilingual model."""
