"""Carries out the owner's requests to change a note, inside the filer's step."""
