"""One Prefect flow per side, around plain functions."""
