"""The systemd units of an installation: who runs what, and what each one sees."""

import re
from collections.abc import Iterable
from pathlib import Path

from retenu.install import accounts, templates
from retenu.install.folder_rights import Users
from retenu.install.installation import Installation, numeric
from retenu.settings import KEYS, SIDES

TARGET = "retenu.target"
SHARED_SETTINGS = Path("/etc/retenu/shared.env")
_FILERS_NETWORK = "retenu-filer-to-prefect.socket"
_PROXIES = [f"{lib}/systemd/systemd-socket-proxyd" for lib in ("/usr/lib", "/lib")]
_FIRST_SOCKET = 3  # the descriptor on which systemd hands it over


def units(site: Installation, users: Users) -> dict[str, str]:
    relays = {"retenu-filer-to-prefect": ("127.0.0.1", site.port("filer"))}
    relays |= {"retenu-filer-to-joplin": site.joplin} if site.joplin else {}
    found = _reader(site) | _filer(site, relays) | _page(site) | _keeper(site, users)
    for side in SIDES:
        found |= _server(site, side)
    for name, (host, port) in relays.items():
        found |= _relay(name, _address(host, port))
    on_demand = {f"{name}.service" for name in (*relays, "retenu-page")}
    return found | {TARGET: templates.TARGET.format(units=" ".join(sorted({*found} - on_demand)))}


def shared_settings(site: Installation) -> str:
    """Each side reads only its own file, so the keys that both use come by the environment."""
    shared = {key: text for key, text in site.settings.given.items() if KEYS[key].side == "both"}
    escaped = {key: re.sub(r'(["\\`$])', r"\\\1", text) for key, text in shared.items()}
    return "".join(f'RETENU_{key}="{text}"\n' for key, text in escaped.items())


def _reader(site: Installation) -> dict[str, str]:
    home = site.home
    view = _view([home.root, home.inbox], [home.exchange, home.state("reader")])
    needs = ["Wants=network-online.target", "After=network-online.target"]
    return _worker(site, "reader", needs, [view, templates.ONLINE], templates.LEASES)


def _filer(site: Installation, relays: Iterable[str]) -> dict[str, str]:
    home, sockets = site.home, " ".join(f"{name}.socket" for name in relays)
    written = [home.inbox, home.exchange, home.requests, home.archive, home.ledger.parent]
    view = _view([home.root], [*written, home.state("filer")])
    vault = f'BindPaths="-{home.vault}"'  # its disk may be away: then deposits wait
    needs = [f"Requires={sockets}", f"After={sockets}", f"JoinsNamespaceOf={_FILERS_NETWORK}"]
    return _worker(site, "filer", needs, [view, vault, templates.OFFLINE], templates.LEASES)


def _worker(
    site: Installation, side: str, needs: list[str], body: list[str], last: str = ""
) -> dict[str, str]:
    # A worker registers when it starts, so it restarts with its server.
    server = f"retenu-{side}-server.service"
    needs = [*needs, f"Wants={server}", f"After={server}", f"PartOf={server}"]
    start = _start(site, accounts.name(side), f"retenu worker {side}")
    body = [start, f"EnvironmentFile={SHARED_SETTINGS}", *body]
    return {f"retenu-{side}.service": _service(f"the {side}", [*needs, _mounts(site)], body, last)}


def _server(site: Installation, side: str) -> dict[str, str]:
    name, folder = f"retenu-{side}-server", site.home.state(f"{side}-server")
    # Whoever has a server's password can make it call any address, as it does for an alert.
    alerts = site.settings.alert_url or site.settings.alert_block
    network = templates.ONLINE if side == "reader" or alerts else templates.OFFLINE
    command = f'retenu.service.prefect_server "{folder}" {_FIRST_SOCKET}'
    body = [_start(site, accounts.name(side), command), _view([], [folder]), network]
    address = _address("127.0.0.1", site.port(side))
    return _listening(name, f"the {side}'s Prefect server", address, body, [_mounts(site)])


def _relay(name: str, address: str) -> dict[str, str]:
    """The socket is in the filer's network. Its service is outside, and calls that one address."""
    proxy = next((path for path in _PROXIES if Path(path).exists()), _PROXIES[0])
    body = [templates.RELAY.format(proxy=proxy, address=address)]
    joins = "" if f"{name}.socket" == _FILERS_NETWORK else f"JoinsNamespaceOf={_FILERS_NETWORK}"
    order = f"Requires={_FILERS_NETWORK}\nAfter={_FILERS_NETWORK}\n{joins}" if joins else ""
    description = f"the filer's way to {address}"
    return _listening(name, description, address, body, [], order, "PrivateNetwork=yes")


def _page(site: Installation) -> dict[str, str]:
    home, settings = site.home, site.settings
    start = _start(site, site.owner.uid, f"retenu.owner.web_page {_FIRST_SOCKET}")
    body = [start, _view([], [home.root, home.inbox]), templates.OFFLINE]
    address = _address(settings.page_host, settings.page_port)
    needs = [_mounts(site)]
    return _listening("retenu-page", "the deposit page", address, body, needs, "", "FreeBind=yes")


def _keeper(site: Installation, users: Users) -> dict[str, str]:
    home = site.home
    arguments = f'"{home.root}" "{home.inbox}" {users.reader} {users.filer}'
    start = _start(site, site.owner.uid, f"retenu.install.acl_watcher {arguments}")
    body = [start, _view([], [home.root, home.inbox]), templates.OFFLINE]
    return {"retenu-keeper.service": _service("rights on dropped files", [_mounts(site)], body)}


def _start(site: Installation, user: str | int, command: str) -> str:
    # HOME is the owner's, so that `~` in a setting means the same to all.
    return (
        f'ExecStart="{site.python}" -I -m {command}\nUser={user}\n'
        f'Environment="RETENU_HOME={site.home.root}" "HOME={site.owner.folder}"'
    )


def _view(read: list[Path], write: list[Path]) -> str:
    lines = [f'BindReadOnlyPaths="{path}"' for path in read]
    return "\n".join(lines + [f'BindPaths="{path}"' for path in write])


def _mounts(site: Installation) -> str:
    return f'RequiresMountsFor="{site.home.root}" "{site.home.inbox}"'


def _service(description: str, needs: list[str], body: list[str], last: str = "") -> str:
    return templates.SERVICE.format(
        description=description, needs="\n".join(needs), body="\n".join(body), last=last
    )


def _listening(
    name: str,
    description: str,
    address: str,
    body: list[str],
    needs: list[str],
    socket_needs: str = "",
    socket_body: str = "",
) -> dict[str, str]:
    """systemd holds the port, so no other account can take it while the service restarts."""
    socket = templates.SOCKET.format(
        description=description, needs=socket_needs, address=address, body=socket_body
    )
    needs = [*needs, f"Requires={name}.socket", f"After={name}.socket"]
    return {f"{name}.socket": socket, f"{name}.service": _service(description, needs, body)}


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{numeric(host)}:{port}"
