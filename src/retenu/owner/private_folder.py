"""The owner's own folder, for the page's token, the log of reads and the search indexes."""

from pathlib import Path

from retenu.home import Home
from retenu.system import durable


def private_folder(home: Home) -> Path:
    folder = home.state("owner")
    if not folder.is_dir():
        durable.make_folder(folder, 0o700)
    return folder


def index_folder(home: Home) -> Path:
    """Every search index goes here: `retenu mcp` may open this folder, but not the token's."""
    folder = private_folder(home) / "index"
    if not folder.is_dir():
        durable.make_folder(folder, 0o700)
    return folder
