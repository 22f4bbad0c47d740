"""Confined steps: child processes that can use only what they were granted."""
