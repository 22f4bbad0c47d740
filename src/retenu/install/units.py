"""The systemd units of an installation: who runs what, and what each one sees."""

import re
from collections.abc import Iterable
from pathlib import Path

from retenu.install import accounts, templates
from retenu.install.folder_rights import Users
from retenu.install.installation import Installation, numeric_host
from retenu.settings import KEYS, SIDES

TARGET = "retenu.target"
SHARED_SETTINGS = Path("/etc/retenu/shared.env")
# The unit that creates the network namespace which the filer and its other relay join.
_FILER_NAMESPACE_UNIT = "retenu-filer-to-prefect.socket"
_PROXY_PATHS = [f"{lib}/systemd/systemd-socket-proxyd" for lib in ("/usr/lib", "/lib")]
_SOCKET_DESCRIPTOR = 3  # systemd passes a service its listening socket as this descriptor


def units(installation: Installation, users: Users) -> dict[str, str]:
    """The text of each unit file, by its name."""
    relays = {"retenu-filer-to-prefect": ("127.0.0.1", installation.port("filer"))}
    if installation.joplin:
        relays["retenu-filer-to-joplin"] = installation.joplin
    files = _reader(installation) | _filer(installation, relays)
    files |= _page(installation) | _acl_watcher(installation, users)
    for side in SIDES:
        files |= _server(installation, side)
    for name, (host, port) in relays.items():
        files |= _relay(name, _address(host, port))
    # The page does not wait for a visitor, because its process also indexes by meaning.
    started_by_socket = {f"{name}.service" for name in relays}
    started_at_boot = sorted(files.keys() - started_by_socket)
    return files | {TARGET: templates.TARGET.format(units=" ".join(started_at_boot))}


def shared_settings(installation: Installation) -> str:
    """Each side reads only its own file, so the keys that both use come by the environment."""
    given = installation.settings.given
    shared = {key: text for key, text in given.items() if KEYS[key].side == "both"}
    escaped = {key: re.sub(r'(["\\`$])', r"\\\1", text) for key, text in shared.items()}
    return "".join(f'RETENU_{key}="{text}"\n' for key, text in escaped.items())


def _reader(installation: Installation) -> dict[str, str]:
    home = installation.home
    paths = _bind_paths(read=[home.root, home.inbox], write=[home.exchange, home.state("reader")])
    dependencies = ["Wants=network-online.target", "After=network-online.target"]
    body = [paths, templates.ONLINE]
    return _worker(installation, "reader", dependencies, body)


def _filer(installation: Installation, relays: Iterable[str]) -> dict[str, str]:
    home, sockets = installation.home, " ".join(f"{name}.socket" for name in relays)
    writable = [home.inbox, home.exchange, home.requests, home.archive, home.ledger.parent]
    paths = _bind_paths(read=[home.root], write=[*writable, home.state("filer")])
    # With "-", the filer starts even if the vault's disk is not mounted. Deposits then wait.
    vault = f'BindPaths="-{home.vault}"'
    forgotten = f'BindPaths="-{home.forgotten}"'  # the owner may have deleted all of it
    dependencies = [
        f"Requires={sockets}",
        f"After={sockets}",
        f"JoinsNamespaceOf={_FILER_NAMESPACE_UNIT}",
    ]
    body = [paths, vault, forgotten, templates.OFFLINE]
    return _worker(installation, "filer", dependencies, body)


def _worker(
    installation: Installation, side: str, dependencies: list[str], body: list[str]
) -> dict[str, str]:
    # A worker registers its deployments only when it starts, so PartOf restarts it with its server.
    server = f"retenu-{side}-server.service"
    dependencies = [*dependencies, f"Wants={server}", f"After={server}", f"PartOf={server}"]
    dependencies.append(_requires_mounts(installation))
    start = _exec_start(installation, accounts.name(side), f"retenu worker {side}")
    body = [start, f"EnvironmentFile={SHARED_SETTINGS}", *body]
    service = _service(f"the {side}", dependencies, body, overrides=templates.LEASES)
    return {f"retenu-{side}.service": service}


def _server(installation: Installation, side: str) -> dict[str, str]:
    name, folder = f"retenu-{side}-server", installation.home.state(f"{side}-server")
    # Whoever has a server's password can make it call any address. So the filer's server gets a
    # network only if it has alerts to send.
    alerts = installation.settings.alert_url or installation.settings.alert_block
    network = templates.ONLINE if side == "reader" or alerts else templates.OFFLINE
    command = f'retenu.service.prefect_server "{folder}" {_SOCKET_DESCRIPTOR}'
    body = [
        _exec_start(installation, accounts.name(side), command),
        _bind_paths(read=[], write=[folder]),
        network,
    ]
    address = _address("127.0.0.1", installation.port(side))
    return _socket_and_service(
        name, f"the {side}'s Prefect server", address, body, [_requires_mounts(installation)]
    )


def _relay(name: str, address: str) -> dict[str, str]:
    """A socket in the filer's network namespace, and a proxy outside it to one fixed address."""
    proxy = next((path for path in _PROXY_PATHS if Path(path).exists()), _PROXY_PATHS[0])
    body = [templates.RELAY.format(proxy=proxy, address=address)]
    socket_dependencies = ""
    if f"{name}.socket" != _FILER_NAMESPACE_UNIT:
        keys = ("Requires", "After", "JoinsNamespaceOf")
        socket_dependencies = "\n".join(f"{key}={_FILER_NAMESPACE_UNIT}" for key in keys)
    description = f"the filer's way to {address}"
    return _socket_and_service(
        name,
        description,
        address,
        body,
        dependencies=[],
        socket_dependencies=socket_dependencies,
        socket_body="PrivateNetwork=yes",
    )


def _page(installation: Installation) -> dict[str, str]:
    home, settings = installation.home, installation.settings
    command = f"retenu.owner.web_page {_SOCKET_DESCRIPTOR}"
    start = _exec_start(installation, installation.owner.uid, command)
    body = [start, _bind_paths(read=[], write=[home.root, home.inbox]), templates.OFFLINE]
    address = _address(settings.page_host, settings.page_port)
    dependencies = [_requires_mounts(installation)]
    return _socket_and_service(
        "retenu-page", "the deposit page", address, body, dependencies, socket_body="FreeBind=yes"
    )


def _acl_watcher(installation: Installation, users: Users) -> dict[str, str]:
    home = installation.home
    arguments = f'"{home.root}" "{home.inbox}" {users.reader} {users.filer}'
    command = f"retenu.install.acl_watcher {arguments}"
    start = _exec_start(installation, installation.owner.uid, command)
    body = [start, _bind_paths(read=[], write=[home.root, home.inbox]), templates.OFFLINE]
    service = _service("rights on dropped files", [_requires_mounts(installation)], body)
    return {"retenu-keeper.service": service}


def _exec_start(installation: Installation, user: str | int, command: str) -> str:
    # HOME is the owner's, so that `~` in a setting means the same in every service.
    home_directory = installation.owner.home_directory
    return (
        f'ExecStart="{installation.python}" -I -m {command}\nUser={user}\n'
        f'Environment="RETENU_HOME={installation.home.root}" "HOME={home_directory}"'
    )


def _bind_paths(read: list[Path], write: list[Path]) -> str:
    lines = [f'BindReadOnlyPaths="{path}"' for path in read]
    return "\n".join(lines + [f'BindPaths="{path}"' for path in write])


def _requires_mounts(installation: Installation) -> str:
    return f'RequiresMountsFor="{installation.home.root}" "{installation.home.inbox}"'


def _service(
    description: str, dependencies: list[str], body: list[str], overrides: str = ""
) -> str:
    return templates.SERVICE.format(
        description=description,
        dependencies="\n".join(dependencies),
        body="\n".join(body),
        overrides=overrides,
    )


def _socket_and_service(
    name: str,
    description: str,
    address: str,
    body: list[str],
    dependencies: list[str],
    socket_dependencies: str = "",
    socket_body: str = "",
) -> dict[str, str]:
    """systemd holds the port, so no other account can take it while the service restarts."""
    socket = templates.SOCKET.format(
        description=description, dependencies=socket_dependencies, address=address, body=socket_body
    )
    dependencies = [*dependencies, f"Requires={name}.socket", f"After={name}.socket"]
    return {f"{name}.socket": socket, f"{name}.service": _service(description, dependencies, body)}


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{numeric_host(host)}:{port}"
