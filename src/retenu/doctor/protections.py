"""Finds the protections that steps lack, on this system and with the owner's choice of folders."""

from pathlib import Path

from retenu.home import Home
from retenu.sandbox import confine
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


def missing_protections(settings: Settings) -> list[str]:
    """Raises a Failure under REQUIRE_CONFINEMENT, or if every step could read a private folder."""
    home = Home.of(settings)
    confine.refuse_if_exposed([home.root, home.vault, home.inbox, Path.home()])
    gaps = confine.gaps()
    if settings.vault:
        for folder in (home.root, home.inbox):
            if folder.resolve().is_relative_to(home.vault.resolve()):
                gaps.append(f"{folder} lies in the vault: the filer's step can write there")
                break
    if gaps and settings.require_confinement:
        raise Failure(Code.UNCONFINED, "; ".join(gaps))
    return gaps
