"""A Prefect task for each stage, around plain functions."""
