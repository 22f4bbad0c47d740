"""Says which protections are missing, before any step runs."""

from retenu.cli.output import warn
from retenu.spool.confinement import missing_protections
from retenu.spool.settings import Settings


def warn_of_gaps(settings: Settings) -> None:
    for gap in missing_protections(settings):
        warn(f"warning: {gap}")
