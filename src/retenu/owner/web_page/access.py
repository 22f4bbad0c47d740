"""The page's token, and the names under which the page may be reached."""

import contextlib
import ipaddress
import secrets
from urllib.parse import urlsplit

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.settings import Settings
from retenu.system import durable
from retenu.system.errors import Code, Failure

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
# The addresses that mean every interface, each with its loopback address.
_WILDCARD_ADDRESSES = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_MIN_TOKEN_LENGTH = 20


def token(settings: Settings) -> str:
    path = private_folder(Home.of(settings).prepare()) / "token"
    if not path.exists():
        with contextlib.suppress(FileExistsError):
            new = f"{secrets.token_urlsafe(24)}\n".encode()
            durable.publish(path, new, key=secrets.token_hex(6), mode=0o600)
    stored = path.read_text("ascii", "replace").strip()
    if len(stored) < _MIN_TOKEN_LENGTH or not stored.isascii():
        raise Failure(Code.BAD_SETTING, f"{path} is not a token: remove it to have a new one made")
    return stored


def link(settings: Settings, port: int) -> str:
    """The token is in the fragment, which a browser sends to no server and no proxy."""
    return f"{address(settings, port)}#token={token(settings)}"


def address(settings: Settings, port: int) -> str:
    host = _WILDCARD_ADDRESSES.get(settings.page_host, settings.page_host)
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return f"{(settings.page_url or own).rstrip('/')}/"


def is_our_host(settings: Settings, host: str) -> bool:
    """Check the Host header against DNS rebinding. Any port is allowed, for tunnels."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        known = (*_LOOPBACK, settings.page_host.lower(), urlsplit(settings.page_url or "").hostname)
        if name in known:
            return True
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return settings.page_host in _WILDCARD_ADDRESSES


def is_our_origin(settings: Settings, host: str, origin: str) -> bool:
    ours = [f"http://{host}".lower()]
    if settings.page_url:
        proxy = urlsplit(settings.page_url.lower())
        default_port = ":443" if proxy.scheme == "https" else ":80"
        ours.append(f"{proxy.scheme}://{proxy.netloc.removesuffix(default_port)}")
    return origin in ours
