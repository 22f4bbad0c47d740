"""Asks the filer to change a note. The commands and the page both come through here."""

from retenu.home import Home
from retenu.spool.change_requests import Amendment, ChangeKind, ChangeRequest, write_change


def request_change(
    home: Home, kind: ChangeKind, note: str, amendment: Amendment | None = None
) -> ChangeRequest:
    """Leave a request for the note with this full id. `status` lists it until it is done."""
    home.check_archive()
    return write_change(home.changes, kind, note, amendment)
