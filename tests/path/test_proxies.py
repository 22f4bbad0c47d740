import os
from urllib.request import getproxies_environment

import pytest

from retenu.system import proxies

PROXY = "http://proxy.example.org:3128"


@pytest.fixture(autouse=True)
def bare(monkeypatch):
    monkeypatch.setattr(os, "environ", {})


def proxies_of_a_worker():
    """macOS is asked only if this is empty."""
    os.environ.update(proxies.fork_safe_proxy_variables())
    return getproxies_environment()


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_with_no_proxy_the_system_is_never_asked(monkeypatch, platform):
    monkeypatch.setattr(proxies, "_system_proxies", dict)
    monkeypatch.setattr(proxies.sys, "platform", platform)
    assert proxies_of_a_worker() == {"no": "*"}


@pytest.mark.parametrize("name", ["https_proxy", "HTTPS_PROXY"])
def test_owners_proxy_is_kept(name):
    os.environ[name] = PROXY
    assert proxies_of_a_worker() == {"https": PROXY}


def test_proxy_of_a_macs_settings_is_kept_except_for_loopback(monkeypatch):
    monkeypatch.setattr(proxies, "_PRINT_PROXIES", f"""print('{{"https": "{PROXY}"}}')""")
    monkeypatch.setattr(proxies.sys, "platform", "darwin")
    assert proxies_of_a_worker() == {"https": PROXY, "no": "localhost,127.0.0.1,::1"}
