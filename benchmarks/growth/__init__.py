"""The shapes of input that are hardest to read, each made at two sizes."""
