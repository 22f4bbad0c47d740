"""Whether steps can be confined as the owner expects, given where the owner keeps things."""

from pathlib import Path

from retenu.home import Home
from retenu.sandbox import confine
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


def missing_protections(settings: Settings) -> list[str]:
    """Raises instead if the settings make that fatal, or would hand the notes to a step."""
    home = Home.of(settings)
    confine.refuse_if_exposed([home.root, home.vault, home.inbox, Path.home()])
    gaps = confine.gaps()
    if settings.vault:
        gaps += [
            f"{folder} lies in the vault: the filer's step can write there"
            for folder in (home.root, home.inbox)
            if folder.resolve().is_relative_to(home.vault.resolve())
        ][:1]
    if gaps and settings.require_confinement:
        raise Failure(Code.UNCONFINED, "; ".join(gaps))
    return gaps
