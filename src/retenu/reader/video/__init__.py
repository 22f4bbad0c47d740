"""Gets the captions or the sound of a video, and the model that transcribes sound."""
