"""`retenu up`: the supervisor, and the Prefect server that it runs."""
