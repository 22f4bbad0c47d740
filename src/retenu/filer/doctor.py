"""The checks that `retenu doctor` runs in the filer's process, to test its real rights."""

from collections.abc import Iterator
from pathlib import Path

from retenu.doctor import checks
from retenu.doctor.ask_worker import Check, attempted
from retenu.filer import confined_steps, sandbox_rights
from retenu.filer.note.template import DEFAULT_PATH
from retenu.home import Home
from retenu.records.open_ledger import open_ledger
from retenu.sandbox import self_test
from retenu.sandbox.step import call
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


def run_checks(settings: Settings) -> Iterator[Check]:
    home = Home.of(settings)
    yield checks.groups("filer")
    # Removing a file needs write permission on its folder.
    yield checks.can_write("filer", home.inbox, "the inbox, to clear it")
    yield checks.can_write("filer", home.exchange, "the exchange, to clear it")
    yield checks.can_write("filer", home.archive, "the archive")
    yield checks.can_write("filer", home.failures("filer"), "its records")
    yield checks.can_write("filer", home.changes, "the change requests, to clear them")
    yield checks.can_write("filer", home.ledger.parent, "the ledger's folder")
    yield checks.confinement("filer", settings, _sandbox_leaks(settings, home))
    yield attempted("ledger", lambda: _check_ledger(home))
    yield attempted("destination", lambda: _check_destination(settings, home))
    yield attempted("template", lambda: _check_template(settings))


def _sandbox_leaks(settings: Settings, home: Home) -> Iterator[str]:
    """Whatever a confined step can reach although it should not."""
    private = [home.root / "reader.toml", home.state("owner")]
    private += [home.state(name) / "password" for name in ("server", "filer-server")]
    if not Path.home().is_relative_to(home.vault):  # the step is allowed to read the vault
        private.append(Path.home())
    step = sandbox_rights.step(settings)
    yield from self_test.leaks(sandbox_rights.server(), step, private, [home.inbox, home.exchange])


def _check_ledger(home: Home) -> str:
    with open_ledger(home) as database:
        return str(home.ledger) if database else "nothing was filed yet"


def _check_destination(settings: Settings, home: Home) -> str:
    is_vault = settings.destination == "vault"
    try:
        step = sandbox_rights.step(settings)
        call(
            sandbox_rights.server(),
            step,
            confined_steps.check_destination,
            **sandbox_rights.settings_for_step(settings),
        )
    except Failure as failure:
        if is_vault or failure.code != Code.DESTINATION_ABSENT:
            raise
        # Joplin is a desktop application, so it is normal for it to be closed at times.
        return f"deposits wait until it is open again: {failure.message}"
    return f"the vault {home.vault} takes notes" if is_vault else "Joplin accepts the token"


def _check_template(settings: Settings) -> str:
    call(
        sandbox_rights.server(),
        sandbox_rights.step(settings),
        confined_steps.check_template,
        **sandbox_rights.settings_for_step(settings),
    )
    default = f"the default is {DEFAULT_PATH}"
    return f"{settings.note_template} makes notes; {default}" if settings.note_template else default
