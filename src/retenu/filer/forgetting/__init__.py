"""Moves a deposit into a folder under `forgotten/`, and back, inside the filer's step."""
