"""All that the server is told. It never loads the settings, because they hold secrets."""

from pathlib import Path

from pydantic import BaseModel

from retenu.home import Home


class Config(BaseModel, frozen=True):
    home: Home
    tags: tuple[str, ...] = ()  # all are required
    sealed: bool = False
    page: str  # the page's address, without its token
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
