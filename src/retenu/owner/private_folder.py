"""The owner's own folder, for the page's token and the search index. No confined step reads it."""

from pathlib import Path

from retenu.home import Home
from retenu.system import durable


def private_folder(home: Home) -> Path:
    folder = home.state("owner")
    if not folder.is_dir():
        durable.make_folder(folder, 0o700)
    return folder
