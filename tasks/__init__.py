"""One Prefect task per deposit, around plain functions."""
