"""The units, as text and as systemd reads them."""

import subprocess

import pytest

from retenu.install.folder_rights import Users
from retenu.install.units import shared_settings, units

USERS = Users(1000, 901, 902)
ALERT = "http://127.0.0.1:9/hook"


def values(text, key):
    return [line.partition("=")[2] for line in text.splitlines() if line.startswith(f"{key}=")]


def outside(found):
    """The services that are in the machine's own network."""
    services = {name: text for name, text in found.items() if name.endswith(".service")}
    return {name[7:-8] for name, text in services.items() if not values(text, "PrivateNetwork")}


def test_only_the_reader_and_the_relays_have_a_network(installation):
    assert outside(units(installation(), USERS)) == {"reader", "reader-server", "filer-to-prefect"}


def test_an_alert_gives_the_filers_server_a_network_but_not_the_filer(installation):
    gained = outside(units(installation(ALERT_URL=ALERT), USERS)) - outside(
        units(installation(), USERS)
    )
    assert gained == {"filer-server"}


def test_the_filers_ways_out_are_its_server_and_its_notes_service(installation):
    found = units(
        installation(PORT=5000, JOPLIN_TOKEN="t", JOPLIN_URL="http://localhost:6000"), USERS
    )
    relays = [values(text, "ExecStart")[0] for text in found.values() if "proxyd" in text]
    assert [relay.split()[1] for relay in relays] == ["127.0.0.1:5001", "127.0.0.1:6000"]


def test_no_unit_holds_a_secret(installation):
    secrets = {"JOPLIN_TOKEN": "hush1", "LLM_KEY": "hush2", "ALERT_URL": f"{ALERT}/hush3"}
    assert "hush" not in "".join(units(installation(**secrets), USERS).values())
    assert shared_settings(installation(**secrets)) == f'RETENU_ALERT_URL="{ALERT}/hush3"\n'


def test_the_reader_writes_only_in_the_exchange_and_its_own_state(installation):
    home, text = installation().home, units(installation(), USERS)["retenu-reader.service"]
    assert values(text, "BindPaths") == [f'"{home.exchange}"', f'"{home.state("reader")}"']


@pytest.fixture
def written(installation, tmp_path):
    found = units(installation(JOPLIN_TOKEN="t", PAGE_HOST="::1"), USERS)
    for name, text in found.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in found]


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


@pytest.mark.real
def test_systemd_has_nothing_to_say_of_the_units(written):
    done = analyze("verify", *written)
    assert (done.returncode, [x for x in done.stderr.splitlines() if "retenu" in x]) == (0, [])


@pytest.mark.real
def test_systemd_rates_each_service_as_little_exposed(written):
    for service in (path for path in written if path.suffix == ".service"):
        done = analyze("security", "--offline=true", "--threshold=25", service)
        assert done.returncode == 0, done.stdout + done.stderr
