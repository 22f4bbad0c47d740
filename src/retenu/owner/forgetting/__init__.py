"""The owner's side of `forget` and `restore`."""
