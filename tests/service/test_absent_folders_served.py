"""Under `retenu up`, a folder that goes away is alerted once, and work resumes when it is back."""

import os

import pytest

from support.owner import Owner, eventually
from support.service import Service
from support.web import essay

pytestmark = pytest.mark.real  # it starts a service of its own


def test_the_service_waits_for_the_vault_and_the_inbox(tmp_path, web):
    inbox, vault, away = tmp_path / "inbox", tmp_path / "vault", tmp_path / "away"
    vault.mkdir()
    alert_url = web.serve("/alerts")
    owner = Owner(tmp_path / "home", INBOX=str(inbox), VAULT=str(vault), ALERT_URL=alert_url)

    with Service(owner) as service:
        owner.add(essay("Bees"))
        eventually(lambda: owner.notes() and not owner.left())
        service.api.settled()

        vault.rename(away)
        vault.mkdir()
        owner.add(essay("Wasps"))
        eventually(lambda: len(web.asked("/alerts")) == 1)
        assert os.listdir(vault) == []
        away.replace(vault)
        eventually(lambda: len(owner.notes()) == 2 and not owner.left())
        service.api.settled()

        inbox.rename(away)
        inbox.mkdir()
        eventually(lambda: len(web.asked("/alerts")) == 3)  # one more from each side
        assert os.listdir(inbox) == []
        away.replace(inbox)
        owner.add(essay("Ants"))
        eventually(lambda: len(owner.notes()) == 3)
        assert len(web.asked("/alerts")) == 3
