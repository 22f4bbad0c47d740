"""Settings: a key in its side's file, or RETENU_<KEY> in the environment, which wins."""

import os
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from retenu.system.errors import Failure

SIDES = ("reader", "filer")


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ValueError("a port number, from 1 to 65535")
    return int(text)


def _url(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text
    except ValueError:
        pass
    raise ValueError("an address that begins with http:// or https://")


def _hosts(text: str) -> tuple[str, ...]:
    if "/" in text:
        raise ValueError("a list of host or host:port, with no http:// and no path")
    return tuple(text.lower().replace(",", " ").split())


def _block(text: str) -> str:
    if text.count("/") != 1:
        raise ValueError("a block's type and name, such as slack-webhook/team")
    return text


def _path(text: str) -> Path:
    return Path(text).expanduser()


class Key(NamedTuple):
    side: str  # or "both"
    parse: Callable[[str], object]
    example: str
    meaning: str


KEYS = {
    "INBOX": Key("both", _path, "~/Sync/inbox", "Where you drop things"),
    "PORT": Key("both", _port, "4200", "The Prefect server's port"),
    "ALERT_URL": Key("both", _url, "https://example.org/hook", "A webhook told of each failure"),
    "ALERT_BLOCK": Key("both", _block, "slack-webhook/team", "A Prefect block told of the same"),
    "ALLOW_HOSTS": Key("reader", _hosts, "wiki.lan,127.0.0.1:8000", "Private hosts to allow"),
    "VAULT": Key("filer", _path, "~/Obsidian/Reading", "An existing folder for the notes"),
}


@dataclass(frozen=True)
class Settings:
    """The keys of the sides that were loaded; the others keep their defaults."""

    root: Path
    given: Mapping[str, str]
    inbox: Path | None = None
    port: int = 4200
    alert_url: str | None = None
    alert_block: str | None = None
    allow_hosts: tuple[str, ...] = ()
    vault: Path | None = None

    def environment(self, side: str) -> dict[str, str]:
        """The variables that give one side its own settings, and none of the other's."""
        own = {key: text for key, text in self.given.items() if KEYS[key].side in (side, "both")}
        return {"RETENU_HOME": str(self.root)} | {f"RETENU_{k}": text for k, text in own.items()}


def load(*sides: str) -> Settings:
    root = _path(os.environ.get("RETENU_HOME") or "~/retenu").absolute()
    given: dict[str, str] = {}
    for side in sides:
        for key, text in _read(root, side):
            if given.setdefault(key, text) != text and not os.environ.get(f"RETENU_{key}"):
                raise Failure("bad-setting", f"{key} differs between reader.toml and filer.toml")
    folders = {}
    for key, spec in KEYS.items():
        if spec.side in (*sides, "both") and (text := os.environ.get(f"RETENU_{key}", "").strip()):
            given[key], folders[key] = text, Path.cwd()
    values: dict[str, Any] = {}
    for key, text in given.items():
        try:
            value = KEYS[key].parse(text)
        except ValueError as error:
            raise Failure("bad-setting", f"{key} must be {error}") from None
        if isinstance(value, Path):
            value = folders.get(key, root) / value
            given[key] = str(value)
        values[key.lower()] = value
    return Settings(root, given, **values)


def template(side: str) -> str:
    lines = [f"# The {side}'s settings. RETENU_<KEY> in the environment wins over this file."]
    for key, spec in KEYS.items():
        if spec.side == side or (spec.side == "both" and side == "filer"):
            lines += ["", f"# {spec.meaning}", f'# {key} = "{spec.example}"']
    return "\n".join(lines) + "\n"


def _read(root: Path, side: str) -> Iterable[tuple[str, str]]:
    path = root / f"{side}.toml"
    try:
        data = path.read_bytes()
        utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        table = tomllib.loads(data.decode("utf-16" if utf16 else "utf-8-sig"))
    except FileNotFoundError:
        return
    except ValueError as error:
        raise Failure("bad-setting", f'{path}: {error}. Write KEY = "value"') from None
    for name, value in table.items():
        key = name.upper().removeprefix("RETENU_")
        if key not in KEYS:
            known = ", ".join(k for k, spec in KEYS.items() if spec.side in (side, "both"))
            raise Failure("bad-setting", f"{path}: no setting is named {name}. There are {known}")
        if KEYS[key].side not in (side, "both"):
            raise Failure("bad-setting", f"{path}: {key} belongs in {KEYS[key].side}.toml")
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()
        if text:
            yield key, text
