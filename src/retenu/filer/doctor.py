"""What the filer can really do, for `retenu doctor`."""

from collections.abc import Iterator
from pathlib import Path

from retenu.doctor import checks
from retenu.doctor.ask_worker import Check, attempted
from retenu.filer import permissions, steps
from retenu.home import Home
from retenu.records.open_ledger import open_ledger
from retenu.sandbox import self_test
from retenu.sandbox.step import call
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


def run_checks(settings: Settings) -> Iterator[Check]:
    home = Home.of(settings)
    yield checks.groups("filer")
    # To remove from a folder takes the right to write in it.
    yield checks.can_write("filer", home.inbox, "the inbox, to clear it")
    yield checks.can_write("filer", home.exchange, "the exchange, to clear it")
    yield checks.can_write("filer", home.archive, "the archive")
    yield checks.can_write("filer", home.failures("filer"), "its records")
    yield checks.can_write("filer", home.ledger.parent, "the ledger's folder")
    yield checks.confinement("filer", settings, _leaks(settings, home))
    yield attempted("ledger", lambda: _ledger(home))
    yield attempted("destination", lambda: _destination(settings, home))


def _leaks(settings: Settings, home: Home) -> Iterator[str]:
    private = [home.root / "reader.toml", home.state("owner")]
    private += [home.state(name) / "password" for name in ("server", "filer-server")]
    private += [] if Path.home().is_relative_to(home.vault) else [Path.home()]
    step = permissions.step(settings)
    yield from self_test.leaks(permissions.server(), step, private, [home.inbox, home.exchange])


def _ledger(home: Home) -> str:
    with open_ledger(home) as database:
        return str(home.ledger) if database else "nothing was filed yet"


def _destination(settings: Settings, home: Home) -> str:
    is_vault = settings.destination == "vault"
    try:
        step = permissions.step(settings)
        call(
            permissions.server(),
            step,
            steps.check_destination,
            **permissions.settings_for_step(settings),
        )
    except Failure as failure:
        if is_vault or failure.code != Code.DESTINATION_ABSENT:
            raise
        return f"deposits wait until it is open again: {failure.message}"
    return f"the vault {home.vault} takes notes" if is_vault else "Joplin accepts the token"
