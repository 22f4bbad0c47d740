"""The deposit page and the POST route: `python -m retenu.owner.page FD`, started by `up`."""
