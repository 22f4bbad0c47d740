import socket

import pytest

from retenu.sandbox import network_gate
from retenu.system.errors import Failure
from support.web import Web, page

NOT_PUBLIC = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
    192.0.0.8 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1
    ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1:: 2001::1"""
PUBLIC = "93.184.216.34 172.32.0.1 2606:2800:220:1::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34"


def test_addresses_are_classified():
    assert [each for each in NOT_PUBLIC.split() if network_gate.is_public(each)] == []
    assert [each for each in PUBLIC.split() if not network_gate.is_public(each)] == []


def test_an_allowed_host_is_one_host_and_perhaps_one_port():
    allowed = ("wiki.lan", "nas.lan:8080", "[::1]:81")
    yes = [("wiki.lan", 80), ("WIKI.lan.", 9), ("nas.lan", 8080), ("::1", 81)]
    no = [("nas.lan", 80), ("my.wiki.lan", 80), ("wiki.lan.example", 80), ("::1", 80)]
    assert [each for each in yes + no if network_gate.is_listed(*each, allowed)] == yes


@pytest.fixture
def private():
    """A server of ours that is not in ALLOW_HOSTS."""
    server = Web()
    server.serve("/", page("Private"))
    yield server
    server.close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_however_it_is_written(owner, private, host):
    owner.add_link(private.url("/").replace("127.0.0.1", host))
    (result,) = owner.run()
    assert (result.kind, result.detail.partition(":")[0]) == ("held", "address-refused")
    assert private.requests == []


def test_each_redirect_is_checked(owner, web, private, tmp_path):
    for number, target in enumerate([private.url("/"), (tmp_path / "secret").as_uri()]):
        last = web.serve(f"/last{number}", status=302, headers={"Location": target})
        owner.add_link(web.serve(f"/first{number}", status=301, headers={"Location": last}))
    assert [result.detail.partition(":")[0] for result in owner.run()] == ["address-refused"] * 2
    assert (len(web.requests), private.requests) == (4, [])


def test_only_http_and_https_are_taken(owner, web, tmp_path):
    for link in ((tmp_path / "secret").as_uri(), f"ftp://{web.host}/x", "javascript:alert(1)"):
        with pytest.raises(Failure, match="address-refused"):
            owner.add_link(link)
    assert owner.left() == []


def test_the_address_that_was_checked_is_the_one_connected_to(web, monkeypatch):
    """A name that answers differently the second time must not be asked twice."""
    real, asked = socket.getaddrinfo, []

    def look_up(host, *arguments, **options):
        asked.append(host)
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    port = int(web.host.partition(":")[2])
    with network_gate.public_web([web.host])("shifty.test", port) as connection:
        assert connection.getpeername() == ("127.0.0.1", port)
    assert asked.count("shifty.test") == 1
