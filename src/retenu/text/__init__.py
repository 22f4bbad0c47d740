"""Pure functions on text, which every layer may use."""
