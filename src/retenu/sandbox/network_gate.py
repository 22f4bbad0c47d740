"""Who a step may connect to. A step asks its parent, which checks the address and connects."""

import socket
from collections.abc import Callable, Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

Gate = Callable[[str, int], socket.socket]

_CONNECT_SECONDS = 10
_NAT64 = ip_network("64:ff9b::/96")
_IPV6_UNICAST = ip_network("2000::/3")
# Special-purpose blocks, listed here because `is_global` differs between Python's patch releases.
_SPECIAL = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23")]


def is_public(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        embedded_ipv4 = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        embedded_ipv4 = embedded_ipv4 or ip.ipv4_mapped or ip.sixtofour
        if embedded_ipv4 is not None:
            return is_public(str(embedded_ipv4))
        if ip not in _IPV6_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in block for block in _SPECIAL)


def is_listed(host: str, port: int, allowed: Collection[str]) -> bool:
    """Whether an entry `host` or `host:port` names this one."""
    host = host.lower().rstrip(".")
    bracketed = f"[{host}]" if ":" in host else host
    return any(form in allowed for form in (host, bracketed, f"{bracketed}:{port}"))


def closed(host: str, port: int) -> socket.socket:
    raise Failure(
        Code.ADDRESS_REFUSED, f"this step may not connect to {one_line(host, 100)}:{port}"
    )


def public_web(allowed: Collection[str]) -> Gate:
    def gate(host: str, port: int) -> socket.socket:
        addresses = _resolve(host, port)
        usable = [
            address
            for address in addresses
            if is_public(address) or any(is_listed(name, port, allowed) for name in (host, address))
        ]
        if not usable:
            where = f"{one_line(host, 100)}:{port}"
            raise Failure(Code.ADDRESS_REFUSED, f"{where} is a private address ({addresses[0]})")
        return _connect(usable, port)

    return gate


def recording(gate: Gate, connected: dict[tuple[str, int], str]) -> Gate:
    """The same gate, which notes in `connected` the address that each host and port led to."""

    def recorded(host: str, port: int) -> socket.socket:
        connection = gate(host, port)
        connected[host.lower(), port] = connection.getpeername()[0]
        return connection

    return recorded


def pictures_of(page_url: str, page_address: str | None, allowed: Collection[str]) -> Gate:
    """A page from an allowed host may reach only that host, and any other only public ones.

    `page_address` is where the page really came from. A second look-up of its name could give
    another answer, and so pass a public page for a private one.
    """

    def gate(host: str, port: int) -> socket.socket:
        page_host, page_port = endpoint(page_url)
        names = filter(None, (page_host, page_address))
        if not any(is_listed(name, page_port, allowed) for name in names):
            return public_web(())(host, port)
        is_same_service = port == page_port or {port, page_port} == {80, 443}
        if host.lower() != page_host or not is_same_service:
            where = f"{one_line(host, 100)}:{port}"
            raise Failure(Code.ADDRESS_REFUSED, f"{where} is not the host of this private page")
        return public_web(allowed)(host, port)

    return gate


def only(url: str) -> Gate:
    """A gate to the one service at `url`, wherever that is."""

    def gate(host: str, port: int) -> socket.socket:
        if (host.lower(), port) != endpoint(url):
            return closed(host, port)
        return anywhere(host, port)

    return gate


def anywhere(host: str, port: int) -> socket.socket:
    return _connect(_resolve(host, port), port)


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def _resolve(host: str, port: int) -> list[str]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise Failure(Code.FETCH_FAILED, f"not a host name: {error}") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _connect(addresses: list[str], port: int) -> socket.socket:
    """Connect to an IP address, not a name: a second DNS look-up could give another answer."""
    # Try the first two and the last, which is often of the other family (IPv4 or IPv6).
    *others, last = addresses[:2] + addresses[2:][-1:]
    for address in others:
        try:
            return socket.create_connection((address, port), _CONNECT_SECONDS)
        except OSError:
            continue
    return socket.create_connection((last, port), _CONNECT_SECONDS)
