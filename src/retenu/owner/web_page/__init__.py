"""The deposit page and the POST route: `python -m retenu.owner.web_page FD`, started by `up`."""
