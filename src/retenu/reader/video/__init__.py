"""Get a video's captions or its sound from its site."""
