"""All that the server is told. It never loads the settings, because they hold secrets."""

from pathlib import Path

from pydantic import BaseModel

from retenu.home import Home
from retenu.owner.recall.meaning.model import Model


class Config(BaseModel, frozen=True):
    home: Home
    tags: tuple[str, ...] = ()  # all are required
    sealed: bool = False
    page: str  # the page's address, without its token
    model: Model | None = None  # to search by meaning
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
