"""Settings: a key in its side's file, or RETENU_<KEY> in the environment, which wins."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from retenu.system.errors import Code, Failure
from retenu.system.text import decode_saved_file
from retenu.text.folder_pattern import parse_pattern

SIDES = ("reader", "filer")


# Each parser raises ValueError with the words that follow "KEY must be".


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


def _contact(text: str) -> str:
    """It goes between the brackets of a User-Agent header."""
    text = text.removeprefix("(").removesuffix(")")
    if not (text.isascii() and text.isprintable() and re.search(r"\w[@.:]\w", text)):
        raise ValueError("an e-mail address or a site's address, on one line, in plain ASCII")
    return text


def _block(text: str) -> str:
    if text.count("/") != 1:
        raise ValueError("a block's type and name, such as slack-webhook/team")
    return text


def _one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(" or ".join(choices))
        return text.lower()

    return parse


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return text.lower() in ("true", "yes", "on", "1")


def _language(text: str) -> str:
    if not (text.isascii() and text.isalpha() and len(text) in (2, 3)):
        raise ValueError("a language's code, such as fr or en")
    return text.lower()


def _tokens(text: str) -> int:
    if not text.isdecimal() or int(text) < 2048:
        raise ValueError("a number of tokens, 2048 or more")
    return int(text)


def _secret(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("on one line, in plain ASCII")
    return text


def _path(text: str) -> Path:
    return Path(os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", text)))


class Key(NamedTuple):
    side: str  # or "both"
    parse: Callable[[str], object]
    example: str
    meaning: str


_provider = _one_of("ollama", "openai", "anthropic")
_auto_tags = _one_of("mine", "all", "none")
_destination = _one_of("vault", "joplin")

KEYS = {
    "INBOX": Key("both", _path, "~/Sync/inbox", "Where you drop files"),
    "PORT": Key("both", _port, "4200", "The Prefect server's port"),
    "PAGE_PORT": Key("both", _port, "4210", "The deposit page's port"),
    "PAGE_HOST": Key("both", str, "192.168.1.20", "The page's address, if not loopback"),
    "PAGE_URL": Key("both", _url, "https://retenu.example.org", "The page behind a proxy"),
    "ALERT_URL": Key("both", _url, "https://example.org/hook", "A webhook told of each failure"),
    "ALERT_BLOCK": Key("both", _block, "slack-webhook/team", "A Prefect block told of the same"),
    "REQUIRE_CONFINEMENT": Key("both", _boolean, "true", "Stop if a protection is missing"),
    "EMBEDDING_MODEL": Key("both", str, "none", "Search by meaning: a hub name, a folder or none"),
    "ALLOW_HOSTS": Key("reader", _hosts, "wiki.lan,127.0.0.1:8000", "Private hosts to allow"),
    "CONTACT": Key("reader", _contact, "you@example.org", "Sent to sites; Wikipedia asks for it"),
    "FIGURES": Key("reader", _one_of("keep", "none"), "none", "Pictures: keep or none"),
    "LLM_PROVIDER": Key("reader", _provider, "ollama", "ollama, openai or anthropic"),
    "LLM_URL": Key("reader", _url, "http://127.0.0.1:11434", "The model's server"),
    "LLM_MODEL": Key("reader", str, "qwen3:8b", "The model's name"),
    "LLM_KEY": Key("reader", _secret, "...", "The model's key"),
    "LLM_LANGUAGE": Key("reader", _language, "fr", "The notes' language, if not the source's"),
    "LLM_CONTEXT": Key("reader", _tokens, "8192", "The model's context, in tokens"),
    "LLM_FALLBACK": Key("reader", _one_of("excerpts", "none"), "excerpts", "If the model fails"),
    "LLM_WHEN": Key("reader", _one_of("before", "after"), "after", "File excerpts first, or not"),
    "WHISPER_MODEL": Key("reader", str, "small", "The speech model: a hub name or a folder"),
    "VAULT": Key("filer", _path, "~/Obsidian/Reading", "An existing folder for the notes"),
    "AUTO_TAGS": Key("filer", _auto_tags, "all", "Proposed tags to apply: mine, all or none"),
    "NOTE_TEMPLATE": Key("filer", _path, "note.md.jinja", "Your own template for notes"),
    "NOTE_FOLDER": Key("filer", parse_pattern, "{year}/{tag}", "Subfolders for new notes"),
    "DESTINATION": Key("filer", _destination, "joplin", "vault or joplin"),
    "JOPLIN_URL": Key("filer", _url, "http://127.0.0.1:41184", "Joplin's Web Clipper service"),
    "JOPLIN_TOKEN": Key("filer", _secret, "...", "Its authorisation token"),
    "JOPLIN_NOTEBOOK": Key("filer", str, "retenu", "The notebook, made if absent"),
}


@dataclass(frozen=True)
class Settings:
    """The keys of the sides that were loaded; the others keep their defaults."""

    root: Path
    given: Mapping[str, str] = field(repr=False)
    inbox: Path | None = None
    port: int = 4200
    page_port: int = 4210
    page_host: str = "127.0.0.1"
    page_url: str | None = None
    alert_url: str | None = None
    alert_block: str | None = None
    require_confinement: bool = False
    embedding_model: str = "ibm-granite/granite-embedding-107m-multilingual"
    allow_hosts: tuple[str, ...] = ()
    contact: str | None = None
    figures: str = "keep"
    llm_provider: str | None = None
    llm_url: str | None = None
    llm_model: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_language: str | None = None
    llm_context: int = 8192
    llm_fallback: str = "none"
    llm_when: str = "before"
    whisper_model: str = "small"
    vault: Path | None = None
    auto_tags: str = "mine"
    note_template: Path | None = None
    note_folder: tuple[str, ...] = ()
    destination: str = "vault"
    joplin_url: str = "http://127.0.0.1:41184"
    joplin_token: str | None = field(default=None, repr=False)
    joplin_notebook: str = "retenu"

    def __post_init__(self) -> None:
        if bool(self.llm_provider) != bool(self.llm_model):
            raise Failure(Code.BAD_SETTING, "LLM_PROVIDER and LLM_MODEL go together: set both")
        if self.destination == "joplin" and not self.joplin_token:
            raise Failure(Code.BAD_SETTING, "DESTINATION is joplin, but JOPLIN_TOKEN is not set")
        inbox = os.path.realpath(self.inbox or self.root / "inbox")
        if inbox == os.path.realpath(self.vault or self.root / "notes"):
            raise Failure(
                Code.BAD_SETTING, "VAULT is the inbox: each note would be deposited again"
            )
        if inbox in (os.path.realpath(self.root / own) for own in ("", "exchange", "requests")):
            raise Failure(
                Code.BAD_SETTING, "INBOX holds retenu's own files, which would be deposited"
            )

    def environment(self, side: str) -> dict[str, str]:
        """The variables that give one side its own settings, and none of the other's."""
        own = {key: text for key, text in self.given.items() if KEYS[key].side in (side, "both")}
        return {"RETENU_HOME": str(self.root)} | {f"RETENU_{k}": text for k, text in own.items()}


def home_folder() -> Path:
    return _path(os.environ.get("RETENU_HOME") or "~/retenu").absolute()


def load_readable() -> Settings:
    """Load only the files that this account may read. After `install`, some are closed to it."""
    paths = {side: home_folder() / f"{side}.toml" for side in SIDES}
    sides = [side for side, path in paths.items() if os.access(path, os.R_OK) or not path.exists()]
    return load(*sides)


def load(*sides: str) -> Settings:
    root = home_folder()
    given: dict[str, str] = {}
    for side in sides:
        for key, text in _read_file(root, side):
            if given.setdefault(key, text) != text and not os.environ.get(f"RETENU_{key}"):
                raise Failure(Code.BAD_SETTING, f"{key} is set twice, to different values")
    for key, spec in KEYS.items():
        # In a file, a relative path starts from the home; in a variable, from the working folder.
        base = root
        if spec.side in (*sides, "both") and (text := os.environ.get(f"RETENU_{key}", "").strip()):
            given[key], base = text, Path()
        if key in given and (spec.parse is _path or _is_model_folder(key, base / given[key])):
            given[key] = os.path.abspath(base / _path(given[key]))
    return parse(root, given)


def parse(root: Path, given: Mapping[str, str]) -> Settings:
    values: dict[str, Any] = {}
    for key, text in given.items():
        try:
            values[key.lower()] = KEYS[key].parse(text)
        except ValueError as error:
            raise Failure(Code.BAD_SETTING, f"{key} must be {error}") from None
    return Settings(root, given, **values)


def _is_model_folder(key: str, path: Path) -> bool:
    """A model's setting is a path if a model is there, and otherwise a name on the hub."""
    model_file = {"WHISPER_MODEL": "model.bin", "EMBEDDING_MODEL": "tokenizer.json"}.get(key)
    return model_file is not None and os.path.isfile(path / model_file)


def template(side: str) -> str:
    lines = [f"# The {side}'s settings. RETENU_<KEY> in the environment wins over this file."]
    for key, spec in KEYS.items():
        if spec.side == side or (spec.side == "both" and side == "filer"):
            lines += ["", f"# {spec.meaning}", f'# {key} = "{spec.example}"']
    return "\n".join(lines) + "\n"


def _read_file(root: Path, side: str) -> Iterable[tuple[str, str]]:
    path = root / f"{side}.toml"
    try:
        table = tomllib.loads(_decode(path.read_bytes()))
    except FileNotFoundError:
        return
    except ValueError as error:
        hint = 'Write KEY = "value", in straight quotes, with / and not \\ in a path'
        raise Failure(Code.BAD_SETTING, f"{path}: {error}. {hint}") from None
    for name, value in table.items():
        key = name.upper().removeprefix("RETENU_")
        if key not in KEYS:
            known = ", ".join(k for k, spec in KEYS.items() if spec.side in (side, "both"))
            raise Failure(
                Code.BAD_SETTING, f"{path}: no setting is named {name}. There are {known}"
            )
        if KEYS[key].side not in (side, "both"):
            raise Failure(Code.BAD_SETTING, f"{path}: {key} belongs in {KEYS[key].side}.toml")
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value).strip()
        if isinstance(value, dict) or "\0" in text:
            raise Failure(Code.BAD_SETTING, f"{path}: {key} must be plain text")
        if text:
            yield key, text


def _decode(data: bytes) -> str:
    """Decode the file, whatever encoding, line ends and odd spaces an editor gave it."""
    # Replace no-break spaces only outside the value: a folder's name may really contain one.
    around_key = re.compile(r"^[\w\s]*(?:=\s*)?")
    lines = (line.rstrip() for line in decode_saved_file(data).split("\n"))
    return "\n".join(around_key.sub(lambda m: " ".join(m[0].split()), line) for line in lines)
